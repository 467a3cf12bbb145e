/* SPDX-License-Identifier: GPL-2.0-or-later */
/* rnicemu sweep: repeat a run with one fault at each point. */
#ifndef RNICEMU_CI_SWEEP_SWEEP_H
#define RNICEMU_CI_SWEEP_SWEEP_H

/* argv[0] is the subcommand's name. Returns the exit status. */
int sweep_main(int argc, char **argv);

#endif
