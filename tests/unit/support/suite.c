/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/support/suite.h"

#include <errno.h>
#include <stdlib.h>

/* Only a hang gets this far. */
#define TIMEOUT_SECONDS 120

static TCase *all_tests;

void suite_register(const TTest *const *test, int runs)
{
    if (!all_tests) {
        all_tests = tcase_create("all");
        tcase_set_timeout(all_tests, TIMEOUT_SECONDS);
    }
    tcase_add_loop_test(all_tests, *test, 0, runs);
}

int main(void)
{
    Suite *suite = suite_create(program_invocation_short_name);
    SRunner *runner;
    int failures;

    suite_add_tcase(suite, all_tests);
    runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
