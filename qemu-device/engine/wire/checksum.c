/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/wire/checksum.h"

uint16_t checksum_add(uint32_t sum, const uint8_t *data, size_t size)
{
    uint64_t total = sum;
    uint8_t tail[4] = { 0 };

    for (; size >= 4; data += 4, size -= 4) {
        total += load_be(data, 4);
    }
    memcpy(tail, data, size);
    total += load_be(tail, 4);
    while (total >> 16) {
        total = (total & 0xffff) + (total >> 16);
    }
    return total;
}
