/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Guest memory that a list of pages makes look contiguous. */
#ifndef RNICEMU_MODELS_COMMON_PAGES_H
#define RNICEMU_MODELS_COMMON_PAGES_H

#include "engine/core/qp.h"

#define PAGES_INLINE 4

typedef struct Pages {
    unsigned shift; /* of the page size; below 64 */
    uint64_t count;
    uint64_t skip; /* bytes before the start */

    /* The addresses are in @kept if that is set, or else by @levels. */
    uint64_t *kept;
    unsigned levels; /* of little-endian tables in the guest; 0 to 3 */
    unsigned table_shift;
    uint64_t addresses[PAGES_INLINE]; /* of the pages, or of the top table */
} Pages;

/* One piece of memory. */
static inline Pages pages_contiguous(uint64_t address)
{
    return (Pages){ .shift = 63, .count = 1, .addresses = { address } };
}

/* Whether the list reaches for @size bytes, and fits where it is. */
bool pages_cover(const Pages *pages, uint64_t size);

/* The rest of the page that holds an offset. */
KeyError pages_locate(Bus *bus, const Pages *pages, uint64_t offset,
                      Extent *extent);

#endif
