/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <glib.h>

#include "base/nearest.h"
#include "tests/unit/support/suite.h"

static const char *const names[] = { "NOP",    "CREATE_CQ", "CREATE_QP",
                                     "REG_MR", "DEREG_MR",  "QUERY_DEVICE",
                                     NULL };

TEST(slips_prefixes_and_stumps_find_their_name)
{
    static const char *const cases[][2] = {
        { "create_qp", "CREATE_QP" }, { "RGE_MR", "REG_MR" },
        { "CRATE_CQ", "CREATE_CQ" },  { "CMDQ_OPCODE_DEREG_MR", "DEREG_MR" },
        { "query", "QUERY_DEVICE" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ck_assert_str_eq(nearest_name(cases[i][0], names), cases[i][1]);
    }
}

TEST(only_an_empty_list_gives_no_name)
{
    g_autofree char *endless = g_strnfill(100000, 'x');

    ck_assert_ptr_nonnull(nearest_name(endless, names));
    ck_assert_ptr_nonnull(nearest_name("", names));
    ck_assert_ptr_null(nearest_name("x", (const char *const[]){ NULL }));
}
