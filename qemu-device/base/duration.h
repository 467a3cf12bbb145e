/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times as people write them: 20s, 1.5ms, 2m, 1m30s. */
#ifndef RNICEMU_BASE_DURATION_H
#define RNICEMU_BASE_DURATION_H

#include <glib.h>

#include "host.h"

/* A year, so that sums of times never overflow. */
#define DURATION_MAX (TIME_S * 365 * 24 * 3600)

/*
 * The units are ns, us, ms, s, m and h. A number without one counts in
 * @bare_unit, such as TIME_S; if that is 0, only "0" needs no unit. The error
 * quotes the text.
 */
bool duration_parse(const char *text, int64_t bare_unit, int64_t *nanoseconds,
                    GError **error);

/* Exact, so that it parses back. Free it with g_free(). */
char *duration_text(int64_t nanoseconds);

#endif
