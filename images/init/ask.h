/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands of rnicemu-ctl that the runner carries out. */
#ifndef RNICEMU_INIT_ASK_H
#define RNICEMU_INIT_ASK_H

/* Prints the reply, and returns its status. */
int ask_runner(char **words);

#endif
