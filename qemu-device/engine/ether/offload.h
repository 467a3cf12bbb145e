/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a NIC does to the bytes of one frame: checksums, segments, tags. */
#ifndef RNICEMU_ENGINE_ETHER_OFFLOAD_H
#define RNICEMU_ENGINE_ETHER_OFFLOAD_H

#include "engine/wire/tcp-segment.h"

/* Set those that the frame has, whatever their fields held before. */
void ether_set_checksums(uint8_t *data, size_t size, bool ip, bool transport);

/* Where a segment lies in a large send. */
typedef struct SegmentPlace {
    size_t header_size;
    uint32_t index;
    uint32_t offset; /* in the payload */
    bool last;
} SegmentPlace;

/*
 * Make a frame of a large send's header and a piece of its payload: set the
 * lengths, numbers, flags and checksums. False unless it is TCP or UDP.
 */
bool ether_finish_segment(uint8_t *data, size_t size, SegmentPlace place);

/* These give the new size. The first needs room for the tag. */
size_t ether_insert_tag(uint8_t *data, size_t size, uint16_t tag);
/* Copy a frame that ether_has_customer_tag() to @data, without that tag. */
size_t ether_strip_tag(uint8_t *data, const Frame *frame);

static inline bool ether_has_customer_tag(const Frame *frame)
{
    return frame->path.tagged &&
           load_be(frame->data + ETHERTYPE_OFFSET, 2) == ETHER_VLAN;
}

/* What a NIC can say of a frame that it has received. */
typedef struct Verdict {
    bool ip_ok, transport_ok; /* false for a layer that the frame lacks */
    uint16_t sum;             /* of all after the first 14 bytes */
} Verdict;

/* @frame is parsed loosely. */
Verdict ether_judge(const Frame *frame, bool tag_stripped);

#endif
