/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fast registration and invalidation on the Chelsio T6. */
#include "support/cxgb4-driver.h"
#include "support/suite.h"

#define STAG 0x2042
#define LIST_INDEX 0x1000
#define START 0x70000

enum {
    LIST_INLINE,
    LIST_BY_DMA,
    WHOLE_ENTRY,
    FORMS
};

static void describe_key(uint8_t *entry)
{
    field_set(entry, t6_tpt.valid, true);
    field_set(entry, t6_tpt.pdid, CXGB4_DOMAIN);
    field_set(entry, t6_tpt.pbl, LIST_INDEX);
}

/* Its end b has a key that is not yet registered. */
static Pair *connected(bool of_kernel)
{
    const DriverOps *ops = &cxgb4_driver_ops;
    Pair *pair = pair_new((PairOptions){ ops, ops });
    End *a = &pair->a, *b = &pair->b;
    uint8_t entry[T6_TPT_SIZE] = { 0 };

    a->qpn = ops->create_qp(a->driver, false);
    b->qpn = ops->create_qp(b->driver, false);
    cxgb4_qp(b->driver, b->qpn)->of_kernel = of_kernel;
    ops->connect(a->driver, a->qpn, (Peer){ b->machine, b->qpn });
    ops->connect(b->driver, b->qpn, (Peer){ a->machine, a->qpn });
    describe_key(entry);
    cxgb4_write_unit(b->driver, T6_TPT_START + (STAG >> 8) * T6_TPT_SIZE,
                     entry);
    return pair;
}

static Result run(End *end, T6WorkOpcode opcode, uint8_t *wqe, size_t size)
{
    field_set(wqe, t6_wqe.opcode, opcode);
    field_set(wqe, t6_wqe.signaled, true);
    field_set(wqe, t6_register.stag, STAG);
    field_set(wqe, t6_request.len16, size / 16);
    cxgb4_submit(end->driver, &cxgb4_qp(end->driver, end->qpn)->sq, wqe, size);
    return end_wait(end).result;
}

/* The buffer's second page, and then its first. */
static void list_pages(const End *end, uint8_t *list)
{
    store_be(list, 8, end->buffer.address + PAGE);
    store_be(list + 8, 8, end->buffer.address);
}

static Result register_entry(End *end)
{
    uint8_t wqe[T6_SLOT_SIZE] = { 0 }, *entry = wqe + T6_REGISTER_TPT_AT;

    describe_key(entry);
    field_set(entry, t6_tpt.key, STAG);
    field_set(entry, t6_tpt.state, true);
    field_set(entry, t6_tpt.rights, T6_REMOTE_WRITE);
    field_set(entry, t6_tpt.va_based, true);
    field_set(entry, t6_tpt.start, START);
    field_set(entry, t6_tpt.length_low, 2 * PAGE);
    list_pages(end, wqe + T6_REGISTER_PAGES_AT);
    return run(end, T6_WR_FR_NSMR_TPTE, wqe, sizeof(wqe));
}

static Result register_fast(End *end, int form)
{
    uint8_t wqe[T6_SLOT_SIZE] = { 0 }, *data = wqe + T6_WQE_DATA_AT;
    uint64_t list = machine_allocate(end->machine, PAGE);

    if (form == WHOLE_ENTRY) {
        return register_entry(end);
    }
    field_set(wqe, t6_register.rights, T6_REMOTE_WRITE);
    field_set(wqe, t6_register.va_based, true);
    field_set(wqe, t6_register.start, START);
    field_set(wqe, t6_register.length_low, 2 * PAGE);
    field_set(data, t6_data.length, 16);
    if (form == LIST_INLINE) {
        field_set(data, t6_data.kind, T6_DATA_INLINE);
        list_pages(end, data + T6_DATA_HEADER_SIZE);
    } else {
        field_set(data, t6_gather.kind, T6_DATA_BUS);
        field_set(data, t6_gather.address, list);
        list_pages(end, machine_at(end->machine, list));
    }
    return run(end, T6_WR_FR_NSMR, wqe, sizeof(wqe));
}

static void write_to_key(Pair *pair)
{
    end_post(&pair->a, (Request){ WORK_WRITE,
                                  slice(pair->a.buffer, 0, 2 * PAGE),
                                  { START, 2 * PAGE, STAG } });
    world_settle(pair->world);
}

TEST_EACH(a_fast_key_has_its_pages_in_order_until_it_is_invalidated, FORMS)
{
    g_autoptr(Pair) pair = connected(true);
    const uint8_t *sent = end_bytes(&pair->a, pair->a.buffer);
    const uint8_t *got = end_bytes(&pair->b, pair->b.buffer);
    uint8_t invalidation[T6_REQUEST_HEADER_SIZE] = { 0 };

    end_fill(&pair->a, slice(pair->a.buffer, 0, 2 * PAGE));
    ck_assert_int_eq(register_fast(&pair->b, _i), RESULT_OK);
    write_to_key(pair);
    ck_assert_mem_eq(got + PAGE, sent, PAGE);
    ck_assert_mem_eq(got, sent + PAGE, PAGE);

    ck_assert_int_eq(
        run(&pair->b, T6_WR_INV_LSTAG, invalidation, sizeof(invalidation)),
        RESULT_OK);
    write_to_key(pair);
    cxgb4_await(pair->a.driver, T6_CPL_RDMA_TERMINATE);
}

TEST_EACH(a_user_cannot_name_pages, FORMS)
{
    g_autoptr(Pair) pair = connected(false);

    ck_assert_int_eq(register_fast(&pair->b, _i), RESULT_LOCAL_PROTECTION);
}

TEST(a_key_in_use_cannot_be_registered)
{
    g_autoptr(Pair) pair = connected(true);

    ck_assert_int_eq(register_fast(&pair->b, LIST_INLINE), RESULT_OK);
    ck_assert_int_eq(register_fast(&pair->b, LIST_INLINE),
                     RESULT_LOCAL_PROTECTION);
}

TEST(a_write_and_a_send_in_one_can_invalidate)
{
    g_autoptr(Pair) pair = connected(true);
    uint8_t wqe[2 * T6_SLOT_SIZE] = { 0 };
    End *a = &pair->a, *b = &pair->b;

    end_fill(a, slice(a->buffer, 0, 64));
    ck_assert_int_eq(register_fast(b, LIST_INLINE), RESULT_OK);
    end_post(b, (Request){ WORK_RECEIVE, slice(b->buffer, 0, 64) });
    field_set(wqe, t6_write.stag, STAG);
    field_set(wqe, t6_write.address, START);
    cxgb4_put_segment(wqe + T6_WQE_DATA_AT, slice(a->buffer, 0, 16));
    cxgb4_put_segment(wqe + T6_WRITE_CMPL_DATA_AT, slice(a->buffer, 16, 48));
    ck_assert_int_eq(run(a, T6_WR_RDMA_WRITE_CMPL, wqe, sizeof(wqe)),
                     RESULT_OK);
    ck_assert_uint_eq(end_wait(b).length, 16);
    ck_assert_mem_eq(end_bytes(b, b->buffer) + PAGE,
                     end_bytes(a, a->buffer) + 16, 48);
    ck_assert_int_eq(register_fast(b, LIST_INLINE), RESULT_OK);
}
