/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models/common/pages.h"

#define ADDRESS_SHIFT 3

static bool fits(const Pages *pages)
{
    return pages->kept || pages->levels || pages->count <= PAGES_INLINE;
}

bool pages_cover(const Pages *pages, uint64_t size)
{
    uint64_t last = pages->skip + size - 1;

    return fits(pages) && (!size || (last >= pages->skip &&
                                     last >> pages->shift < pages->count));
}

static bool walk_tables(Bus *bus, const Pages *pages, uint64_t page,
                        uint64_t *address)
{
    unsigned bits = pages->table_shift - ADDRESS_SHIFT;

    *address = pages->addresses[0];
    for (unsigned below = pages->levels; below--;) {
        uint8_t entry[1 << ADDRESS_SHIFT];
        uint64_t index = page >> (below * bits);

        if (!bus_read(bus, DMA_PAGE_LIST, *address + (index << ADDRESS_SHIFT),
                      entry, sizeof(entry))) {
            return false;
        }
        *address = load_le(entry, sizeof(entry));
        page &= low_bits(below * bits);
    }
    return true;
}

KeyError pages_locate(Bus *bus, const Pages *pages, uint64_t offset,
                      Extent *extent)
{
    uint64_t position = pages->skip + offset;
    uint64_t page = position >> pages->shift;
    uint64_t within = position & low_bits(pages->shift);
    uint64_t address;

    if (position < offset || page >= pages->count || !fits(pages)) {
        return KEY_OUT_OF_BOUNDS;
    }
    if (pages->kept) {
        address = pages->kept[page];
    } else if (!pages->levels) {
        address = pages->addresses[page];
    } else if (!walk_tables(bus, pages, page, &address)) {
        return KEY_BUS_ERROR;
    }
    *extent = (Extent){ address + within, low_bits(pages->shift) - within + 1 };
    return KEY_OK;
}
