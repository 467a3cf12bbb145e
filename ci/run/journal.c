/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/journal.h"

#include <errno.h>

#include "ci/run/say.h"

#define RECENT_LINES 1000

bool journal_open(Journal *journal, const char *directory, const char *guest,
                  const char *kind, GError **error)
{
    if (!directory) {
        return true;
    }
    g_autofree char *path =
        g_strdup_printf("%s/%s.%s.log", directory, guest, kind);

    if (g_mkdir_with_parents(directory, 0777) ||
        !(journal->file = fopen(path, "we"))) {
        return fail(error, "--logs: cannot write '%s': %s", path,
                    g_strerror(errno));
    }
    setvbuf(journal->file, NULL, _IOLBF, 0);
    return true;
}

void journal_add(Journal *journal, const char *line)
{
    if (journal->file && fprintf(journal->file, "%s\n", line) < 0) {
        say("--logs: a log ends early: %s", g_strerror(errno));
        g_clear_pointer(&journal->file, fclose);
    }
    g_queue_push_tail(&journal->recent, g_strdup(line));
    journal_trim(journal, RECENT_LINES);
}

void journal_trim(Journal *journal, unsigned count)
{
    while (journal->recent.length > count) {
        g_free(g_queue_pop_head(&journal->recent));
    }
}

char *journal_tail(const Journal *journal, unsigned count)
{
    unsigned length = journal->recent.length;
    GString *text = g_string_new(NULL);

    for (GList *line =
             g_list_nth(journal->recent.head, length - MIN(count, length));
         line; line = line->next) {
        g_string_append_printf(text, "%s\n", (char *)line->data);
    }
    return g_string_free(text, !text->len);
}
