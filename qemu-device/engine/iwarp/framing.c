/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the FPDUs in a TCP stream. Only one that spans segments is copied. */
#include "engine/iwarp/internal.h"

static void take_fpdu(IwarpQp *qp, const uint8_t *data)
{
    TerminateCause cause;
    Fpdu fpdu;

    if (qp->attributes.crc && !fpdu_intact(data)) {
        iwarp_fail(qp, CAUSE_CRC, NULL);
        return;
    }
    if (!fpdu_parse(&fpdu, data, fpdu_size_at(data))) {
        iwarp_fail(qp, CAUSE_DDP_CATASTROPHE, NULL);
        return;
    }
    qp->attributes.held = false;
    cause = fpdu_check(&fpdu, data);
    if (cause == CAUSE_NONE) {
        cause = iwarp_execute(qp, &fpdu);
    }
    if (cause != CAUSE_NONE) {
        iwarp_fail(qp, cause, data);
    } else if (qp->tcp && !qp->rx.stalled) {
        qp->rx.fpdus++;
    }
}

static size_t missing(const GByteArray *partial)
{
    return (partial->len < FPDU_LENGTH_SIZE ? FPDU_LENGTH_SIZE :
                                              fpdu_size_at(partial->data)) -
           partial->len;
}

/* Gives how many bytes it took. */
static size_t collect(IwarpQp *qp, const uint8_t *data, size_t size)
{
    g_autoptr(GByteArray) partial =
        qp->rx.partial ? g_steal_pointer(&qp->rx.partial) : g_byte_array_new();
    size_t part = MIN(size, missing(partial));

    g_byte_array_append(partial, data, part);
    if (!missing(partial)) {
        take_fpdu(qp, partial->data);
        if (!qp->rx.stalled) {
            return part;
        }
        /* TCP keeps the last bytes, and offers them again. */
        g_byte_array_set_size(partial, partial->len - part);
        part = 0;
    }
    qp->rx.partial = g_steal_pointer(&partial);
    return part;
}

size_t iwarp_receive(void *opaque, const uint8_t *data, size_t size)
{
    IwarpQp *qp = opaque;
    size_t done = 0;

    qp->rx.stalled = false;
    while (done < size && qp->tcp && !qp->rx.stalled) {
        const uint8_t *next = data + done;
        size_t left = size - done;

        if (qp->rx.partial || left < FPDU_LENGTH_SIZE ||
            left < fpdu_size_at(next)) {
            done += collect(qp, next, left);
        } else {
            size_t whole = fpdu_size_at(next);

            take_fpdu(qp, next);
            done += qp->rx.stalled ? 0 : whole;
        }
    }
    return qp->tcp ? done : size;
}

/* Out of order there is no telling for certain, so it goes by looks. */
static bool starts_with_fpdu(const IwarpQp *qp, const TcpSegment *segment,
                             bool in_order, Fpdu *fpdu)
{
    return !(in_order && qp->rx.partial) &&
           fpdu_parse(fpdu, segment->payload, segment->size) &&
           fpdu_check(fpdu, segment->payload) == CAUSE_NONE &&
           (in_order || fpdu_size_at(segment->payload) == segment->size);
}

bool iwarp_label(void *opaque, const TcpSegment *segment, bool outgoing,
                 int64_t psn, PacketLabel *label)
{
    const IwarpQp *qp = opaque;
    bool in_order = !outgoing && segment->seq == (uint32_t)qp->tcp->in.taken;
    Fpdu fpdu;

    label_add(label, (EventValue)VALUE("qpn", qp->qp.number));
    if (outgoing ? psn == TCP_NO_PSN ||
                       !fpdu_parse(&fpdu, segment->payload, segment->size) :
                   !starts_with_fpdu(qp, segment, in_order, &fpdu)) {
        return false;
    }
    label_add(label, (EventValue)VALUE_NAMED("opcode", fpdu.opcode,
                                             rdmap_opcode_names));
    if (outgoing || in_order) {
        label_add(label,
                  (EventValue)VALUE("psn", outgoing ? psn : qp->rx.fpdus));
    }
    if (fpdu.opcode == RDMAP_TERMINATE &&
        segment->size >= FPDU_UNTAGGED_HEADER + TERMINATE_SIZE) {
        unsigned cause = field_get(fpdu.payload, terminate_control.cause);

        label->error = true;
        label_add(label, (EventValue)VALUE_NAMED("cause", cause,
                                                 terminate_cause_names));
    }
    return true;
}

void iwarp_describe(Vocabulary *vocabulary)
{
    vocabulary_add_key(vocabulary, EVENT_PACKET, "opcode", rdmap_opcode_names);
    vocabulary_add_key(vocabulary, EVENT_PACKET, "qpn", NULL);
    vocabulary_add_key(vocabulary, EVENT_PACKET, "psn", NULL);
    vocabulary_add_value(vocabulary, EVENT_PACKET, "cause",
                         terminate_cause_names);
    tcp_describe(vocabulary);
}
