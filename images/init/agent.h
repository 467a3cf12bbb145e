/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Process 1 after the boot: the runner's hands in the guest. */
#ifndef RNICEMU_INIT_AGENT_H
#define RNICEMU_INIT_AGENT_H

#include <glib.h>

G_NORETURN void agent_serve(void);

/* Without a runner: bring the card up, and offer a shell on the console. */
G_NORETURN void agent_stand_alone(void);

#endif
