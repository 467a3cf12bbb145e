/* SPDX-License-Identifier: GPL-2.0-or-later */
/* rnicemu run: boot guests, run a command, and judge what happened. */
#ifndef RNICEMU_CI_RUN_RUN_H
#define RNICEMU_CI_RUN_RUN_H

/* argv[0] is the subcommand's name. Returns the exit status. */
int run_main(int argc, char **argv);

#endif
