/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The libFuzzer target, for the card that FUZZ_CARD names. */
#include <stdlib.h>

#include "tests/unit/support/abuse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (unsigned i = 0; i < ANY_DRIVER_COUNT; i++) {
        if (!g_strcmp0(any_driver(i)->card, getenv("FUZZ_CARD"))) {
            abuse_card(any_driver(i), data, size);
            return 0;
        }
    }
    g_error("FUZZ_CARD names no card that the tests can drive");
}
