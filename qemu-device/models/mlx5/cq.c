/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Completion queues. */
#include "models/common/notifier.h"
#include "models/mlx5/formats/frames.h"
#include "models/mlx5/parts.h"

#define REMINDER_DELAY TIME_MS

enum {
    MODIFY = 0,
    RESIZE = 1
};
#define SELECT_OVERRUN 4
enum {
    SYNDROME_OVERRUN = 1,
    SYNDROME_ACCESS = 2
};
enum {
    STATUS_OVERFLOW = 9,
    STATUS_WRITE_FAILED = 10
};

typedef struct Mlx5Cq {
    Mlx5Resource resource;
    Mlx5 *mlx5;
    uint32_t number;
    Ring ring;
    Notifier notifier;
    uint32_t reminded; /* the index at the last arming that was due at once */
    Alarm reminder;
    uint8_t context[MLX5_CQC_SIZE];
} Mlx5Cq;

static uint32_t eqn_of(const Mlx5Cq *cq)
{
    return field_get(cq->context, mlx5_cqc.c_eqn_or_apu_element);
}

static bool has_failed(const Mlx5Cq *cq)
{
    return field_get(cq->context, mlx5_cqc.status);
}

static void notify(void *opaque)
{
    Mlx5Cq *cq = opaque;
    Entry entry = { .type = MLX5_EVENT_COMP, .fields = mlx5_cq_eqe.fields };

    alarm_cancel(&cq->reminder);
    field_set(entry.data, mlx5_cq_eqe.cqn, cq->number);
    mlx5_post_event_to(cq->mlx5, eqn_of(cq), &entry);
}

static unsigned decode_ring(const Call *call, Ring *ring)
{
    const uint8_t *context = call->input + mlx5_create_cq_in_cq_context;
    unsigned doubling = field_get(context, mlx5_cqc.cqe_sz);

    *ring = (Ring){ .depth_shift = field_get(context, mlx5_cqc.log_cq_size),
                    .entry_shift = MLX5_BLOCK_SHIFT + doubling };
    if (ring->depth_shift > MLX5_LOG_MAX_CQE || doubling > 1 ||
        field_get(context, mlx5_cqc.cqe_comp_en)) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR, "bad size or format");
    }
    return mlx5_keep_pages(call, mlx5_create_cq_in_pas,
                           field_get(context, mlx5_cqc.log_page_size),
                           field_get(context, mlx5_cqc.page_offset),
                           ring_size(ring), &ring->pages);
}

static unsigned create_cq(Call *call)
{
    Mlx5 *mlx5 = mlx5_of(call->card);
    Mlx5Cq draft = { .mlx5 = mlx5, .reminded = UINT32_MAX };
    unsigned status;

    memcpy(draft.context, call->input + mlx5_create_cq_in_cq_context,
           sizeof(draft.context));
    field_set(draft.context, mlx5_cqc.status, 0);
    draft.notifier.record = field_get(draft.context, mlx5_cqc.dbr_addr);
    if (!mlx5_referred(call, &mlx5->eqs, eqn_of(&draft)) ||
        !mlx5_referred(call, &mlx5->uars,
                       field_get(draft.context, mlx5_cqc.uar_page))) {
        return MLX5_BAD_RES_ERR;
    }
    status = decode_ring(call, &draft.ring);
    if (!status) {
        status = mlx5_adopt(call, &mlx5->cqs, &draft, sizeof(draft),
                            draft.ring.pages.kept);
    }
    if (!status) {
        Mlx5Cq *cq = objects_find(&mlx5->cqs, mlx5_created(call));

        cq->number = mlx5_created(call);
        alarm_init(&cq->reminder, call->card->bus.clock, notify, cq);
        mlx5_use(&mlx5->eqs, eqn_of(cq), 1);
    }
    return status;
}

void mlx5_free_cq(void *opaque)
{
    Mlx5Cq *cq = opaque;

    alarm_cancel(&cq->reminder);
    mlx5_use(&cq->mlx5->eqs, eqn_of(cq), -1);
    card_memory_free(&cq->mlx5->card, cq->ring.pages.kept);
    g_free(cq);
}

static unsigned destroy_cq(Call *call)
{
    return mlx5_destroy(call, &mlx5_of(call->card)->cqs);
}

static void fail(Mlx5Cq *cq, unsigned syndrome)
{
    Entry entry = { .type = MLX5_EVENT_CQ_ERROR,
                    .error = true,
                    .fields = mlx5_cq_error_eqe.fields };

    if (has_failed(cq)) {
        return;
    }
    field_set(cq->context, mlx5_cqc.status,
              syndrome == SYNDROME_OVERRUN ? STATUS_OVERFLOW :
                                             STATUS_WRITE_FAILED);
    field_set(entry.data, mlx5_cq_error_eqe.cqn, cq->number);
    field_set(entry.data, mlx5_cq_error_eqe.syndrome, syndrome);
    mlx5_post_event(cq->mlx5, &entry);
}

void mlx5_cq_overrun(void *cq)
{
    fail(cq, SYNDROME_OVERRUN);
}

bool mlx5_cq_works(const Mlx5 *mlx5, uint32_t cqn)
{
    const Mlx5Cq *cq = objects_find(&mlx5->cqs, cqn);

    return cq && !has_failed(cq);
}

static bool publish(Mlx5Cq *cq, uint8_t *data)
{
    uint32_t index = cq->notifier.produced;

    if (has_failed(cq)) {
        return false;
    }
    if (!field_get(cq->context, mlx5_cqc.oi) &&
        !notifier_holds_fewer_than(&cq->mlx5->card.bus, &cq->notifier,
                                   ring_depth(&cq->ring))) {
        fail(cq, SYNDROME_OVERRUN);
    } else if (!ring_publish(&cq->mlx5->card.bus, DMA_CQE, &cq->ring, index,
                             data, MLX5_BLOCK_SIZE, mlx5_owner.bit,
                             ring_odd_lap(&cq->ring, index))) {
        fail(cq, SYNDROME_ACCESS);
    }
    return !has_failed(cq);
}

static void write_completion(Card *card, Entry *entry)
{
    Mlx5Cq *cq = objects_find(&mlx5_of(card)->cqs, entry->queue);

    if (cq && publish(cq, entry->data) &&
        notifier_produce(&cq->notifier, entry)) {
        notify(cq);
    }
}

const EntryFormat mlx5_completions = {
    MLX5_BLOCK_SIZE, mlx5_cqe_type_names,
    (const Field *const[]){ mlx5_cqe.fields, mlx5_error_cqe.fields,
                            mlx5_frame_cqe.fields, NULL },
    write_completion
};

/*
 * The netdev arms a stopped RQ's CQ from each interrupt, and never polls it.
 * Prompt events would leave a lone processor no time to restart the queue.
 */
static void remind(Mlx5Cq *cq, uint32_t consumed)
{
    if (consumed != cq->reminded) {
        notify(cq);
    } else if (!alarm_pending(&cq->reminder)) {
        alarm_set(&cq->reminder, REMINDER_DELAY);
    }
    cq->reminded = consumed;
}

void mlx5_cq_doorbell(Mlx5 *mlx5, uint32_t uar, uint32_t cqn, uint32_t consumed,
                      bool solicited_only)
{
    Mlx5Cq *cq = objects_find(&mlx5->cqs, cqn);

    if (!cq || field_get(cq->context, mlx5_cqc.uar_page) != uar) {
        guest_error(&mlx5->card.bus, "UAR 0x%x has no CQ 0x%x", uar, cqn);
    } else if (notifier_arm(&cq->notifier, consumed, solicited_only)) {
        remind(cq, consumed);
    }
}

/* A last entry in the old ring tells the driver how many to carry over. */
static unsigned resize(const Call *call, Mlx5Cq *cq)
{
    const uint8_t *context = call->input + mlx5_create_cq_in_cq_context;
    uint8_t marker[MLX5_BLOCK_SIZE] = { 0 };
    Ring ring;
    unsigned status = decode_ring(call, &ring);

    if (status) {
        return status;
    }
    field_set(marker, mlx5_cqe.opcode, MLX5_CQE_RESIZE_CQ);
    if (!notifier_holds_fewer_than(
            &cq->mlx5->card.bus, &cq->notifier,
            MIN(ring_depth(&ring), ring_depth(&cq->ring)))) {
        status = call_refuse(call, MLX5_BAD_SIZE_OUTS_CQES_ERR,
                             "the unread entries do not fit");
    } else if (!publish(cq, marker)) {
        status = MLX5_BAD_RES_STATE_ERR;
    }
    card_memory_free(call->card,
                     status ? ring.pages.kept : cq->ring.pages.kept);
    if (!status) {
        cq->notifier.produced++;
        cq->ring = ring;
        field_copy(cq->context, context, mlx5_cqc.log_cq_size);
        field_copy(cq->context, context, mlx5_cqc.cqe_sz);
        field_copy(cq->context, context, mlx5_cqc.log_page_size);
        field_copy(cq->context, context, mlx5_cqc.page_offset);
    }
    return status;
}

static unsigned modify_cq(Call *call)
{
    Mlx5Cq *cq = mlx5_named(call, &mlx5_of(call->card)->cqs);
    unsigned mode = field_get(call->input, mlx5_modify_cq_in.op_mod);

    if (!cq) {
        return MLX5_BAD_RES_ERR;
    }
    if (mode == RESIZE) {
        return resize(call, cq);
    }
    if (mode != MODIFY ||
        field_get(call->input,
                  mlx5_modify_cq_in.modify_field_select_resize_field_select) !=
            SELECT_OVERRUN) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR, "there is no moderation");
    }
    field_copy(cq->context, call->input + mlx5_create_cq_in_cq_context,
               mlx5_cqc.oi);
    return MLX5_OK;
}

static unsigned query_cq(Call *call)
{
    Mlx5Cq *cq = mlx5_named(call, &mlx5_of(call->card)->cqs);
    uint8_t *context = call->output + mlx5_create_cq_in_cq_context;

    if (!cq) {
        return MLX5_BAD_RES_ERR;
    }
    memcpy(context, cq->context, sizeof(cq->context));
    field_set(context, mlx5_cqc.consumer_counter, cq->notifier.consumed);
    field_set(context, mlx5_cqc.producer_counter, cq->notifier.produced);
    return MLX5_OK;
}

#define CQ_CONTEXT                                    \
    {                                                 \
        mlx5_cqc.fields, mlx5_create_cq_in_cq_context \
    }
const Command mlx5_cq_commands[] = {
    { MLX5_COMMAND(CREATE_CQ), create_cq, NULL, mlx5_create_cq_out.fields,
      CQ_CONTEXT },
    { MLX5_COMMAND(DESTROY_CQ), destroy_cq, mlx5_destroy_cq_in.fields },
    { MLX5_COMMAND(MODIFY_CQ), modify_cq, mlx5_modify_cq_in.fields, NULL,
      CQ_CONTEXT },
    { MLX5_COMMAND(QUERY_CQ), query_cq, mlx5_destroy_cq_in.fields,
      .output_part = CQ_CONTEXT },
    { 0 },
};
