/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models/mlx5/parts.h"

#define INLINE_HEADER 4
#define SMALL_FENCE 1

/* Receives have no doorbell, so a queue in error has to look for more. */
#define FIRST_LOOK (500 * TIME_US)
#define LONGEST_LOOK (100 * TIME_MS)

static void look_for_receives(void *qp)
{
    qp_wake(qp);
}

void mlx5_queue_init(Mlx5Queue *queue, Mlx5 *mlx5, Mlx5QueueKind kind)
{
    queue->mlx5 = mlx5;
    queue->kind = kind;
    alarm_init(&queue->late_receives, mlx5->card.bus.clock, look_for_receives,
               queue);
}

void mlx5_queue_destroy(Mlx5Queue *queue)
{
    alarm_cancel(&queue->late_receives);
}

void mlx5_queue_rewind(Mlx5Queue *queue)
{
    alarm_cancel(&queue->late_receives);
    queue->late_interval = 0;
    queue->sq.producer = queue->sq.consumer = 0;
    queue->rq.producer = queue->rq.consumer = 0;
}

void mlx5_read_counter(Bus *bus, uint64_t record, Field counter,
                       uint16_t consumer, uint32_t depth, uint16_t *producer)
{
    uint8_t value[2];

    if (!bus_read(bus, DMA_DOORBELL_RECORD, record + counter.offset, value,
                  sizeof(value))) {
        return;
    }
    if ((uint16_t)(load_be(value, sizeof(value)) - consumer) > depth) {
        guest_error(bus, "a doorbell record overfills its queue");
    } else {
        *producer = load_be(value, sizeof(value));
    }
}

static void read_producer(Mlx5Queue *queue, Mlx5Ring *half, Field counter)
{
    mlx5_read_counter(queue->qp.bus, queue->record, counter, half->consumer,
                      ring_depth(&half->ring), &half->producer);
}

void mlx5_send_doorbell(Mlx5 *mlx5, uint32_t uar, const uint8_t *doorbell)
{
    uint32_t number = field_get(doorbell, mlx5_control.qpn);
    Mlx5Queue *queue =
        objects_find(number < MLX5_FIRST_SQN ? &mlx5->qps : &mlx5->sqs, number);

    if (!queue || queue->uar != uar || !queue->sq.ring.pages.count) {
        guest_error(&mlx5->card.bus, "UAR 0x%x has no send queue 0x%x", uar,
                    number);
        return;
    }
    read_producer(queue, &queue->sq, mlx5_record.send_counter);
    qp_doorbell(&queue->qp);
}

static unsigned blocks_for(size_t size)
{
    return (size + MLX5_BLOCK_SIZE - 1) / MLX5_BLOCK_SIZE;
}

/* Gives 0 for a request that is out of place, or cannot be read. */
static size_t read_wqe(Bus *bus, const Mlx5Ring *sq, uint8_t *wqe)
{
    size_t size;

    if (!ring_read(bus, DMA_WQE, &sq->ring, sq->consumer, wqe,
                   MLX5_BLOCK_SIZE)) {
        return 0;
    }
    size = field_get(wqe, mlx5_control.segments) * MLX5_SEGMENT_SIZE;
    if (field_get(wqe, mlx5_control.index) != sq->consumer ||
        blocks_for(size) > (uint16_t)(sq->producer - sq->consumer)) {
        return 0;
    }
    if (size > MLX5_BLOCK_SIZE &&
        !ring_read(bus, DMA_WQE, &sq->ring, sq->consumer + 1,
                   wqe + MLX5_BLOCK_SIZE, size - MLX5_BLOCK_SIZE)) {
        return 0;
    }
    return size;
}

size_t mlx5_read_send(Mlx5Queue *queue, WorkRequest *request,
                      uint8_t wqe[MLX5_MAX_WQE_SIZE])
{
    Mlx5Ring *sq = &queue->sq;
    size_t size;

    if (sq->consumer == sq->producer) {
        return 0;
    }
    size = read_wqe(queue->qp.bus, sq, wqe);
    request->index = sq->consumer;
    if (!size) {
        guest_error(queue->qp.bus, "malformed request %u in send queue 0x%x",
                    request->index, queue->qp.number);
        request->status = STATUS_MALFORMED;
        size = MLX5_SEGMENT_SIZE;
        memset(wqe, 0, size);
    }
    sq->consumer += blocks_for(size);
    request->vendor_opcode = field_get(wqe, mlx5_control.opcode);
    request->signaled = field_get(wqe, mlx5_control.signaled);
    request->solicited = field_get(wqe, mlx5_control.solicited);
    /* The small fence orders key changes, which run in order anyway. */
    request->fenced = field_get(wqe, mlx5_control.fence) > SMALL_FENCE;
    request->immediate = field_get(wqe, mlx5_control.immediate);
    return size;
}

static void add_segment(WorkRequest *request, const uint8_t *segment)
{
    work_add_segment(request, field_get(segment, mlx5_data.key),
                     field_get(segment, mlx5_data.address),
                     field_get(segment, mlx5_data.length));
}

void mlx5_decode_data(WorkRequest *request, const uint8_t *wqe, size_t start,
                      size_t size)
{
    while (start < size) {
        size_t length = field_get(wqe + start, mlx5_data.length);

        if (!field_get(wqe + start, mlx5_data.is_inline)) {
            add_segment(request, wqe + start);
            start += MLX5_SEGMENT_SIZE;
            continue;
        }
        if (start + INLINE_HEADER + length > size) {
            request->status = STATUS_MALFORMED;
            return;
        }
        work_add_inline(request, wqe + start + INLINE_HEADER, length);
        start += (INLINE_HEADER + length + MLX5_SEGMENT_SIZE - 1) /
                 MLX5_SEGMENT_SIZE * MLX5_SEGMENT_SIZE;
    }
}

static size_t take_own_receive(Mlx5Queue *queue, WorkRequest *request,
                               uint8_t *wqe)
{
    Mlx5Ring *rq = &queue->rq;
    size_t size = (size_t)1 << rq->ring.entry_shift;

    if (!rq->ring.pages.count) {
        return 0;
    }
    if (rq->consumer == rq->producer) {
        read_producer(queue, rq, mlx5_record.receive_counter);
    }
    if (rq->consumer == rq->producer) {
        if (queue->qp.state == QP_ERROR) {
            queue->late_interval =
                CLAMP(2 * queue->late_interval, FIRST_LOOK, LONGEST_LOOK);
            alarm_set(&queue->late_receives, queue->late_interval);
        }
        return 0;
    }
    queue->late_interval = 0;
    request->index = rq->consumer++;
    if (!ring_read(queue->qp.bus, DMA_WQE, &rq->ring, request->index, wqe,
                   size)) {
        request->status = STATUS_MALFORMED;
    }
    return size;
}

static Mlx5Srq *srq_of(const Mlx5Queue *queue, const WorkRequest *request)
{
    return mlx5_qp_is_xrc(queue) ?
               objects_find(&queue->mlx5->xrc_srqs, request->srqn) :
               objects_find(&queue->mlx5->rmps, queue->rmpn);
}

bool mlx5_fetch_receive(Qp *qp, WorkRequest *request)
{
    Mlx5Queue *queue = (Mlx5Queue *)qp;
    Mlx5Srq *srq = qp->shares_receives ? srq_of(queue, request) : NULL;
    uint8_t wqe[MLX5_MAX_RECEIVE_SIZE];
    size_t size = srq ? mlx5_srq_take(srq, request, wqe) :
                        take_own_receive(queue, request, wqe);

    request->vendor_opcode = MLX5_OP_RECEIVE;
    for (size_t at = srq ? MLX5_SEGMENT_SIZE : 0;
         at < size && !request->status &&
         field_get(wqe + at, mlx5_data.key) != MLX5_END_OF_LIST_KEY;
         at += MLX5_SEGMENT_SIZE) {
        add_segment(request, wqe + at);
    }
    return size;
}

static void describe_failure(const WorkRequest *request, Entry *entry)
{
    static const Mlx5Syndrome syndromes[STATUS_COUNT] = {
        [STATUS_FLUSHED] = MLX5_SYNDROME_WR_FLUSH_ERR,
        [STATUS_MALFORMED] = MLX5_SYNDROME_LOCAL_QP_OP_ERR,
        [STATUS_LOCAL_LENGTH] = MLX5_SYNDROME_LOCAL_LENGTH_ERR,
        [STATUS_LOCAL_PROTECTION] = MLX5_SYNDROME_LOCAL_PROT_ERR,
        [STATUS_LOCAL_ACCESS] = MLX5_SYNDROME_LOCAL_ACCESS_ERR,
        [STATUS_BIND] = MLX5_SYNDROME_MW_BIND_ERR,
        [STATUS_BAD_RESPONSE] = MLX5_SYNDROME_BAD_RESP_ERR,
        [STATUS_REMOTE_INVALID] = MLX5_SYNDROME_REMOTE_INVAL_REQ_ERR,
        [STATUS_REMOTE_ACCESS] = MLX5_SYNDROME_REMOTE_ACCESS_ERR,
        [STATUS_REMOTE_OPERATION] = MLX5_SYNDROME_REMOTE_OP_ERR,
        [STATUS_RETRY_EXCEEDED] = MLX5_SYNDROME_TRANSPORT_RETRY_EXC_ERR,
        [STATUS_RNR_RETRY_EXCEEDED] = MLX5_SYNDROME_RNR_RETRY_EXC_ERR,
        [STATUS_INJECTED] = MLX5_SYNDROME_LOCAL_QP_OP_ERR,
    };

    *entry =
        (Entry){ .type = request->opcode == WORK_RECEIVE ? MLX5_CQE_RESP_ERR :
                                                           MLX5_CQE_REQ_ERR,
                 .fields = mlx5_error_cqe.fields };
    entry_set_status(entry, request->status);
    field_set(entry->data, mlx5_error_cqe.syndrome,
              request->has_injected_status ? request->injected_status :
                                             syndromes[request->status]);
    field_set(entry->data, mlx5_error_cqe.vendor_syndrome,
              request->injected_syndrome);
}

void mlx5_complete(Mlx5Queue *queue, const WorkRequest *request, Entry *entry)
{
    bool receive = request->opcode == WORK_RECEIVE;
    uint32_t cqn = receive ? queue->rq.cqn : queue->sq.cqn;
    uint32_t user_index = queue->user_index;
    Mlx5CounterSet *set = queue->counter_set;

    if (receive && mlx5_qp_is_xrc(queue)) {
        const Mlx5Srq *srq = srq_of(queue, request);

        if (!srq) {
            return;
        }
        cqn = srq->cqn;
        user_index = srq->user_index;
    }
    if (request->status) {
        describe_failure(request, entry);
        if (set) {
            (receive ? set->failed_receives :
                       set->failed_sends)[request->status]++;
        }
    } else {
        field_set(entry->data, mlx5_cqe.timestamp, mlx5_ticks(queue->mlx5));
        field_set(entry->data, mlx5_cqe.solicited, entry->solicited);
    }
    entry->queue = cqn;
    entry->qpn = queue->qp.number;
    field_set(entry->data, mlx5_cqe.opcode, entry->type);
    field_set(entry->data, mlx5_cqe.wqe_counter, request->index);
    field_set(entry->data, mlx5_cqe.wqe_opcode, request->vendor_opcode);
    /* A frame's completion has the tag of its flow there. */
    if (queue->kind != MLX5_KIND_RQ || request->status) {
        field_set(entry->data, mlx5_cqe.qpn, entry->qpn);
    }
    field_set(entry->data, mlx5_cqe.user_index, user_index);
    post_completion(&queue->mlx5->card, entry);
    if (!mlx5_cq_works(queue->mlx5, cqn)) {
        qp_fail_soon(&queue->qp);
    }
}

void mlx5_complete_send(Qp *qp, const WorkRequest *request)
{
    Entry entry = { .type = MLX5_CQE_REQ, .fields = mlx5_cqe.fields };

    field_set(entry.data, mlx5_cqe.byte_cnt, request->length);
    mlx5_complete((Mlx5Queue *)qp, request, &entry);
}

void mlx5_report(Qp *qp, QpEvent event)
{
    static const Mlx5Event types[] = {
        [QP_EVENT_ESTABLISHED] = MLX5_EVENT_COMM_EST,
        [QP_EVENT_DRAINED] = MLX5_EVENT_SQ_DRAINED,
        [QP_EVENT_FATAL] = MLX5_EVENT_WQ_CATAS_ERROR,
        [QP_EVENT_INVALID_REQUEST] = MLX5_EVENT_WQ_INVAL_REQ_ERROR,
        [QP_EVENT_ACCESS_VIOLATION] = MLX5_EVENT_WQ_ACCESS_ERROR,
        [QP_EVENT_LAST_RECEIVE] = MLX5_EVENT_SRQ_LAST_WQE,
    };
    Mlx5Queue *queue = (Mlx5Queue *)qp;

    mlx5_report_queue(queue->mlx5, types[event], queue->kind, qp->number);
}
