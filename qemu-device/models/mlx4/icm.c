/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ICM, the card's memory in the guest's pages, and the MTTs that lie there. */
#include <inttypes.h>

#include "models/mlx4/mlx4.h"

#define MAX_PAGES (1 << 20)
#define MAX_PAGE_SHIFT 31
#define MTT_PRESENT 1
#define MTT_FLAGS 7u

static unsigned set_size(Call *call)
{
    if (field_get(call->input, hcr.in_param) > UINT64_C(1) << MLX4_LOG_ICM) {
        return call_refuse(call, MLX_EXCEED_LIM, "it is too large");
    }
    /* Auxiliary pages, in which the model keeps nothing. */
    field_set(call->output, hca_answer.out_param, 1);
    return MLX_OK;
}

static unsigned map_range(const Call *call, const uint8_t *mapping)
{
    Objects *icm = &mlx4_of(call->card)->icm;
    uint64_t first =
        field_get(mapping, mlx4_mapping.icm_address) >> MLX4_PAGE_SHIFT;
    uint64_t count = UINT64_C(1) << field_get(mapping, mlx4_mapping.log_pages);

    if (first + count > icm->end || objects_count(icm) + count > MAX_PAGES) {
        return call_refuse(call, MLX_EXCEED_LIM, "too many pages, or too high");
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t *page;

        if (objects_find(icm, first + i)) {
            return call_refuse(call, MLX_BAD_RES_STATE,
                               "a page is mapped already");
        }
        page = objects_add(icm, first + i, sizeof(*page));
        *page = (field_get(mapping, mlx4_mapping.page) + i) << MLX4_PAGE_SHIFT;
    }
    return MLX_OK;
}

static unsigned map(Call *call)
{
    unsigned status = MLX_OK;

    if (hca_modifier(call) > HCA_MAILBOX_SIZE / MLX4_MAPPING_SIZE) {
        return call_refuse(call, MLX_BAD_PARAM,
                           "more ranges than a mailbox holds");
    }
    for (unsigned i = 0; !status && i < hca_modifier(call); i++) {
        status = map_range(call, hca_inbox(call) + i * MLX4_MAPPING_SIZE);
    }
    return status;
}

/* The driver gives back whole chunks, though it may have mapped less. */
static unsigned unmap(Call *call)
{
    Objects *icm = &mlx4_of(call->card)->icm;
    uint64_t first = field_get(call->input, hcr.in_param) >> MLX4_PAGE_SHIFT;

    if (hca_modifier(call) > MAX_PAGES || first >= icm->end) {
        return call_refuse(call, MLX_BAD_PARAM, "too many pages, or too high");
    }
    for (unsigned i = 0; i < hca_modifier(call); i++) {
        objects_remove(icm, first + i);
    }
    return MLX_OK;
}

const Command mlx4_icm_commands[] = {
    { MLX4_COMMAND(SET_ICM_SIZE, set_size) },
    { MLX4_COMMAND(MAP_ICM_AUX, hca_nop) },
    { MLX4_COMMAND(UNMAP_ICM_AUX, hca_nop) },
    { MLX4_COMMAND(MAP_ICM, map), HCA_PART(mlx4_mapping) },
    { MLX4_COMMAND(UNMAP_ICM, unmap) },
    { 0 },
};

static const uint64_t *page_of(const Mlx4 *mlx4, uint64_t address)
{
    return address >> MLX4_LOG_ICM ?
               NULL :
               objects_find(&mlx4->icm, address >> MLX4_PAGE_SHIFT);
}

bool mlx4_icm_is_mapped(const Mlx4 *mlx4, uint64_t address)
{
    return page_of(mlx4, address);
}

static bool locate(Mlx4 *mlx4, uint64_t *address, size_t size)
{
    const uint64_t *page = page_of(mlx4, *address);
    uint64_t within = *address % MLX4_PAGE_SIZE;

    if (!page || within + size > MLX4_PAGE_SIZE) {
        guest_error(mlx4_bus(mlx4),
                    "ICM at 0x%" PRIx64 " is not mapped, or not aligned",
                    *address);
        return false;
    }
    *address = *page + within;
    return true;
}

bool mlx4_icm_read(Mlx4 *mlx4, uint64_t address, void *data, size_t size)
{
    return locate(mlx4, &address, size) &&
           bus_read(mlx4_bus(mlx4), DMA_PAGE_LIST, address, data, size);
}

bool mlx4_icm_write(Mlx4 *mlx4, uint64_t address, const void *data, size_t size)
{
    return locate(mlx4, &address, size) &&
           bus_write(mlx4_bus(mlx4), DMA_PAGE_LIST, address, data, size);
}

bool mlx4_read_mtt(Mlx4 *mlx4, uint64_t offset, uint64_t index, uint64_t *page)
{
    uint8_t entry[MLX4_MTT_SIZE];

    if (!mlx4_icm_read(mlx4, mlx4->mtt_base + offset + index * sizeof(entry),
                       entry, sizeof(entry))) {
        return false;
    }
    *page = load_be(entry, sizeof(entry)) & ~(uint64_t)MTT_FLAGS;
    return entry[sizeof(entry) - 1] & MTT_PRESENT;
}

unsigned mlx4_keep_pages(const Call *call, uint64_t mtt_offset,
                         unsigned log_page_size, uint64_t size, Pages *pages)
{
    unsigned shift = MLX4_PAGE_SHIFT + log_page_size;

    if (shift > MAX_PAGE_SHIFT) {
        return call_refuse(call, MLX_BAD_PARAM, "the pages are too large");
    }
    *pages = (Pages){ .shift = shift, .count = ((size - 1) >> shift) + 1 };
    pages->kept = card_memory_new(call->card, pages->count * sizeof(uint64_t));
    if (!pages->kept) {
        return call_refuse(call, MLX_EXCEED_LIM,
                           "there is no room for the page list");
    }
    for (uint64_t i = 0; i < pages->count; i++) {
        if (!mlx4_read_mtt(mlx4_of(call->card), mtt_offset, i,
                           &pages->kept[i])) {
            card_memory_free(call->card, g_steal_pointer(&pages->kept));
            return call_refuse(call, MLX_BAD_PARAM, "a page is not present");
        }
    }
    return MLX_OK;
}

/* Rings come zeroed, and on the first lap a zero says that an entry is valid.
 */
static unsigned claim_ring(const Call *call, Ring *ring, uint32_t first)
{
    size_t size = MIN(ring_size(ring), MLX4_PAGE_SIZE);
    uint8_t page[MLX4_PAGE_SIZE] = { 0 };
    uint32_t place = 0;

    for (uint64_t offset = 0; offset < ring_size(ring); offset += size) {
        Extent extent;

        for (size_t at = 0; at < size; at += MLX4_CQE_SIZE, place++) {
            uint32_t index = first + ((place - first) & (ring_depth(ring) - 1));

            field_set(page + at, hca_owner.bit, !ring_odd_lap(ring, index));
        }
        if (pages_locate(&call->card->bus, &ring->pages, offset, &extent) ||
            !bus_write(&call->card->bus, DMA_COMMAND, extent.address, page,
                       size)) {
            card_memory_free(call->card, g_steal_pointer(&ring->pages.kept));
            return MLX_INTERNAL_ERR;
        }
    }
    return MLX_OK;
}

unsigned mlx4_take_ring(const Call *call, uint64_t mtt_offset,
                        unsigned log_page_size, uint32_t first, Ring *ring)
{
    unsigned status;

    if (ring->depth_shift > MLX4_LOG_MAX_ENTRIES) {
        return call_refuse(call, MLX_BAD_PARAM, "the ring is too large");
    }
    status = mlx4_keep_pages(call, mtt_offset, log_page_size, ring_size(ring),
                             &ring->pages);
    return status ? status : claim_ring(call, ring, first);
}
