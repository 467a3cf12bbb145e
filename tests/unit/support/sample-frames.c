/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/support/sample-frames.h"

#include <arpa/inet.h>

static IpAddress address_from(const char *text)
{
    IpAddress address = ip_from_v4(0);

    if (inet_pton(AF_INET, text, address.bytes + 12) != 1) {
        inet_pton(AF_INET6, text, address.bytes);
    }
    return address;
}

Path sample_path(const char *source, unsigned source_port,
                 const char *destination, unsigned destination_port)
{
    return (Path){ .source_mac = mac_from_number(0x020000000001),
                   .destination_mac = mac_from_number(0x020000000002),
                   .source = address_from(source),
                   .destination = address_from(destination),
                   .source_port = source_port,
                   .destination_port = destination_port,
                   .hop_limit = 64 };
}

uint8_t sample_byte(size_t offset)
{
    return offset % 251;
}

Sample sample_frame(const Path *path, uint8_t protocol, size_t payload_size)
{
    bool tcp = protocol == IP_PROTOCOL_TCP;
    size_t header_size = tcp ? TCP_HEADER_SIZE : UDP_HEADER_SIZE;
    Sample sample = { 0 };
    uint8_t *header = sample.data + frame_build(sample.data, path, protocol,
                                                header_size + payload_size);

    field_set(header, udp_header.source_port, path->source_port);
    field_set(header, udp_header.destination_port, path->destination_port);
    if (tcp) {
        field_set(header, tcp_header.words, TCP_HEADER_SIZE / 4);
    } else {
        field_set(header, udp_header.length, header_size + payload_size);
    }
    sample.header_size = header + header_size - sample.data;
    sample.size = sample.header_size + payload_size;
    for (size_t i = 0; i < payload_size; i++) {
        sample.data[sample.header_size + i] = sample_byte(i);
    }
    return sample;
}

uint16_t sample_sum(uint32_t sum, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        sum += data[i] << (i % 2 ? 0 : 8);
        sum = (sum & 0xffff) + (sum >> 16);
    }
    return sum;
}

bool sample_is_sound(const Frame *frame)
{
    bool ipv4 = frame->ethertype == ETHER_IPV4;
    size_t skip = ipv4 ? 12 : 0, length = frame->end - frame->transport;
    uint32_t sum = frame->protocol + length;

    sum = sample_sum(sum, frame->path.source.bytes + skip, 16 - skip);
    sum = sample_sum(sum, frame->path.destination.bytes + skip, 16 - skip);
    return frame->transport &&
           sample_sum(sum, frame->data + frame->transport, length) == 0xffff &&
           (!ipv4 || sample_sum(0, frame->data + frame->ip,
                                frame->transport - frame->ip) == 0xffff);
}
