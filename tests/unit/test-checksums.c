/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The quick checksums give what their definitions do, at any size and place. */
#include "engine/wire/checksum.h"
#include "engine/wire/link-crc.h"
#include "support/sample-frames.h"
#include "support/suite.h"

#define MOST 4400

static uint16_t crc_by_bits(const uint8_t *data, size_t size)
{
    uint16_t crc = UINT16_MAX;

    for (size_t bit = 0; bit < 8 * size; bit++) {
        bool feeds_back = (crc ^ data[bit / 8] >> bit % 8) & 1;

        crc = crc >> 1 ^ (feeds_back ? 0xd008 : 0);
    }
    return ~crc;
}

TEST_EACH(sums_and_link_crcs_are_right, 4)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    uint8_t bytes[MOST + 16];

    for (size_t i = 0; i < sizeof(bytes); i++) {
        bytes[i] = _i < 2 ? 0xffU * _i : g_rand_int(random);
    }
    for (size_t size = 0; size < MOST; size += size < 300 ? 1 : 97) {
        const uint8_t *data = bytes + g_rand_int_range(random, 0, 16);
        uint16_t sum = _i ? g_rand_int(random) : 0;

        ck_assert_uint_eq(link_crc(data, size), crc_by_bits(data, size));
        ck_assert_uint_eq(checksum_add(sum, data, size),
                          sample_sum(sum, data, size));
    }
}
