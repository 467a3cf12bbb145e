/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/port/traffic.h"

static void add(Tally *tally, size_t size)
{
    tally->packets++;
    tally->bytes += size;
}

static Tally *by_destination(Traffic *traffic, const uint8_t *header)
{
    if (load_be(header, MAC_SIZE) == low_bits(8 * MAC_SIZE)) {
        return &traffic->broadcast;
    }
    return header[0] & 1 ? &traffic->multicast : &traffic->unicast;
}

static unsigned size_class(size_t size)
{
    static const uint16_t limits[TRAFFIC_SIZES - 1] = { 64,   127,  255,
                                                        511,  1023, 1518,
                                                        2047, 4095, 8191 };
    unsigned i = 0;

    while (i < G_N_ELEMENTS(limits) && size + ETHERNET_FCS_SIZE > limits[i]) {
        i++;
    }
    return i;
}

void traffic_count(Traffic *traffic, const uint8_t *frame, size_t size)
{
    uint8_t header[ETHERNET_HEADER_SIZE + 1] = { 0 };
    bool tagged;

    if (size) {
        memcpy(header, frame, MIN(size, sizeof(header)));
    }
    tagged = load_be(header + ETHERTYPE_OFFSET, 2) == ETHER_VLAN;
    size = MAX(size, ETHERNET_MIN_SIZE);
    add(&traffic->all, size);
    add(by_destination(traffic, header), size);
    add(&traffic->by_priority[tagged ? header[ETHERNET_HEADER_SIZE] >> 5 : 0],
        size);
    traffic->by_size[size_class(size)]++;
}
