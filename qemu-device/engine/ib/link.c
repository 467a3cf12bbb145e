/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a QP's packets on the port. */
#include "engine/ib/internal.h"

static Route route_for(const IbQp *qp, const Path *path)
{
    uint64_t destination = mac_number(&path->destination_mac);

    if (mac_is_group(&path->destination_mac)) {
        return ROUTE_BOTH;
    }
    if (destination == mac_number(&path->source_mac) ||
        destination == mac_number(&qp->endpoint->neighbour)) {
        return ROUTE_LOOP;
    }
    return ROUTE_WIRE;
}

bool ib_has_room(IbQp *qp, const Path *path)
{
    return port_has_room(qp->qp.port, route_for(qp, path), &qp->qp.sender);
}

void ib_build(IbQp *qp, const Path *path, IbPacket *packet, RoceFrame *frame)
{
    packet->service = qp->service;
    packet->pkey = qp->attributes.pkey;
    packet->psn &= IB_PSN_MASK;
    if (qp->service == IB_UD) {
        packet->source_qpn = qp->attributes.gsi ? IB_GSI_QPN : qp->qp.number;
    } else {
        packet->qpn = qp->attributes.remote_qpn;
    }
    roce_build(frame, path, packet);
}

void ib_transmit(IbQp *qp, const Path *path, const IbPacket *packet,
                 RoceFrame *frame)
{
    PacketLabel label;

    if (bus_watches(qp->qp.bus, EVENT_PACKET)) {
        ib_label(qp, packet, true, &label);
    }
    roce_seal(frame);
    qp->counters->packets_sent[!!(packet->traits & IB_RESPONSE)]++;
    traffic_count(&qp->endpoint->sent, frame->data, frame->size);
    port_send(qp->qp.port, frame->data, frame->size, route_for(qp, path),
              qp->qp.number, &label);
}

static const Name service_names[] = {
    { "RC", IB_RC }, { "UC", IB_UC }, { "UD", IB_UD }, { "XRC", IB_XRC }, { 0 },
};

enum {
    REPLY_ACK,
    REPLY_RNR,
    REPLY_NAK
};
static const Name reply_names[] = {
    { "ACK", REPLY_ACK },
    { "RNR_NAK", REPLY_RNR },
    { "SEQUENCE_NAK", REPLY_NAK },
    { "INVALID_REQUEST_NAK", REPLY_NAK + 1 },
    { "ACCESS_NAK", REPLY_NAK + 2 },
    { "OPERATION_NAK", REPLY_NAK + 3 },
    { 0 },
};

static unsigned reply_kind(uint8_t syndrome)
{
    switch (syndrome & IB_SYNDROME_KIND) {
    case 0:
        return REPLY_ACK;
    case IB_SYNDROME_RNR:
        return REPLY_RNR;
    default:
        return REPLY_NAK + (syndrome & 0x1f);
    }
}

void ib_label(const IbQp *qp, const IbPacket *packet, bool outgoing,
              PacketLabel *label)
{
    bool response = packet->traits & IB_RESPONSE;

    *label = (PacketLabel){ 0 };
    label_add(label, (EventValue)VALUE_NAMED("protocol", PACKET_ROCE,
                                             packet_protocol_names));
    label_add(label,
              (EventValue)VALUE_NAMED("opcode", ib_operation(packet->traits),
                                      ib_operation_names));
    label_add(label, (EventValue)VALUE_NAMED("service", packet->service,
                                             service_names));
    label_add(label,
              (EventValue)VALUE("qpn", qp ? qp->qp.number : packet->qpn));
    if (qp) {
        int64_t first = outgoing != response ? qp->requester.first_psn :
                                               qp->responder.first_psn;

        label_add(label, (EventValue)VALUE("psn", (packet->psn - first) &
                                                      IB_PSN_MASK));
    }
    label_add(label, (EventValue)VALUE("wire_psn", packet->psn));
    if (packet->traits & IB_ACK) {
        unsigned kind = reply_kind(packet->syndrome);

        label->error = kind != REPLY_ACK;
        label_add(label,
                  (EventValue)VALUE_NAMED("syndrome", kind, reply_names));
    }
}

void ib_describe(Vocabulary *vocabulary)
{
    vocabulary_add_key(vocabulary, EVENT_PACKET, "opcode", ib_operation_names);
    vocabulary_add_key(vocabulary, EVENT_PACKET, "qpn", NULL);
    vocabulary_add_key(vocabulary, EVENT_PACKET, "psn", NULL);
    vocabulary_add_value(vocabulary, EVENT_PACKET, "service", service_names);
    vocabulary_add_value(vocabulary, EVENT_PACKET, "wire_psn", NULL);
    vocabulary_add_value(vocabulary, EVENT_PACKET, "syndrome", reply_names);
}
