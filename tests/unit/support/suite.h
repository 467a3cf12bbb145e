/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Declares Check tests that need no list: main() finds and runs them all. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>

void suite_register(const TTest *const *test, int runs);

/* The body runs with _i from 0 to runs - 1. */
#define TEST_EACH(name, runs)                                      \
    static const TTest *name;                                      \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        suite_register(&name, runs);                               \
    }                                                              \
    START_TEST(name)

#define TEST(name) TEST_EACH(name, 1)

#endif
