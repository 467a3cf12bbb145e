/* SPDX-License-Identifier: GPL-2.0-or-later */
/* rnicemu describe: a card's properties, and every name that a rule can use. */
#ifndef RNICEMU_CI_DESCRIBE_H
#define RNICEMU_CI_DESCRIBE_H

/* argv[0] is the subcommand's name. Returns the exit status. */
int describe_main(int argc, char **argv);

#endif
