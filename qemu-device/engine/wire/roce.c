/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/wire/roce.h"

#include <isa-l/crc.h>

/* The CRC of an IP packet, with ones for all that a router may change. */
static uint32_t invariant_crc(const uint8_t *ip, size_t ip_header_size,
                              size_t size)
{
    uint8_t masked[LRH_SIZE + IPV6_HEADER_SIZE + UDP_HEADER_SIZE + IB_BTH_SIZE];
    size_t headers = ip_header_size + UDP_HEADER_SIZE + IB_BTH_SIZE;
    uint8_t *header = masked + LRH_SIZE;
    uint32_t crc;

    memset(masked, 0xff, LRH_SIZE);
    memcpy(header, ip, headers);
    if (ip_header_size == IPV4_HEADER_SIZE) {
        field_set(header, ipv4_header.traffic_class, UINT64_MAX);
        field_set(header, ipv4_header.hop_limit, UINT64_MAX);
        field_set(header, ipv4_header.checksum, UINT64_MAX);
    } else {
        ipv6_mask_variants(header);
    }
    header += ip_header_size;
    field_set(header, udp_header.checksum, UINT64_MAX);
    header[UDP_HEADER_SIZE + BTH_VARIANT_BYTE] = 0xff;

    crc = crc32_gzip_refl(0, masked, LRH_SIZE + headers);
    return crc32_gzip_refl(crc, ip + headers, size - headers);
}

void roce_build(IbFrame *frame, const Path *path, const IbPacket *packet)
{
    size_t length = UDP_HEADER_SIZE + ib_packet_size(packet) + ICRC_SIZE;
    uint8_t *udp;

    frame->ip = ETHERNET_HEADER_SIZE + (path->tagged ? VLAN_TAG_SIZE : 0);
    frame->transport = frame_build(frame->data, path, IP_PROTOCOL_UDP, length);
    frame->size = frame->transport + length;

    udp = frame->data + frame->transport;
    memset(udp, 0, UDP_HEADER_SIZE);
    field_set(udp, udp_header.source_port, path->source_port);
    field_set(udp, udp_header.destination_port, ROCE_UDP_PORT);
    field_set(udp, udp_header.length, length);
    frame->payload = ib_packet_build(udp + UDP_HEADER_SIZE, packet);
}

void roce_seal(IbFrame *frame)
{
    size_t end = frame->size - ICRC_SIZE;

    store_le(frame->data + end, ICRC_SIZE,
             invariant_crc(frame->data + frame->ip,
                           frame->transport - frame->ip, end - frame->ip));
}

bool roce_parse(IbPacket *packet, const Frame *frame)
{
    const uint8_t *udp = frame->data + frame->transport;
    size_t length = frame->end - frame->transport;
    size_t plain_header =
        frame->ethertype == ETHER_IPV4 ? IPV4_HEADER_SIZE : IPV6_HEADER_SIZE;

    return frame_is_roce(frame) &&
           frame->transport - frame->ip == plain_header &&
           field_get(udp, udp_header.length) == length &&
           length >= UDP_HEADER_SIZE + ICRC_SIZE &&
           ib_packet_parse(packet, udp + UDP_HEADER_SIZE,
                           length - UDP_HEADER_SIZE - ICRC_SIZE);
}

bool roce_intact(const Frame *frame)
{
    size_t end = frame->end - ICRC_SIZE;

    return frame_ip_checksum_ok(frame) &&
           load_le(frame->data + end, ICRC_SIZE) ==
               invariant_crc(frame->data + frame->ip,
                             frame->transport - frame->ip, end - frame->ip);
}

void roce_copy_grh(uint8_t grh[GRH_SIZE], const Frame *frame)
{
    size_t size = frame->transport - frame->ip;

    memset(grh, 0, GRH_SIZE - size);
    memcpy(grh + GRH_SIZE - size, frame->data + frame->ip, size);
}

unsigned roce_path_mtu(unsigned ethernet_mtu)
{
    unsigned overhead =
        IPV6_HEADER_SIZE + UDP_HEADER_SIZE + IB_MAX_HEADERS + ICRC_SIZE;
    unsigned mtu = IB_MAX_MTU;

    while (mtu > 256 && mtu + overhead > ethernet_mtu) {
        mtu /= 2;
    }
    return mtu;
}
