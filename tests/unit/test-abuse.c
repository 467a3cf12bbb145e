/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded nonsense from a guest and a wire never harms a card. */
#include "support/abuse.h"
#include "support/suite.h"

#define RUNS 8
#define SCRIPTS_PER_RUN 25

TEST_EACH(a_card_survives_nonsense_and_starts_again, RUNS *ANY_DRIVER_COUNT)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    uint8_t script[4096];

    for (unsigned i = 0; i < SCRIPTS_PER_RUN; i++) {
        /* Small numbers name objects that exist. */
        for (size_t j = 0; j < sizeof(script); j++) {
            script[j] =
                g_rand_int(random) % (g_rand_int(random) % 4 ? 12 : 256);
        }
        abuse_card(any_driver(_i % ANY_DRIVER_COUNT), script, sizeof(script));
    }
}
