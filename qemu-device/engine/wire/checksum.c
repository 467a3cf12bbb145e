/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/wire/checksum.h"

typedef uint64_t Lanes __attribute__((vector_size(16)));

static uint16_t fold(uint64_t total)
{
    while (total >> 16) {
        total = (total & 0xffff) + (total >> 16);
    }
    return total;
}

/* The sum of swapped words is the swapped sum, so the host's order will do. */
uint16_t checksum_add(uint32_t sum, const uint8_t *data, size_t size)
{
    Lanes low = { 0 }, high = { 0 }, words;
    uint8_t tail[sizeof(words)] = { 0 };

    for (; size >= sizeof(words);
         data += sizeof(words), size -= sizeof(words)) {
        memcpy(&words, data, sizeof(words));
        low += words & UINT32_MAX;
        high += words >> 32;
    }
    memcpy(tail, data, size);
    memcpy(&words, tail, sizeof(words));
    low += high + (words & UINT32_MAX) + (words >> 32);

    uint16_t own = fold(low[0] + low[1]);

    return fold((uint64_t)sum + GUINT16_FROM_BE(own));
}
