/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/ether/offload.h"

#include "engine/wire/checksum.h"

static void set_transport_checksum(uint8_t *data, const Frame *frame)
{
    bool tcp = frame->protocol == IP_PROTOCOL_TCP;
    Field checksum = tcp ? tcp_header.checksum : udp_header.checksum;
    uint8_t *header = data + frame->transport;
    uint16_t value;

    field_set(header, checksum, 0);
    value = ~frame_transport_sum(frame);
    /* To UDP, zero means that there is none. */
    field_set(header, checksum, value || tcp ? value : 0xffff);
}

void ether_set_checksums(uint8_t *data, size_t size, bool ip, bool transport)
{
    Frame frame;

    if ((!ip && !transport) || !frame_parse_loosely(&frame, data, size)) {
        return;
    }
    if (ip && frame.ip && frame.ethertype == ETHER_IPV4) {
        ipv4_set_checksum(data + frame.ip);
    }
    if (transport && frame.transport) {
        set_transport_checksum(data, &frame);
    }
}

static void add_to_field(uint8_t *header, Field field, uint32_t amount)
{
    field_set(header, field, field_get(header, field) + amount);
}

static void finish_tcp(uint8_t *header, SegmentPlace place)
{
    add_to_field(header, tcp_header.seq, place.offset);
    if (place.index) {
        field_set(header, tcp_header.reduced, 0);
    }
    if (!place.last) {
        field_set(header, tcp_header.flags,
                  field_get(header, tcp_header.flags) & ~(TCP_PSH | TCP_FIN));
    }
}

bool ether_finish_segment(uint8_t *data, size_t size, SegmentPlace place)
{
    Frame frame;
    uint8_t *ip;

    if (!frame_parse_loosely(&frame, data, place.header_size) ||
        !frame.transport) {
        return false;
    }
    ip = data + frame.ip;
    frame.size = frame.end = size;
    if (frame.ethertype == ETHER_IPV4) {
        field_set(ip, ipv4_header.length, size - frame.ip);
        add_to_field(ip, ipv4_header.identification, place.index);
        ipv4_set_checksum(ip);
    } else {
        field_set(ip, ipv6_header.length, size - frame.ip - IPV6_HEADER_SIZE);
    }
    if (frame.protocol == IP_PROTOCOL_TCP) {
        finish_tcp(data + frame.transport, place);
    } else {
        field_set(data + frame.transport, udp_header.length,
                  size - frame.transport);
    }
    set_transport_checksum(data, &frame);
    return true;
}

size_t ether_insert_tag(uint8_t *data, size_t size, uint16_t tag)
{
    uint8_t *place = data + ETHERTYPE_OFFSET;

    memmove(place + VLAN_TAG_SIZE, place, size - ETHERTYPE_OFFSET);
    store_be(place, 2, ETHER_VLAN);
    store_be(place + 2, 2, tag);
    return size + VLAN_TAG_SIZE;
}

size_t ether_strip_tag(uint8_t *data, const Frame *frame)
{
    size_t rest = ETHERTYPE_OFFSET + VLAN_TAG_SIZE;

    memcpy(data, frame->data, ETHERTYPE_OFFSET);
    memcpy(data + ETHERTYPE_OFFSET, frame->data + rest, frame->size - rest);
    return frame->size - VLAN_TAG_SIZE;
}

static bool transport_holds(const Frame *frame)
{
    bool optional =
        frame->protocol == IP_PROTOCOL_UDP && frame->ethertype == ETHER_IPV4;

    return (optional &&
            !field_get(frame->data + frame->transport, udp_header.checksum)) ||
           frame_transport_sum(frame) == 0xffff;
}

Verdict ether_judge(const Frame *frame, bool tag_stripped)
{
    size_t start = ETHERNET_HEADER_SIZE + (tag_stripped ? VLAN_TAG_SIZE : 0);
    bool whole = frame->ip && !frame->misstated;

    return (Verdict){
        .ip_ok = whole && frame_ip_checksum_ok(frame),
        .transport_ok = whole && frame->transport && transport_holds(frame),
        .sum = checksum_add(0, frame->data + start, frame->size - start),
    };
}
