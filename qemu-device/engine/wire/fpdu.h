/* SPDX-License-Identifier: GPL-2.0-or-later */
/* iWARP on the wire: MPA, DDP and RDMAP (RFC 5044, 5041, 5040 and 7306). */
#ifndef RNICEMU_ENGINE_WIRE_FPDU_H
#define RNICEMU_ENGINE_WIRE_FPDU_H

#include "base/layout.h"

/* The request and the reply that come before any FPDU. */
#define MPA_REQUEST_KEY "MPA ID Req Frame"
#define MPA_REPLY_KEY "MPA ID Rep Frame"
#define MPA_KEY_SIZE 16
#define MPA_HEADER_SIZE 20
#define MPA_HEADER(F)             \
    F(crc, BE32(16, 30, 30))      \
    F(rejected, BE32(16, 29, 29)) \
    F(revision, BE32(16, 23, 16)) \
    F(private_size, BE(18, 2))
LAYOUT(mpa_header, MPA_HEADER);

/* No standard has a Send with immediate data; the last two are our own. */
#define RDMAP_OPCODES(X, _)     \
    X(_, WRITE, 0)              \
    X(_, READ_REQUEST, 1)       \
    X(_, READ_RESPONSE, 2)      \
    X(_, SEND, 3)               \
    X(_, SEND_INVALIDATE, 4)    \
    X(_, SEND_SE, 5)            \
    X(_, SEND_SE_INVALIDATE, 6) \
    X(_, TERMINATE, 7)          \
    X(_, IMMEDIATE, 8)          \
    X(_, IMMEDIATE_SE, 9)       \
    X(_, ATOMIC_REQUEST, 10)    \
    X(_, ATOMIC_RESPONSE, 11)   \
    X(_, SEND_IMMEDIATE, 12)    \
    X(_, SEND_SE_IMMEDIATE, 13)
NAMED_ENUM(RdmapOpcode, RDMAP_, rdmap_opcode_names, RDMAP_OPCODES);

typedef enum DdpQueue {
    DDP_SENDS,
    DDP_REQUESTS,
    DDP_TERMINATES,
    DDP_ATOMIC_RESPONSES,
    DDP_QUEUE_COUNT,
} DdpQueue;

/* A Terminate's layer, error type and code: 4, 4 and 8 bits. */
#define TERMINATE_CAUSES(X, _)        \
    X(_, LOCAL_CATASTROPHE, 0x0000)   \
    X(_, INVALID_STAG, 0x0100)        \
    X(_, BOUNDS, 0x0101)              \
    X(_, ACCESS_RIGHTS, 0x0102)       \
    X(_, FOREIGN_STAG, 0x0103)        \
    X(_, WRAP, 0x0104)                \
    X(_, CANNOT_INVALIDATE, 0x0109)   \
    X(_, RDMAP_VERSION, 0x0205)       \
    X(_, UNEXPECTED_OPCODE, 0x0206)   \
    X(_, BROKEN_STREAM, 0x0207)       \
    X(_, DDP_CATASTROPHE, 0x1000)     \
    X(_, TAGGED_INVALID_STAG, 0x1100) \
    X(_, TAGGED_BOUNDS, 0x1101)       \
    X(_, TAGGED_FOREIGN_STAG, 0x1102) \
    X(_, TAGGED_WRAP, 0x1103)         \
    X(_, TAGGED_VERSION, 0x1104)      \
    X(_, INVALID_QUEUE, 0x1201)       \
    X(_, NO_BUFFER, 0x1202)           \
    X(_, INVALID_MSN, 0x1203)         \
    X(_, INVALID_OFFSET, 0x1204)      \
    X(_, TOO_LONG, 0x1205)            \
    X(_, UNTAGGED_VERSION, 0x1206)    \
    X(_, CRC, 0x2002)                 \
    X(_, NO_MATCHING_RTR, 0x2007)     \
    X(_, NONE, 0x10000)
NAMED_ENUM(TerminateCause, CAUSE_, terminate_cause_names, TERMINATE_CAUSES);

#define FPDU_LENGTH_SIZE 2
#define FPDU_CRC_SIZE 4
/* These two include the length. */
#define FPDU_TAGGED_HEADER 16
#define FPDU_UNTAGGED_HEADER 20
#define FPDU_VERSION 1 /* of both DDP and RDMAP */

#define FPDU_HEADER(F)              \
    F(length, BE(0, 2))             \
    F(tagged, BE32(0, 15, 15))      \
    F(is_last, BE32(0, 14, 14))     \
    F(ddp_version, BE32(0, 9, 8))   \
    F(rdmap_version, BE32(0, 7, 6)) \
    F(opcode, BE32(0, 3, 0))        \
    F(stag, BE(4, 4))               \
    F(tagged_offset, BE(8, 8))      \
    F(queue, BE(8, 4))              \
    F(msn, BE(12, 4))               \
    F(message_offset, BE(16, 4))
LAYOUT(fpdu_header, FPDU_HEADER);

/* The payloads that RDMAP itself reads. */
#define READ_REQUEST_SIZE 28
#define READ_REQUEST(F)       \
    F(sink_stag, BE(0, 4))    \
    F(sink_offset, BE(4, 8))  \
    F(length, BE(12, 4))      \
    F(source_stag, BE(16, 4)) \
    F(source_offset, BE(20, 8))
LAYOUT(read_request, READ_REQUEST);

enum {
    ATOMIC_FETCH_ADD = 0,
    ATOMIC_COMPARE_SWAP = 2
};
#define ATOMIC_REQUEST_SIZE 52
#define ATOMIC_REQUEST(F)       \
    F(operation, BE32(0, 3, 0)) \
    F(identifier, BE(4, 4))     \
    F(stag, BE(8, 4))           \
    F(offset, BE(12, 8))        \
    F(swap_add, BE(20, 8))      \
    F(mask, BE(28, 8))          \
    F(compare, BE(36, 8))       \
    F(compare_mask, BE(44, 8))
LAYOUT(atomic_request, ATOMIC_REQUEST);

#define ATOMIC_RESPONSE_SIZE 12
#define ATOMIC_RESPONSE(F)  \
    F(identifier, BE(0, 4)) \
    F(original, BE(4, 8))
LAYOUT(atomic_response, ATOMIC_RESPONSE);

/* Verbs have 32 bits of immediate data, which go in the leading half. */
#define IMMEDIATE_SIZE 8

/* The start of the offending FPDU may follow. */
#define TERMINATE_SIZE 4
#define TERMINATE_CONTROL(F)           \
    F(cause, BE(0, 2))                 \
    F(has_length, BE32(0, 15, 15))     \
    F(has_ddp_header, BE32(0, 14, 14)) \
    F(has_read_request, BE32(0, 13, 13))
LAYOUT(terminate_control, TERMINATE_CONTROL);

typedef struct Fpdu {
    RdmapOpcode opcode;
    bool tagged, last;
    uint32_t stag;   /* untagged: the one to invalidate, or immediate data */
    uint64_t offset; /* tagged, or within the message */
    uint32_t queue, msn;
    const uint8_t *payload;
    size_t size; /* of the payload */
} Fpdu;

static inline bool rdmap_is_tagged(RdmapOpcode opcode)
{
    return opcode == RDMAP_WRITE || opcode == RDMAP_READ_RESPONSE;
}

static inline size_t fpdu_header_size(bool tagged)
{
    return tagged ? FPDU_TAGGED_HEADER : FPDU_UNTAGGED_HEADER;
}

DdpQueue rdmap_queue(RdmapOpcode opcode);

/* With padding and CRC: of one that is to be built, or from its length. */
size_t fpdu_size(const Fpdu *fpdu);
size_t fpdu_size_at(const uint8_t *data);

/* Write the header, and give the payload's place. Fill that, then seal. */
uint8_t *fpdu_build(uint8_t *data, const Fpdu *fpdu);
void fpdu_seal(uint8_t *data, bool crc);

bool fpdu_intact(const uint8_t *data);

/* False unless a whole header lies in @size bytes. The payload need not. */
bool fpdu_parse(Fpdu *fpdu, const uint8_t *data, size_t size);
/* What is wrong with a parsed header, whatever came before it. */
TerminateCause fpdu_check(const Fpdu *fpdu, const uint8_t *data);

#endif
