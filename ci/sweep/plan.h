/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of "rnicemu sweep". */
#ifndef RNICEMU_CI_SWEEP_PLAN_H
#define RNICEMU_CI_SWEEP_PLAN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct SweepAction {
    const char *name;
    const char *trigger, *action; /* of its rule */
} SweepAction;

typedef struct Plan {
    const char *folder, *device, *result, *junit;
    GPtrArray *actions;     /* of SweepAction */
    GPtrArray *run_options; /* of strings */
    char **command;
    GRegex *only; /* or NULL */
    uint64_t jobs, repeats;
    int64_t seconds; /* each run's limit; 0 if @run_options settle it */
    bool has_timeout, help;
} Plan;

bool plan_parse(Plan *plan, int argc, char **argv, GError **error);
void plan_print_help(void);

/* The words of "rnicemu run", with the list @more among its options. */
GStrv plan_run_words(const Plan *plan, const char *const *more);

/* The same, as a line for a shell. */
char *plan_run_line(const Plan *plan, const char *const *more);

#endif
