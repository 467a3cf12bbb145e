/* SPDX-License-Identifier: GPL-2.0-or-later */
/* rnicemu-ctl break: stops the guest for gdb. */
#ifndef RNICEMU_INIT_BREAKPOINT_H
#define RNICEMU_INIT_BREAKPOINT_H

/* Tells the runner where the modules are. Returns its status. */
int breakpoint_stop(void);

#endif
