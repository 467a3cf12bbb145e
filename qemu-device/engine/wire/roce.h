/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RoCEv2: InfiniBand packets in UDP, with the invariant CRC. */
#ifndef RNICEMU_ENGINE_WIRE_ROCE_H
#define RNICEMU_ENGINE_WIRE_ROCE_H

#include "engine/wire/frame.h"
#include "engine/wire/ib-packet.h"

#define ROCE_UDP_PORT 4791
#define ROCE_ICRC_SIZE 4
#define GRH_SIZE 40

typedef struct RoceFrame {
    size_t size;
    size_t ip, transport;
    uint8_t *payload;
    uint8_t data[FRAME_MAX_HEADERS + UDP_HEADER_SIZE + IB_MAX_HEADERS +
                 IB_MAX_MTU + ROCE_ICRC_SIZE];
} RoceFrame;

/* Write the headers. Fill in the payload, and then seal the frame. */
void roce_build(RoceFrame *frame, const Path *path, const IbPacket *packet);
void roce_seal(RoceFrame *frame);

static inline bool frame_is_roce(const Frame *frame)
{
    return frame->transport && frame->protocol == IP_PROTOCOL_UDP &&
           frame->path.destination_port == ROCE_UDP_PORT;
}

/* The second is for frames that the first has accepted. */
bool roce_parse(IbPacket *packet, const Frame *frame);
bool roce_intact(const Frame *frame);

/* What a datagram's receiver finds in place of a GRH. */
void roce_copy_grh(uint8_t grh[GRH_SIZE], const Frame *frame);

/* The largest path MTU that an Ethernet MTU carries, as Linux reckons it. */
unsigned roce_path_mtu(unsigned ethernet_mtu);

#endif
