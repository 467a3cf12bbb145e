/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "base/duration.h"
#include "tests/unit/support/suite.h"

TEST(times_are_exact)
{
    static const struct {
        const char *text;
        int64_t time;
    } cases[] = {
        { "0", 0 },
        { "20s", 20 * TIME_S },
        { "0.1s", 100 * TIME_MS },
        { ".5 MS", 500 * TIME_US },
        { " 1m30s ", 90 * TIME_S },
        { "1.5 hours", 5400 * TIME_S },
        { "7\u00b5s", 7 * TIME_US },
        { "1.000000001s", TIME_S + 1 },
        { "8760h", DURATION_MAX },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t time = -1;

        ck_assert_msg(duration_parse(cases[i].text, 0, &time, NULL), "%s",
                      cases[i].text);
        ck_assert_int_eq(time, cases[i].time);
    }
}

TEST(doubtful_times_are_refused)
{
    static const char *const texts[] = {
        "",     "s",    "20",     "-1s",    "1,5s",  "1.s",
        "1e3s", "1m30", "2 days", "1.2.3s", "8761h", "99999999999999999999999h",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        int64_t time;

        ck_assert_msg(!duration_parse(texts[i], 0, &time, NULL), "%s",
                      texts[i]);
    }
}

TEST(a_bare_number_counts_in_the_callers_unit)
{
    int64_t time = 0;

    ck_assert(duration_parse("2.5", TIME_S, &time, NULL));
    ck_assert_int_eq(time, 2500 * TIME_MS);
}

TEST(a_printed_time_reads_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int64_t unit = 1; unit <= 1000 * TIME_S; unit *= 10) {
        for (int i = 0; i < 200; i++) {
            int64_t time = unit * g_rand_int_range(random, 0, 10000), back = -1;
            g_autofree char *text = duration_text(time);

            ck_assert(duration_parse(text, 0, &back, NULL));
            ck_assert_int_eq(back, time);
        }
    }
}
