/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The queues that the card writes: completions and events. */
#include "models/erdma/erdma.h"

static const EventQueueFormat eq_format = { &erdma_owner.eqe,
                                            .first_owner = true,
                                            .index_bits = 16 };

void erdma_add_eq(Erdma *erdma, uint32_t number, unsigned vector,
                  uint64_t address, unsigned depth_shift)
{
    EventQueue *eq = objects_add(&erdma->eqs, number, sizeof(*eq));

    /* The driver arms an EQ only after its first interrupt. */
    *eq = (EventQueue){ &erdma->card, &eq_format,
                        .ring = { pages_contiguous(address), depth_shift,
                                  ERDMA_EQE_SHIFT },
                        .vector = vector, .armed = true };
}

void erdma_free_eq(void *eq)
{
    event_queue_destroy(eq);
    g_free(eq);
}

static bool is_completion_eqn(uint32_t eqn)
{
    return eqn != ERDMA_COMMAND_EQN && eqn < ERDMA_ASYNC_EQN;
}

static unsigned create_eq(Call *call)
{
    Erdma *erdma = erdma_of(call->card);
    uint32_t eqn = field_get(call->input, erdma_create_eq.eqn);
    unsigned vector = field_get(call->input, erdma_create_eq.vector);
    unsigned shift = field_get(call->input, erdma_create_eq.log_depth);

    if (!is_completion_eqn(eqn) || !objects_vacant(&erdma->eqs, eqn)) {
        return call_refuse(call, ERDMA_FAILED, "EQ %u is not free", eqn);
    }
    if (vector >= ERDMA_VECTORS || shift > ERDMA_LOG_MAX_EQE) {
        return call_refuse(call, ERDMA_FAILED, "bad vector or depth");
    }
    erdma_add_eq(erdma, eqn, vector,
                 field_get(call->input, erdma_create_eq.address), shift);
    return 0;
}

static unsigned destroy_eq(Call *call)
{
    uint32_t eqn = field_get(call->input, erdma_destroy_eq.eqn);

    if (!is_completion_eqn(eqn) ||
        !objects_remove(&erdma_of(call->card)->eqs, eqn)) {
        return call_refuse(call, ERDMA_FAILED, "there is no EQ %u", eqn);
    }
    return 0;
}

static void write_event(Card *card, Entry *entry)
{
    EventQueue *eq = objects_find(&erdma_of(card)->eqs, entry->queue);

    if (eq) {
        event_queue_push(eq, entry->data);
    }
}

const EntryFormat erdma_events = {
    1 << ERDMA_EQE_SHIFT, erdma_event_names,
    (const Field *const[]){ erdma_cq_eqe.fields, erdma_qp_aeqe.fields,
                            erdma_cq_aeqe.fields, NULL },
    write_event
};

static void report(Erdma *erdma, ErdmaEvent event, const Field *fields,
                   uint32_t number)
{
    Entry entry = { ERDMA_ASYNC_EQN, .type = event, .error = true,
                    .fields = fields };

    field_set(entry.data, erdma_qp_aeqe.type, event);
    field_set(entry.data, erdma_qp_aeqe.qpn, number);
    post_event(&erdma->card, &entry);
}

void erdma_report_qp(Erdma *erdma, ErdmaEvent event, uint32_t qpn)
{
    report(erdma, event, erdma_qp_aeqe.fields, qpn);
}

void erdma_cq_fail(void *opaque)
{
    ErdmaCq *cq = opaque;

    if (!cq->failed) {
        cq->failed = true;
        report(cq->erdma, ERDMA_EVENT_CQ_ERR, erdma_cq_aeqe.fields, cq->number);
    }
}

static void notify(ErdmaCq *cq)
{
    Entry entry = { cq->eqn,
                    .type = cq->number ? ERDMA_EVENT_COMPLETION :
                                         ERDMA_EVENT_COMMAND,
                    .fields = erdma_cq_eqe.fields };

    field_set(entry.data, erdma_cq_eqe.cqn, cq->number);
    field_set(entry.data, erdma_cq_eqe.producer, cq->notifier.produced);
    post_event(&cq->erdma->card, &entry);
}

/* The card hears of the consumer only on arming, so it sees no overrun. */
void erdma_cq_push(ErdmaCq *cq, Entry *entry)
{
    uint32_t index = cq->notifier.produced;

    if (cq->failed) {
        return;
    }
    if (!ring_publish(&cq->erdma->card.bus, DMA_CQE, &cq->ring, index,
                      entry->data, ERDMA_BLOCK_SIZE, erdma_owner.cqe,
                      !ring_odd_lap(&cq->ring, index))) {
        erdma_cq_fail(cq);
    } else if (notifier_produce(&cq->notifier, entry)) {
        notify(cq);
    }
}

void erdma_cq_arm(ErdmaCq *cq, const uint8_t *doorbell)
{
    if (field_get(doorbell, erdma_cq_doorbell.arm) &&
        notifier_arm(&cq->notifier,
                     field_get(doorbell, erdma_cq_doorbell.consumer),
                     field_get(doorbell, erdma_cq_doorbell.solicited))) {
        notify(cq);
    }
}

static void write_completion(Card *card, Entry *entry)
{
    ErdmaCq *cq = objects_find(&erdma_of(card)->cqs, entry->queue);

    if (cq) {
        erdma_cq_push(cq, entry);
    }
}

const EntryFormat erdma_completions = {
    ERDMA_BLOCK_SIZE, erdma_opcode_names,
    (const Field *const[]){ erdma_cqe.fields, NULL }, write_completion
};

static unsigned create_cq(Call *call)
{
    Erdma *erdma = erdma_of(call->card);
    const uint8_t *in = call->input;
    ErdmaCq cq = {
        erdma, field_get(in, erdma_create_cq.cqn),
        field_get(in, erdma_create_cq.eqn),
        .ring = { .pages = { .shift = ERDMA_PAGE_SHIFT +
                                      field_get(in, erdma_create_cq.page_size),
                             .count = field_get(in, erdma_create_cq.page_count),
                             .skip = field_get(in, erdma_create_cq.page_offset),
                             .levels = field_get(in, erdma_create_cq.mtt_level),
                             .addresses = { field_get(
                                 in, erdma_create_cq.address) } },
                  .depth_shift = field_get(in, erdma_create_cq.log_depth),
                  .entry_shift = ERDMA_BLOCK_SHIFT }
    };

    if (!objects_vacant(&erdma->cqs, cq.number)) {
        return call_refuse(call, ERDMA_FAILED, "CQ %u is not free", cq.number);
    }
    if (!is_completion_eqn(cq.eqn) || !objects_find(&erdma->eqs, cq.eqn)) {
        return call_refuse(call, ERDMA_FAILED, "there is no EQ %u", cq.eqn);
    }
    if (cq.ring.depth_shift > ERDMA_LOG_MAX_CQE ||
        (!cq.ring.pages.levels && cq.ring.pages.count != 1) ||
        !pages_cover(&cq.ring.pages, ring_size(&cq.ring))) {
        return call_refuse(call, ERDMA_FAILED, "bad depth or page count");
    }
    *(ErdmaCq *)objects_add(&erdma->cqs, cq.number, sizeof(cq)) = cq;
    return 0;
}

static unsigned destroy_cq(Call *call)
{
    Objects *cqs = &erdma_of(call->card)->cqs;
    uint32_t cqn = field_get(call->input, erdma_named_cq.cqn);
    const ErdmaCq *cq = objects_find(cqs, cqn);

    if (!cq || cq->users) {
        return call_refuse(call, ERDMA_FAILED, "CQ %u %s", cqn,
                           cq ? "still has QPs" : "does not exist");
    }
    objects_remove(cqs, cqn);
    return 0;
}

const Command erdma_queue_commands[] = {
    { ERDMA_COMMAND(CREATE_EQ), create_eq, erdma_create_eq.fields },
    { ERDMA_COMMAND(DESTROY_EQ), destroy_eq, erdma_destroy_eq.fields },
    { ERDMA_COMMAND(CREATE_CQ), create_cq, erdma_create_cq.fields },
    { ERDMA_COMMAND(DESTROY_CQ), destroy_cq, erdma_named_cq.fields },
    { 0 },
};
