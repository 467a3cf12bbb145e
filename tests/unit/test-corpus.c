/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Inputs that the fuzzers have found to matter, in tests/fuzz/corpus/TARGET/.
 */
#include <glib.h>
#include <glob.h>

#include "support/suite.h"
#include "tests/fuzz/targets.h"

TEST(the_corpus_does_no_harm)
{
    glob_t found;

    ck_assert_int_eq(glob("tests/fuzz/corpus/*/*", 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        g_auto(GStrv) parts = g_strsplit(*path, "/", -1);
        g_autofree char *data = NULL;
        size_t size;

        g_printerr("%s\n", *path);
        ck_assert(g_file_get_contents(*path, &data, &size, NULL));
        fuzz_target(parts[3])((uint8_t *)data, size);
    }
    globfree(&found);
}
