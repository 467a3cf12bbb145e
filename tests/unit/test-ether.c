/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checksums, segments, tags and hashes, on single frames. */
#include "engine/ether/rss.h"
#include "engine/port/traffic.h"
#include "tests/unit/support/sample-frames.h"
#include "tests/unit/support/suite.h"

/* The bits of a kind choose IPv6, UDP and a VLAN tag. */
#define KINDS 8

static Sample sample_of_kind(int kind, size_t payload_size)
{
    Path path = kind & 1 ? sample_path("fd77::1", 1000, "fd77::2", 2000) :
                           sample_path("10.0.0.1", 1000, "10.0.0.2", 2000);

    path.tagged = kind & 4;
    path.vlan_tag = 0xa123;
    return sample_frame(&path, kind & 2 ? IP_PROTOCOL_UDP : IP_PROTOCOL_TCP,
                        payload_size);
}

static Frame parsed(const Sample *sample)
{
    Frame frame;

    ck_assert(frame_parse_loosely(&frame, sample->data, sample->size));
    return frame;
}

static Verdict judged(const Sample *sample)
{
    Frame frame = parsed(sample);

    return ether_judge(&frame, false);
}

TEST_EACH(checksums_hold_whatever_was_there_and_ignore_padding, KINDS)
{
    for (size_t payload = 0; payload < 70; payload++) {
        Sample sample = sample_of_kind(_i, payload);
        Frame frame = parsed(&sample);

        field_set(sample.data + frame.transport,
                  _i & 2 ? udp_header.checksum : tcp_header.checksum, 0x1234);
        if (!(_i & 1)) {
            field_set(sample.data + frame.ip, ipv4_header.checksum, 0x5678);
        }
        memset(sample.data + sample.size, 0xee, 5);
        sample.size += 5;
        ether_set_checksums(sample.data, sample.size, true, true);
        ck_assert(sample_is_sound(&frame));
        ck_assert(judged(&sample).ip_ok && judged(&sample).transport_ok);
        ck_assert_uint_eq(judged(&sample).sum,
                          sample_sum(0, sample.data + 14, sample.size - 14));

        sample.data[frame.transport] ^= 1;
        ck_assert(judged(&sample).ip_ok && !judged(&sample).transport_ok);
    }
}

TEST(only_the_checksums_that_are_asked_for_are_set)
{
    Sample sample = sample_of_kind(0, 10);

    field_set(sample.data + 14, ipv4_header.checksum, 0);
    ether_set_checksums(sample.data, sample.size, false, false);
    ck_assert(!judged(&sample).ip_ok && !judged(&sample).transport_ok);
    ether_set_checksums(sample.data, sample.size, true, false);
    ck_assert(judged(&sample).ip_ok && !judged(&sample).transport_ok);
}

TEST(udp_may_lack_its_checksum_only_over_ipv4_and_never_gets_zero)
{
    Sample ipv4 = sample_of_kind(2, 2), ipv6 = sample_of_kind(3, 2);
    uint8_t *udp = ipv4.data + ipv4.header_size - UDP_HEADER_SIZE;

    ck_assert(judged(&ipv4).transport_ok);
    ck_assert(!judged(&ipv6).transport_ok);

    store_be(udp + UDP_HEADER_SIZE, 2, 0);
    ether_set_checksums(ipv4.data, ipv4.size, true, true);
    store_be(udp + UDP_HEADER_SIZE, 2, field_get(udp, udp_header.checksum));
    ether_set_checksums(ipv4.data, ipv4.size, true, true);
    ck_assert_uint_eq(field_get(udp, udp_header.checksum), 0xffff);
}

TEST(checksums_are_found_behind_two_tags)
{
    Sample sample = sample_of_kind(4, 30);
    Frame frame;

    sample.size = ether_insert_tag(sample.data, sample.size, 7);
    store_be(sample.data + ETHERTYPE_OFFSET, 2, ETHER_SERVICE_VLAN);
    ether_set_checksums(sample.data, sample.size, true, true);
    frame = parsed(&sample);
    ck_assert(sample_is_sound(&frame));
    ck_assert_uint_eq(frame.path.vlan_tag, 7);
    ck_assert(!ether_has_customer_tag(&frame));
}

TEST(a_routed_packet_is_summed_with_its_last_address)
{
    Sample sample = sample_of_kind(3, 9);
    uint8_t *ip = sample.data + ETHERNET_HEADER_SIZE;
    uint8_t *route = ip + IPV6_HEADER_SIZE;
    Frame frame;

    memmove(route + 24, route, UDP_HEADER_SIZE + 9);
    memset(route, 0x11, 24);
    store_be(route, 4, IP_PROTOCOL_UDP << 24 | 0x020401);
    field_set(ip, ipv6_header.protocol, 43);
    field_set(ip, ipv6_header.length, 24 + UDP_HEADER_SIZE + 9);
    sample.size += 24;
    ether_set_checksums(sample.data, sample.size, true, true);
    frame = parsed(&sample);
    memcpy(&frame.path.destination, route + 8, sizeof(IpAddress));
    ck_assert(sample_is_sound(&frame));
}

TEST_EACH(a_misstated_length_is_parsed_but_not_vouched_for, KINDS)
{
    Sample sample = sample_of_kind(_i, 30);
    Frame strict;

    ether_set_checksums(sample.data, sample.size, true, true);
    sample.size--;
    ck_assert_uint_eq(parsed(&sample).path.destination_port, 2000);
    ck_assert(!judged(&sample).ip_ok && !judged(&sample).transport_ok);
    ck_assert(frame_parse(&strict, sample.data, sample.size) && !strict.ip);
}

TEST_EACH(segments_have_their_own_lengths_numbers_and_flags, KINDS)
{
    enum {
        FIN = 1,
        PSH = 8,
        ACK = 16,
        CWR = 128
    };
    static const unsigned flags[] = { ACK | CWR, ACK, ACK | PSH | FIN };

    for (unsigned i = 0; i < 3; i++) {
        Sample sample = sample_of_kind(_i, 1000);
        Frame frame = parsed(&sample);
        uint8_t *header = sample.data + frame.transport;
        size_t piece = i < 2 ? 100 : 33;

        if (!(_i & 2)) {
            field_set(header, tcp_header.seq, 0xffffff80);
            field_set(header, tcp_header.all_flags, FIN | PSH | ACK | CWR);
        }
        sample.size = sample.header_size + piece;
        ck_assert(ether_finish_segment(
            sample.data, sample.size,
            (SegmentPlace){ sample.header_size, i, 100 * i, i == 2 }));
        ck_assert(frame_parse(&frame, sample.data, sample.size));
        ck_assert_uint_eq(frame.end, sample.size);
        ck_assert(sample_is_sound(&frame));
        ck_assert(_i & 1 || field_get(sample.data + frame.ip,
                                      ipv4_header.identification) == i);
        if (_i & 2) {
            ck_assert_uint_eq(field_get(header, udp_header.length), 8 + piece);
        } else {
            ck_assert_uint_eq(field_get(header, tcp_header.all_flags),
                              flags[i]);
            ck_assert_uint_eq(field_get(header, tcp_header.seq),
                              (uint32_t)(0xffffff80 + 100 * i));
        }
    }
}

TEST_EACH(a_segment_needs_its_whole_header, KINDS)
{
    Sample sample = sample_of_kind(_i, 100);

    for (size_t size = 0; size < sample.header_size; size++) {
        ck_assert(!ether_finish_segment(sample.data, sample.size,
                                        (SegmentPlace){ size }));
    }
}

TEST(a_tag_goes_in_and_comes_out)
{
    Sample plain = sample_of_kind(0, 31), tagged = sample_of_kind(4, 31);
    Sample copy = plain;
    Frame frame = parsed(&tagged);

    ck_assert_uint_eq(ether_insert_tag(copy.data, copy.size, 0xa123),
                      tagged.size);
    ck_assert_mem_eq(copy.data, tagged.data, tagged.size);
    ck_assert_uint_eq(ether_strip_tag(copy.data, &frame), plain.size);
    ck_assert_mem_eq(copy.data, plain.data, plain.size);
    ck_assert_uint_eq(ether_judge(&frame, true).sum, judged(&plain).sum);
}

/* The key and the values of Microsoft's "Verifying the RSS Hash Calculation".
 */
static const Rss standard = {
    .key = { 0x6d, 0x5a, 0x56, 0xda, 0x25, 0x5b, 0x0e, 0xc2, 0x41, 0x67,
             0x25, 0x3d, 0x43, 0xa3, 0x8f, 0xb0, 0xd0, 0xca, 0x2b, 0xcb,
             0xae, 0x7b, 0x30, 0xb4, 0x77, 0xcb, 0x2d, 0xa3, 0x80, 0x30,
             0xf2, 0x0c, 0x6a, 0x42, 0xb7, 0x3b, 0xbe, 0xac, 0x01, 0xfa }
};

static const struct {
    const char *source, *destination;
    unsigned source_port, destination_port;
    uint32_t of_addresses, with_ports;
} flows[] = {
    { "66.9.149.187", "161.142.100.80", 2794, 1766, 0x323e8fc2, 0x51ccc178 },
    { "199.92.111.2", "65.69.140.83", 14230, 4739, 0xd718262a, 0xc626b0ea },
    { "3ffe:2501:200:1fff::7", "3ffe:2501:200:3::1", 2794, 1766, 0x2cc18cd5,
      0x40207d3d },
};

static uint32_t hash_of(const Rss *rss, Path path, unsigned fields)
{
    Sample sample = sample_frame(&path, IP_PROTOCOL_TCP, 0);
    Frame frame = parsed(&sample);

    return rss_hash(rss, &frame, fields);
}

TEST_EACH(toeplitz_gives_the_standard_values_or_symmetric_ones,
          G_N_ELEMENTS(flows))
{
    Path there = sample_path(flows[_i].source, flows[_i].source_port,
                             flows[_i].destination, flows[_i].destination_port);
    Path back = sample_path(flows[_i].destination, flows[_i].destination_port,
                            flows[_i].source, flows[_i].source_port);
    unsigned all = RSS_ADDRESSES | RSS_PORTS;
    Rss symmetric = standard;

    ck_assert_uint_eq(hash_of(&standard, there, RSS_ADDRESSES),
                      flows[_i].of_addresses);
    ck_assert_uint_eq(hash_of(&standard, there, all), flows[_i].with_ports);
    ck_assert_uint_ne(hash_of(&standard, back, all), flows[_i].with_ports);

    symmetric.symmetric = true;
    ck_assert_uint_eq(hash_of(&symmetric, there, all),
                      hash_of(&symmetric, back, all));
    back.source_port++;
    ck_assert_uint_ne(hash_of(&symmetric, there, all),
                      hash_of(&symmetric, back, all));
}

TEST(xor_folds_the_chosen_fields_that_the_frame_has)
{
    Rss rss = { RSS_XOR };
    Path path = sample_path("1.0.0.2", 0x1000, "4.0.0.8", 0x0020);
    Sample sample = sample_frame(&path, IP_PROTOCOL_UDP, 8);
    Frame frame;

    ck_assert_uint_eq(hash_of(&rss, path, RSS_ADDRESSES | RSS_PORTS), 0x3f);
    ck_assert_uint_eq(hash_of(&rss, path, RSS_SOURCE | RSS_DESTINATION_PORT),
                      0x23);

    field_set(sample.data + 14, ipv4_header.protocol, 50);
    frame = parsed(&sample);
    ck_assert_uint_eq(rss_fields(&frame), RSS_ADDRESSES | RSS_SPI);
    ck_assert_uint_eq(rss_hash(&rss, &frame, RSS_SPI | RSS_PORTS), 0x30);

    field_set(sample.data + 14, ipv4_header.protocol, IP_PROTOCOL_UDP);
    field_set(sample.data + 14, ipv4_header.fragment, 1);
    frame = parsed(&sample);
    ck_assert_uint_eq(rss_hash(&rss, &frame, ~0u), 0x0f);
}

TEST(frames_are_counted_by_destination_priority_and_size)
{
    Sample sample = sample_of_kind(4, 2000);
    Traffic traffic = { 0 };

    traffic_count(&traffic, sample.data, 1514);
    traffic_count(&traffic, sample.data, 1515);
    traffic_count(&traffic, (uint8_t[]){ 1 }, 1);
    memset(sample.data, 0xff, ETHERNET_HEADER_SIZE);
    traffic_count(&traffic, sample.data, 61);

    ck_assert_uint_eq(traffic.all.bytes, 1514 + 1515 + 60 + 61);
    ck_assert_uint_eq(traffic.unicast.packets, 2);
    ck_assert_uint_eq(traffic.multicast.bytes, 60);
    ck_assert_uint_eq(traffic.broadcast.bytes, 61);
    ck_assert_uint_eq(traffic.by_priority[5].packets, 2);
    ck_assert_mem_eq(traffic.by_size,
                     ((uint64_t[TRAFFIC_SIZES]){ 1, 1, 0, 0, 0, 1, 1 }),
                     sizeof(traffic.by_size));
}

/* Each has a block of its own, so the sanitizer sees any step outside. */
TEST_EACH(damaged_frames_are_handled_within_their_bounds, KINDS)
{
    static const uint8_t telling[] = {
        0, 1, 4, 6, 17, 43, 44, 50, 51, 60, 0x4f
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    const Sample sample = sample_of_kind(_i, 40);

    for (unsigned round = 0; round < 20000; round++) {
        size_t size = g_rand_int_range(random, 14, sample.size + 1);
        g_autofree uint8_t *data = g_memdup2(sample.data, size);
        Frame frame;

        for (unsigned i = 0; i < 4; i++) {
            data[g_rand_int_range(random, 12, size)] =
                telling[g_rand_int_range(random, 0, sizeof(telling))];
        }
        ether_set_checksums(data, size, true, true);
        frame_parse_loosely(&frame, data, size);
        ck_assert(!frame.transport || frame.misstated ||
                  ether_judge(&frame, false).transport_ok);
        rss_hash(&standard, &frame, ~0u);
        ether_finish_segment(
            data, size,
            (SegmentPlace){ g_rand_int_range(random, 0, size + 1) });
    }
}
