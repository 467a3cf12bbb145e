/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "base/duration.h"

#include <inttypes.h>
#include <string.h>

#define MINUTE (60 * TIME_S)

static const struct {
    const char *spellings[8];
    int64_t length;
} units[] = {
    { { "h", "hour", "hours" }, 60 * MINUTE },
    { { "m", "min", "minute", "minutes" }, MINUTE },
    { { "s", "sec", "secs", "second", "seconds" }, TIME_S },
    { { "ms", "msec" }, TIME_MS },
    { { "us", "usec", "\u00b5s", "\u03bcs" }, TIME_US },
    { { "ns", "nsec" }, 1 },
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* 0 if it is no unit. */
static int64_t unit_length(const char *text, size_t size)
{
    g_autofree char *word = g_ascii_strdown(text, (gssize)size);

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_strv_contains(units[i].spellings, word)) {
            return units[i].length;
        }
    }
    return 0;
}

/* In whole numbers, since 0.1 has no exact double. Stops past the maximum. */
static int64_t scale(const char *number, const char *end, int64_t unit)
{
    int64_t total = 0;

    for (; number < end && *number != '.'; number++) {
        total = MIN(total * 10 + (*number - '0') * unit, DURATION_MAX + 1);
    }
    for (number++; number < end; number++) {
        unit /= 10;
        total += (*number - '0') * unit;
    }
    return total;
}

/* NULL unless the text starts with a decimal number. */
static const char *number_end(const char *text)
{
    static const char digits[] = "0123456789";
    const char *end = text + strspn(text, digits);

    if (*end == '.' && g_ascii_isdigit(end[1])) {
        end += 1 + strspn(end + 1, digits);
    }
    return end == text ? NULL : end;
}

static bool refuse(const char *text, const char *reason, GError **error)
{
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "'%s' %s",
                text, reason);
    return false;
}

bool duration_parse(const char *text, int64_t bare_unit, int64_t *nanoseconds,
                    GError **error)
{
    const char *start = skip_spaces(text), *next = start;
    int64_t total = 0;

    do {
        const char *end = number_end(next);
        const char *word = skip_spaces(end ? end : next);
        size_t size = strcspn(word, "0123456789. \t");
        int64_t unit = unit_length(word, size);

        if (end && next == start && !*word) {
            if (!bare_unit && scale(next, end, TIME_S)) {
                return refuse(text, "needs a unit: ns, us, ms, s, m or h",
                              error);
            }
            unit = MAX(bare_unit, 1);
        }
        if (!end || !unit) {
            return refuse(text, "is not a time such as 20s, 1.5ms or 2m",
                          error);
        }
        total += scale(next, end, unit);
        if (total > DURATION_MAX) {
            return refuse(text, "is longer than the limit of a year", error);
        }
        next = skip_spaces(word + size);
    } while (*next);
    *nanoseconds = total;
    return true;
}

/* Minutes and hours serve only when they come out even. */
static bool suits(int64_t unit, int64_t nanoseconds)
{
    if (!nanoseconds) {
        return unit == TIME_S;
    }
    return nanoseconds >= unit && (unit <= TIME_S || nanoseconds % unit == 0);
}

char *duration_text(int64_t nanoseconds)
{
    GString *text = g_string_new(NULL);
    size_t i = 0;
    int64_t unit, rest;

    while (units[i].length > 1 && !suits(units[i].length, nanoseconds)) {
        i++;
    }
    unit = units[i].length;
    rest = nanoseconds % unit;
    g_string_printf(text, "%" PRId64 "%s", nanoseconds / unit, rest ? "." : "");
    for (; rest; rest %= unit) {
        unit /= 10;
        g_string_append_c(text, (char)('0' + rest / unit));
    }
    g_string_append(text, units[i].spellings[0]);
    return g_string_free(text, false);
}
