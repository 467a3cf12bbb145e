/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a QP's packets on the port. */
#include "engine/ib/internal.h"

static Route route_for(const IbQp *qp, const Path *path)
{
    uint64_t destination = mac_number(&path->destination_mac);

    if (qp->endpoint->link) {
        return ib_link_route(qp->endpoint->link, path);
    }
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

void ib_build(IbQp *qp, const Path *path, IbPacket *packet, IbFrame *frame)
{
    const IbLink *link = qp->endpoint->link;
    Path own;

    if (link) {
        own = *path;
        own.source_lid = sma_lid(&link->sma, path->source_lid);
        own.vl = sma_vl(&link->sma, path->sl);
        path = &own;
    }
    packet->service = qp->service;
    packet->pkey = ib_pkey(qp);
    packet->armed = qp->attributes.migration != IB_MIGRATED;
    packet->psn &= IB_PSN_MASK;
    if (qp->service == IB_UD) {
        packet->source_qpn = qp->attributes.gsi ? IB_GSI_QPN : qp->qp.number;
    } else {
        packet->qpn = qp->attributes.remote_qpn;
    }
    ib_frame_build(frame, path, packet);
}

void ib_transmit(IbQp *qp, const Path *path, const IbPacket *packet,
                 IbFrame *frame)
{
    IbLink *link = qp->endpoint->link;
    Route route = route_for(qp, path);
    PacketLabel label;

    if (link && qp != qp->endpoint->smi &&
        field_get(frame->data, lrh.vl) == VL_MANAGEMENT) {
        /* That is how a manager closes a service level. */
        link->pma.counters[PMA_SEND_DISCARDS]++;
        return;
    }
    if (link && !(route = ib_link_send(link, path, frame->size))) {
        return;
    }
    if (bus_watches(qp->qp.bus, EVENT_PACKET)) {
        ib_label(qp, packet, path, true, &label);
    }
    ib_frame_seal(frame);
    qp->counters->packets_sent[!!(packet->traits & IB_RESPONSE)]++;
    traffic_count(&qp->endpoint->sent, frame->data, frame->size);
    port_send(qp->qp.port, frame->data, frame->size, route, qp->qp.number,
              &label);
}

bool ib_transmit_prebuilt(IbQp *qp, WorkRequest *request)
{
    const IbLink *link = qp->endpoint->link;
    IbPacket packet;
    IbFrame frame;
    Frame parsed;

    if (request->length > sizeof(frame.data) - VCRC_SIZE) {
        request->status = STATUS_LOCAL_LENGTH;
    }
    if (!work_gather(&qp->qp, request, 0, frame.data, request->length)) {
        return true;
    }
    if (!port_parse(qp->qp.port, &parsed, frame.data,
                    request->length + (link ? VCRC_SIZE : 0)) ||
        !ib_frame_parse(&packet, &parsed)) {
        request->status = STATUS_MALFORMED;
        return true;
    }
    if (!ib_has_room(qp, &parsed.path)) {
        return false;
    }
    if (link && parsed.path.source_lid != LID_PERMISSIVE) {
        field_set(frame.data, lrh.source,
                  sma_lid(&link->sma, parsed.path.source_lid));
    }
    ib_frame_adopt(&frame, &parsed);
    ib_transmit(qp, &parsed.path, &packet, &frame);
    return true;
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

void ib_label(const IbQp *qp, const IbPacket *packet, const Path *path,
              bool outgoing, PacketLabel *label)
{
    bool response = packet->traits & IB_RESPONSE;
    bool native = path->framing == FRAMING_INFINIBAND;

    *label = (PacketLabel){ 0 };
    label_add(label, (EventValue)VALUE_NAMED(
                         "protocol", native ? PACKET_INFINIBAND : PACKET_ROCE,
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
    if (native) {
        label_add(label, (EventValue)VALUE("sl", path->sl));
        label_add(label, (EventValue)VALUE("dlid", path->destination_lid));
    }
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

void ib_describe_link(Vocabulary *vocabulary)
{
    vocabulary_add_key(vocabulary, EVENT_PACKET, "sl", NULL);
    vocabulary_add_key(vocabulary, EVENT_PACKET, "dlid", NULL);
}
