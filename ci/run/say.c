/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/say.h"

#include "base/nearest.h"
#include "ci/channel/sink.h"

void say(const char *format, ...)
{
    g_autoptr(GString) line = g_string_new("rnicemu: ");
    va_list arguments;

    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);
    g_string_append_c(line, '\n');
    sink_write(STREAM_ERROR, line->str, line->len, NULL, NULL);
}

void say_quoted(const char *lines)
{
    g_autoptr(GString) text = g_string_new(NULL);

    while (*lines) {
        int length = (int)strcspn(lines, "\n");

        g_string_append_printf(text, "    %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
    sink_write(STREAM_ERROR, text->str, text->len, NULL, NULL);
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("rnicemu-run"), 0,
                                  format, arguments));
    va_end(arguments);
    return false;
}

bool fail_unknown(GError **error, const char *what, const char *typed,
                  GPtrArray *candidates)
{
    g_ptr_array_add(candidates, NULL);
    return fail(error, "unknown %s '%s'; did you mean '%s'?", what, typed,
                nearest_name(typed, (const char *const *)candidates->pdata));
}

char *shell_word(const char *word)
{
    return g_regex_match_simple("^[\\w+,./:=-]+\\z", word, G_REGEX_RAW, 0) ?
               g_strdup(word) :
               g_shell_quote(word);
}
