/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts of frames, in the classes that Ethernet's statistics use. */
#ifndef RNICEMU_ENGINE_PORT_TRAFFIC_H
#define RNICEMU_ENGINE_PORT_TRAFFIC_H

#include "engine/wire/frame.h"

#define TRAFFIC_PRIORITIES 8
/* With the FCS: 64, to 127, 255, 511, 1023, 1518, 2047, 4095, 8191, more. */
#define TRAFFIC_SIZES 10

/* The bytes include padding, and not the FCS. */
typedef struct Tally {
    uint64_t packets, bytes;
} Tally;

typedef struct Traffic {
    Tally all;
    Tally unicast, multicast, broadcast;
    Tally by_priority[TRAFFIC_PRIORITIES]; /* untagged frames have 0 */
    uint64_t by_size[TRAFFIC_SIZES];
} Traffic;

void traffic_count(Traffic *traffic, const uint8_t *frame, size_t size);

#endif
