/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of QPs, and the way from an arriving frame to one of them. */
#include "engine/ib/internal.h"

/* A turn's worth, after which other QPs have theirs. */
#define PACKETS_PER_TURN 16

#define PKEY_FULL_MEMBER 0x8000

static bool work(Qp *base)
{
    IbQp *qp = (IbQp *)base;

    for (unsigned i = 0; i < PACKETS_PER_TURN; i++) {
        bool replied = ib_replies_send(qp);

        if (!ib_requester_send(qp) && !replied) {
            return false;
        }
    }
    return true;
}

static void state_changed(Qp *base, QpState old)
{
    IbQp *qp = (IbQp *)base;
    IbRequester *requester = &qp->requester;

    if (base->state == QP_RESET || base->state >= QP_SQE) {
        alarm_cancel(&requester->timer);
        requester->cursor = NULL;
        requester->unacked_psn = requester->cursor_psn = requester->unsent_psn;
    }
    if (base->state == QP_RESET || base->state == QP_ERROR) {
        ib_replies_clear(qp);
    }
    if (base->state == QP_RESET) {
        qp->responder = (IbResponder){ 0 };
        ib_completer_init(qp);
    }
}

static const Transport ib_transport = { work, state_changed };

static IbQp *find_qp(const IbEndpoint *endpoint, uint32_t number)
{
    return g_hash_table_lookup(endpoint->qps, GUINT_TO_POINTER(number));
}

void ib_qp_init(IbQp *qp, IbEndpoint *endpoint, const QpOps *ops,
                IbService service, uint32_t number)
{
    *qp = (IbQp){
        .endpoint = endpoint,
        .service = service,
        .attributes = { .pkey = IB_DEFAULT_PKEY, .mtu = IB_MAX_MTU },
        .counters = &endpoint->counters,
    };
    qp_init(&qp->qp, endpoint->port, ops, &ib_transport, number);
    ib_completer_init(qp);
    g_hash_table_insert(endpoint->qps, GUINT_TO_POINTER(number), qp);
}

void ib_qp_destroy(IbQp *qp)
{
    qp_destroy(&qp->qp);
    ib_groups_leave_all(qp);
    g_hash_table_remove(qp->endpoint->qps, GUINT_TO_POINTER(qp->qp.number));
    if (qp->endpoint->gsi == qp) {
        qp->endpoint->gsi = NULL;
    }
}

void ib_qp_make_gsi(IbQp *qp)
{
    qp->attributes.gsi = true;
    qp->endpoint->gsi = qp;
}

void ib_qp_set_send_psn(IbQp *qp, uint32_t psn)
{
    IbRequester *requester = &qp->requester;

    if (qp->qp.state < QP_RTS) {
        requester->first_psn = requester->unacked_psn = requester->cursor_psn =
            requester->unsent_psn = psn & IB_PSN_MASK;
    }
}

void ib_qp_set_receive_psn(IbQp *qp, uint32_t psn)
{
    if (qp->qp.state < QP_RTR) {
        qp->responder.first_psn = qp->responder.expected_psn =
            psn & IB_PSN_MASK;
    }
}

uint32_t ib_qp_send_psn(const IbQp *qp)
{
    return qp->requester.unsent_psn & IB_PSN_MASK;
}

uint32_t ib_qp_receive_psn(const IbQp *qp)
{
    return qp->responder.expected_psn & IB_PSN_MASK;
}

static IbQp *addressed_qp(const IbEndpoint *endpoint, const IbPacket *packet)
{
    IbQp *qp;

    if (packet->qpn == IB_GSI_QPN && endpoint->gsi) {
        return endpoint->gsi;
    }
    qp = find_qp(endpoint, packet->qpn);
    return qp && !qp->attributes.gsi ? qp : NULL;
}

static bool pkeys_match(uint16_t a, uint16_t b)
{
    return (a | b) & PKEY_FULL_MEMBER && a & ~PKEY_FULL_MEMBER &&
           !((a ^ b) & ~PKEY_FULL_MEMBER);
}

static bool accepts(const IbQp *qp, const IbPacket *packet, const Path *path)
{
    const IbAttributes *attributes = &qp->attributes;

    if (qp->qp.state < QP_RTR || qp->qp.state == QP_ERROR ||
        packet->service != qp->service ||
        !pkeys_match(packet->pkey, attributes->pkey)) {
        return false;
    }
    if (qp->service == IB_UD) {
        return packet->qkey ==
               (attributes->gsi ? IB_GSI_QKEY : attributes->qkey);
    }
    return ip_equal(&path->source, &attributes->path.destination) &&
           ip_equal(&path->destination, &attributes->path.source);
}

static void deliver(IbEndpoint *endpoint, IbQp *qp, const IbPacket *packet,
                    const Frame *frame)
{
    if (!qp || !accepts(qp, packet, &frame->path)) {
        (qp ? qp->counters : &endpoint->counters)->packets_refused++;
        endpoint->unclaimed++;
        return;
    }
    qp->counters->packets_received[!!(packet->traits & IB_RESPONSE)]++;
    if (qp->service == IB_UD) {
        ib_datagram_receive(qp, packet, frame);
    } else if (packet->traits & IB_RESPONSE) {
        ib_completer_receive(qp, packet);
    } else {
        ib_responder_receive(qp, packet);
    }
}

static void deliver_to_group(IbEndpoint *endpoint, const IbPacket *packet,
                             const Frame *frame, Origin origin)
{
    const GArray *members =
        g_hash_table_lookup(endpoint->groups, &frame->path.destination);

    for (unsigned i = 0; members && i < members->len; i++) {
        IbQp *qp = find_qp(endpoint, g_array_index(members, uint32_t, i));

        if (!origin.looped || origin.sender != qp->qp.number ||
            !qp->attributes.blocks_own_multicast) {
            deliver(endpoint, qp, packet, frame);
        }
    }
}

void ib_endpoint_receive(IbEndpoint *endpoint, const Frame *frame,
                         Origin origin)
{
    IbPacket packet;

    if (endpoint->port->bus->halted) {
        return;
    }
    traffic_count(&endpoint->received, frame->data, frame->size);
    if (!roce_parse(&packet, frame) || !roce_intact(frame)) {
        endpoint->damaged++;
    } else if (packet.qpn == IB_MULTICAST_QPN && packet.service == IB_UD) {
        deliver_to_group(endpoint, &packet, frame, origin);
    } else {
        deliver(endpoint, addressed_qp(endpoint, &packet), &packet, frame);
    }
}

void ib_endpoint_label(IbEndpoint *endpoint, const Frame *frame,
                       PacketLabel *label)
{
    IbPacket packet;

    if (roce_parse(&packet, frame)) {
        ib_label(addressed_qp(endpoint, &packet), &packet, false, label);
    }
}

void ib_endpoint_init(IbEndpoint *endpoint, Port *port, uint8_t min_timeout)
{
    *endpoint = (IbEndpoint){ .port = port,
                              .qps = g_hash_table_new(NULL, NULL),
                              .groups = ib_groups_new(),
                              .min_timeout = min_timeout };
}

void ib_endpoint_destroy(IbEndpoint *endpoint)
{
    g_hash_table_destroy(endpoint->qps);
    g_hash_table_destroy(endpoint->groups);
}
