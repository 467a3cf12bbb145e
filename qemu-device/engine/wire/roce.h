/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RoCEv2: InfiniBand packets in UDP, with the invariant CRC. */
#ifndef RNICEMU_ENGINE_WIRE_ROCE_H
#define RNICEMU_ENGINE_WIRE_ROCE_H

#include "engine/wire/ib-frame.h"

#define ROCE_UDP_PORT 4791
#define ROCE_FIRST_SOURCE_PORT 0xc000

/* Write the headers. Fill in the payload, and then seal the frame. */
void roce_build(IbFrame *frame, const Path *path, const IbPacket *packet);
void roce_seal(IbFrame *frame);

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
