/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/wrap.h"

#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

unsigned wrap_terminal_width(unsigned otherwise)
{
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_col) {
        return otherwise;
    }
    return size.ws_col;
}

static unsigned character_width(const char *text)
{
    gunichar character = g_utf8_get_char(text);

    return g_unichar_iszerowidth(character) ? 0 :
                                              1 + g_unichar_iswide(character);
}

unsigned wrap_width(const char *text)
{
    unsigned width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        width += character_width(text);
    }
    return width;
}

static const char *line_end(const char *text, unsigned width)
{
    const char *next = text, *space = NULL;

    for (unsigned used = 0; *next; next = g_utf8_next_char(next)) {
        if (*next == ' ') {
            space = next;
        }
        used += character_width(next);
        if (used > width && next > text) {
            return space ? space : next;
        }
    }
    return next;
}

GStrv wrap_lines(const char *text, unsigned width)
{
    GPtrArray *lines = g_ptr_array_new();

    do {
        const char *end = line_end(text, width);

        g_ptr_array_add(lines, g_strchomp(g_strndup(text, end - text)));
        text = end + strspn(end, " ");
    } while (*text);
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, false);
}
