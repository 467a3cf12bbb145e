/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the initramfs to a Debian system that commands can run in. */
#ifndef RNICEMU_INIT_BOOT_H
#define RNICEMU_INIT_BOOT_H

/* Exits on failure, which panics the kernel. */
void boot(void);

#endif
