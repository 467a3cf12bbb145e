/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A log: all of it in a file, if one is wanted, and its end in memory. */
#ifndef RNICEMU_CI_RUN_JOURNAL_H
#define RNICEMU_CI_RUN_JOURNAL_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define JOURNAL_LINE_LIMIT 4096

typedef struct Journal {
    FILE *file;
    GQueue recent;
} Journal;

/* The file is DIRECTORY/GUEST.KIND.log, unless @directory is NULL. */
bool journal_open(Journal *journal, const char *directory, const char *guest,
                  const char *kind, GError **error);

void journal_add(Journal *journal, const char *line);

/* Keep only the last @count lines in memory. */
void journal_trim(Journal *journal, unsigned count);

/* At most the last @count lines, or NULL for none. Free it with g_free(). */
char *journal_tail(const Journal *journal, unsigned count);

#endif
