/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Integers of 1 to 8 bytes in either byte order, at any alignment. */
#ifndef RNICEMU_BASE_BYTES_H
#define RNICEMU_BASE_BYTES_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t load_le(const void *data, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, data, size);
    return GUINT64_FROM_LE(value);
}

static inline uint64_t load_be(const void *data, size_t size)
{
    uint64_t value = 0;

    memcpy((uint8_t *)&value + sizeof(value) - size, data, size);
    return GUINT64_FROM_BE(value);
}

static inline void store_le(void *data, size_t size, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(data, &value, size);
}

static inline void store_be(void *data, size_t size, uint64_t value)
{
    value = GUINT64_TO_BE(value);
    memcpy(data, (uint8_t *)&value + sizeof(value) - size, size);
}

#endif
