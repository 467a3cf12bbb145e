/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card's rings, whose sizes are not powers of two. */
#include "models/cxgb4/cxgb4.h"

#define MIN_SIZE 3
#define GENERATION 0x80

bool t6_ring_init(T6Ring *ring, uint32_t id, uint64_t address, uint32_t size)
{
    *ring = (T6Ring){ address, id, size < MIN_SIZE ? 0 : size - 1 };
    return ring->slots;
}

void t6_ring_add(Bus *bus, T6Ring *ring, uint32_t slots)
{
    if (slots > ring->slots - ring->pending) {
        guest_error(bus, "queue %u has no room for %u more slots", ring->id,
                    slots);
        return;
    }
    ring->pending += slots;
}

static bool read_slots(Bus *bus, const T6Ring *ring, uint32_t first,
                       uint8_t *data, size_t size)
{
    size_t start = (size_t)(first % ring->slots) * T6_SLOT_SIZE;
    size_t part = MIN(size, (size_t)ring->slots * T6_SLOT_SIZE - start);

    return bus_read(bus, DMA_WQE, ring->address + start, data, part) &&
           (part == size ||
            bus_read(bus, DMA_WQE, ring->address, data + part, size - part));
}

size_t t6_ring_fetch(Bus *bus, T6Ring *ring, uint8_t request[T6_MAX_REQUEST])
{
    size_t size = 0, slots;

    if (!ring->pending) {
        return 0;
    }
    if (read_slots(bus, ring, ring->next, request, T6_SLOT_SIZE)) {
        size = 16 * field_get(request, t6_request.len16);
    }
    slots = (size + T6_SLOT_SIZE - 1) / T6_SLOT_SIZE;
    if (!slots || slots > ring->pending ||
        (slots > 1 &&
         !read_slots(bus, ring, ring->next + 1, request + T6_SLOT_SIZE,
                     size - T6_SLOT_SIZE))) {
        guest_error(bus, "queue %u stops at a request of %zu bytes", ring->id,
                    size);
        ring->slots = ring->pending = 0;
        return 0;
    }
    ring->next = (ring->next + slots) % ring->slots;
    ring->pending -= slots;
    return size;
}

bool t6_inbox_init(T6Inbox *inbox, uint64_t address, uint32_t size,
                   uint32_t entry_size)
{
    *inbox = (T6Inbox){ address, size - 1, entry_size };
    return size >= MIN_SIZE;
}

void t6_inbox_write(Bus *bus, DmaPurpose purpose, T6Inbox *inbox,
                    uint8_t *entry)
{
    size_t owner = inbox->entry_size - 8;

    entry[owner] =
        (entry[owner] & ~GENERATION) | (inbox->odd_lap ? 0 : GENERATION);
    bus_publish(bus, purpose,
                inbox->address + (uint64_t)inbox->next * inbox->entry_size,
                entry, inbox->entry_size, owner);
    inbox->unread++;
    if (++inbox->next == inbox->entries) {
        inbox->next = 0;
        inbox->odd_lap = !inbox->odd_lap;
    }
}

void t6_inbox_credit(T6Inbox *inbox, const uint8_t *gts)
{
    inbox->unread -= MIN(inbox->unread, field_get(gts, t6_gts.cidxinc));
    inbox->armed |= field_get(gts, t6_gts.timer) != T6_TIMER_UNARMED;
}
