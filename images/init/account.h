/* SPDX-License-Identifier: GPL-2.0-or-later */
/* rnicemu-ctl as: runs a command as a user other than root. */
#ifndef RNICEMU_INIT_ACCOUNT_H
#define RNICEMU_INIT_ACCOUNT_H

#include <glib.h>

/* The user is made if there is none of that name. */
G_NORETURN void account_execute(const char *name, char *const *argv);

#endif
