/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models/common/ring.h"

bool ring_read(Bus *bus, DmaPurpose purpose, const Ring *ring, uint32_t index,
               uint8_t *data, size_t size)
{
    uint64_t offset = (uint64_t)index << ring->entry_shift;

    while (size) {
        Extent extent;
        size_t part;

        offset &= ring_size(ring) - 1;
        if (pages_locate(bus, &ring->pages, offset, &extent)) {
            return false;
        }
        part = MIN(MIN(size, extent.length), ring_size(ring) - offset);
        if (!bus_read(bus, purpose, extent.address, data, part)) {
            return false;
        }
        offset += part;
        data += part;
        size -= part;
    }
    return true;
}

static size_t byte_of(Field field)
{
    unsigned byte = field.shift / 8;

    return field.offset + (field.big_endian ? field.size - 1 - byte : byte);
}

bool ring_publish(Bus *bus, DmaPurpose purpose, const Ring *ring,
                  uint32_t index, uint8_t *data, size_t size, Field owner,
                  bool owner_value)
{
    uint64_t place = index & (ring_depth(ring) - 1);
    Extent extent;

    field_set(data, owner, owner_value);
    return !pages_locate(bus, &ring->pages,
                         ((place + 1) << ring->entry_shift) - size, &extent) &&
           extent.length >= size &&
           bus_publish(bus, purpose, extent.address, data, size,
                       byte_of(owner));
}
