/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "forge-tcp.h"

#include "engine/wire/fpdu.h"
#include "sockets.h"

#define MAX_PAYLOAD 512

/* What the leading bytes choose. Small numbers give what gets furthest. */
typedef struct Choices {
    uint8_t kind, flags, window, opcode, msn, offset, cut;
    int8_t seq, ack;
    uint8_t payload[MAX_PAYLOAD];
} Choices;

enum {
    KIND_FPDU,
    KIND_FROM_PEER = 5,
    KIND_FROM_GUEST,
    KIND_COUNT = 8
};

/* Good keys and sizes, for the most part. */
static void improve(Fpdu *fpdu, uint8_t *payload, Buffer buffer)
{
    fpdu->stag = buffer.key;
    fpdu->offset = fpdu->tagged ? buffer.address + fpdu->offset : 0;
    if (fpdu->opcode == RDMAP_READ_REQUEST) {
        fpdu->size = READ_REQUEST_SIZE;
        field_set(payload, read_request.length, load_le(payload, 2));
        field_set(payload, read_request.source_stag, buffer.key);
        field_set(payload, read_request.source_offset, buffer.address);
    } else if (fpdu->opcode == RDMAP_ATOMIC_REQUEST) {
        fpdu->size = ATOMIC_REQUEST_SIZE;
        field_set(payload, atomic_request.stag, buffer.key);
        field_set(payload, atomic_request.offset, buffer.address);
    } else if (fpdu->opcode == RDMAP_ATOMIC_RESPONSE) {
        fpdu->size = ATOMIC_RESPONSE_SIZE;
    }
}

static void send_fpdu(End *end, const Path *path, TcpSegment segment,
                      Choices *choices)
{
    uint8_t data[FPDU_UNTAGGED_HEADER + MAX_PAYLOAD + 2 * FPDU_CRC_SIZE];
    RdmapOpcode opcode = choices->opcode % 16;
    Fpdu fpdu = { opcode,
                  rdmap_is_tagged(opcode) != (choices->opcode >= 0xf0),
                  choices->flags % 4,
                  choices->window,
                  choices->offset,
                  rdmap_queue(opcode) + (choices->msn >= 0xf0),
                  1 + choices->msn / 8 % 4,
                  .size = segment.size };
    size_t size;

    if (choices->kind < 0x80) {
        improve(&fpdu, choices->payload, end->buffer);
    }
    memcpy(fpdu_build(data, &fpdu), choices->payload, fpdu.size);
    fpdu_seal(data, true);
    size = fpdu_size(&fpdu);

    segment.payload = data;
    segment.size = choices->cut % size;
    socket_receive(end->machine, path, segment);
    segment.seq += segment.size;
    segment.payload += segment.size;
    segment.size = size - segment.size;
    socket_receive(end->machine, path, segment);
}

void forge_tcp(Pair *pair, const uint8_t *data, size_t size)
{
    Machine *machine = pair->a.machine;
    const size_t head = offsetof(Choices, payload);
    Choices choices = { 0 };
    TcpSegment latest, segment;
    Frame frame;

    if (!segment_in(machine->last_frame, &frame, &latest)) {
        return;
    }
    size = MIN(size, sizeof(choices));
    memcpy(&choices, data, size);
    segment = (TcpSegment){ latest.ack,
                            latest.seq + tcp_segment_span(&latest),
                            TCP_ACK,
                            UINT16_MAX,
                            .payload = choices.payload,
                            .size = MAX(size, head) - head };
    if (choices.kind % KIND_COUNT < KIND_FROM_PEER) {
        send_fpdu(&pair->a, &frame.path, segment, &choices);
        return;
    }
    segment.flags ^= choices.flags;
    segment.window = choices.window;
    segment.seq += choices.seq / 4 * choices.cut;
    segment.ack += choices.ack / 4;
    if (choices.kind % KIND_COUNT == KIND_FROM_PEER) {
        socket_receive(machine, &frame.path, segment);
    } else {
        segment.seq += latest.seq - latest.ack;
        socket_send(machine, &frame.path, segment);
    }
}
