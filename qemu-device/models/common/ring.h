/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rings in guest memory. Indexes run freely; the ring wraps them. */
#ifndef RNICEMU_MODELS_COMMON_RING_H
#define RNICEMU_MODELS_COMMON_RING_H

#include "models/common/pages.h"

typedef struct Ring {
    Pages pages;
    unsigned depth_shift, entry_shift;
} Ring;

static inline uint32_t ring_depth(const Ring *ring)
{
    return UINT32_C(1) << ring->depth_shift;
}

static inline uint64_t ring_size(const Ring *ring)
{
    return (uint64_t)ring_depth(ring) << ring->entry_shift;
}

/* True on the second lap, the fourth, and so on. */
static inline bool ring_odd_lap(const Ring *ring, uint32_t index)
{
    return index >> ring->depth_shift & 1;
}

/* Read from an entry on, around the ring's end if need be. */
bool ring_read(Bus *bus, DmaPurpose purpose, const Ring *ring, uint32_t index,
               uint8_t *data, size_t size);

/* Fill the last @size bytes of an entry, with the owner's field last. */
bool ring_publish(Bus *bus, DmaPurpose purpose, const Ring *ring,
                  uint32_t index, uint8_t *data, size_t size, Field owner,
                  bool owner_value);

#endif
