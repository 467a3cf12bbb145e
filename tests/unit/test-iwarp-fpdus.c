/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One QP against FPDUs that the test writes itself, good and bad. */
#include "models/erdma/command-formats.h"
#include "support/erdma-driver.h"
#include "support/stations.h"
#include "support/suite.h"

#define RUNS 30
#define MESSAGES 40
#define SLOT 4096

/* Station a stays in streaming mode. */
static Stations *facing_a_qp(StationOptions options, bool crc)
{
    Stations *stations = stations_new(options);

    stations_connect(stations);
    station_enter_rdma(&stations->b, (IwarpAttributes){ crc });
    return stations;
}

static uint8_t *append_fpdu(GByteArray *stream, Fpdu fpdu)
{
    size_t start = stream->len;

    fpdu.tagged = rdmap_is_tagged(fpdu.opcode);
    fpdu.queue = rdmap_queue(fpdu.opcode);
    g_byte_array_set_size(stream, start + fpdu_size(&fpdu));
    memcpy(fpdu_build(stream->data + start, &fpdu), fpdu.payload, fpdu.size);
    fpdu_seal(stream->data + start, true);
    return stream->data + start;
}

static void append_message(GByteArray *stream, GRand *random, Fpdu fpdu)
{
    size_t left = fpdu.size;

    do {
        fpdu.size = g_rand_int(random) % 3000;
        fpdu.size = MIN(fpdu.size, left);
        left -= fpdu.size;
        fpdu.last = !left;
        append_fpdu(stream, fpdu);
        fpdu.offset += fpdu.size;
        fpdu.payload += fpdu.size;
    } while (left);
}

TEST_EACH(fpdus_may_be_cut_and_joined_anywhere, RUNS)
{
    g_autoptr(Stations) stations =
        facing_a_qp((StationOptions){ _i, -3000 * _i, _i % 2 }, _i % 3);
    End *a = &stations->a.end, *b = &stations->b.end;
    GRand *random = stations->world->random;
    g_autoptr(GByteArray) stream = g_byte_array_new();
    uint32_t sizes[MESSAGES];

    for (unsigned i = 0; i < MESSAGES; i++) {
        Buffer slot = slice(b->buffer, i * SLOT, SLOT);
        Fpdu send = { RDMAP_SEND, .msn = i / 2 + 1 };
        Fpdu write = { RDMAP_WRITE, .stag = slot.key, .offset = slot.address };
        Fpdu *fpdu = i % 2 ? &send : &write;

        fpdu->size = sizes[i] = g_rand_int(random) % (SLOT >> i % 5 * 2);
        fpdu->payload = end_bytes(a, a->buffer) + (size_t)i * SLOT;
        end_fill(a, slice(a->buffer, i * SLOT, sizes[i]));
        append_message(stream, random, *fpdu);
        if (i % 2) {
            end_post(b, (Request){ WORK_RECEIVE, slot });
        }
    }
    stations->world->cable = (Cable){ 0.03, 0.03, 0.1, 0.01 };
    for (size_t done = 0, part; done < stream->len; done += part) {
        part =
            1 + g_rand_int(random) % (g_rand_boolean(random) ? 4 : 50 * _i + 9);
        part = MIN(part, stream->len - done);
        tcp_write(stations->a.tcp, stream->data + done, part);
    }
    for (unsigned i = 1; i < MESSAGES; i += 2) {
        Completion completion = end_wait(b);

        ck_assert_int_eq(completion.result, RESULT_OK);
        ck_assert_uint_eq(completion.length, sizes[i]);
    }
    ck_assert(!memcmp(end_bytes(a, a->buffer), end_bytes(b, b->buffer),
                      (size_t)MESSAGES * SLOT));
}

typedef enum Target {
    GOOD,
    NO_SUCH_KEY,
    STALE_KEY,
    FOREIGN,
    NO_RIGHT,
    BELOW,
    BEYOND,
    WRAPPING,
    UNALIGNED,
} Target;

static Buffer foreign_memory(End *end, Buffer buffer)
{
    ErdmaWqe in = { 0 };

    buffer.key = 0x6400;
    field_set(in, erdma_reg_mr.index, buffer.key >> 8);
    field_set(in, erdma_reg_mr.type, ERDMA_MR_DMA);
    field_set(in, erdma_reg_mr.rights, UINT64_MAX);
    field_set(in, erdma_reg_mr.pdn, ERDMA_TEST_PDN + 1);
    ck_assert(
        !erdma_test_command((ErdmaDriver *)end->driver, ERDMA_CMD_REG_MR, in));
    return buffer;
}

static Buffer aim(End *end, Target target)
{
    Buffer buffer = end_register(
        end, PAGE, target == NO_RIGHT ? ACCESS_LOCAL_WRITE : ACCESS_ALL);

    buffer.key ^= target == NO_SUCH_KEY ? 0x700000 : target == STALE_KEY;
    buffer.address += target == BELOW     ? -8 :
                      target == BEYOND    ? PAGE :
                      target == UNALIGNED ? 4 :
                                            0;
    if (target == WRAPPING) {
        buffer.address = UINT64_MAX - 3;
    }
    return target == FOREIGN ? foreign_memory(end, buffer) : buffer;
}

/* The numbers are those of the RFCs, and so not taken from the engine. */
static const struct Offence {
    unsigned cause;
    RdmapOpcode opcode;
    Target target;
    int more_bytes;
    const Field *field; /* of the header, and the value that it gets */
    uint64_t value;
} offences[] = {
    { 0x1100, RDMAP_WRITE, NO_SUCH_KEY },
    { 0x1100, RDMAP_WRITE, STALE_KEY },
    { 0x1101, RDMAP_WRITE, BELOW },
    { 0x1101, RDMAP_WRITE, BEYOND },
    { 0x1102, RDMAP_WRITE, FOREIGN },
    { 0x1103, RDMAP_WRITE, WRAPPING },
    { 0x0102, RDMAP_WRITE, NO_RIGHT },
    { 0x1104, RDMAP_WRITE, .field = &fpdu_header.ddp_version, .value = 2 },
    { 0x0100, RDMAP_READ_REQUEST, STALE_KEY },
    { 0x0101, RDMAP_READ_REQUEST, BEYOND },
    { 0x0102, RDMAP_READ_REQUEST, NO_RIGHT },
    { 0x0103, RDMAP_READ_REQUEST, FOREIGN },
    { 0x0104, RDMAP_READ_REQUEST, WRAPPING },
    { 0x0207, RDMAP_READ_REQUEST, .more_bytes = -4 },
    { 0x1205, RDMAP_READ_REQUEST, .more_bytes = 4 },
    { 0x0100, RDMAP_ATOMIC_REQUEST, NO_SUCH_KEY },
    { 0x0101, RDMAP_ATOMIC_REQUEST, BEYOND },
    { 0x0102, RDMAP_ATOMIC_REQUEST, NO_RIGHT },
    { 0x0207, RDMAP_ATOMIC_REQUEST, UNALIGNED },
    { 0x0206, RDMAP_READ_RESPONSE },
    { 0x0206, RDMAP_ATOMIC_RESPONSE, .more_bytes = 4 },
    { 0x0100, RDMAP_SEND_INVALIDATE, NO_SUCH_KEY },
    { 0x0109, RDMAP_SEND_INVALIDATE, GOOD },
    { 0x1205, RDMAP_SEND, .more_bytes = 1 },
    { 0x1201, RDMAP_SEND, .field = &fpdu_header.queue, .value = 4 },
    { 0x1203, RDMAP_SEND, .field = &fpdu_header.msn, .value = 2 },
    { 0x1204, RDMAP_SEND, .field = &fpdu_header.message_offset, .value = 1 },
    { 0x1206, RDMAP_SEND, .field = &fpdu_header.ddp_version },
    { 0x0205, RDMAP_SEND, .field = &fpdu_header.rdmap_version, .value = 2 },
    { 0x0206, RDMAP_SEND, .field = &fpdu_header.opcode, .value = 15 },
    { 0x0206, RDMAP_SEND, .field = &fpdu_header.tagged, .value = 1 },
    { 0x1000, RDMAP_SEND, .field = &fpdu_header.length, .value = 17 },
    { 0x1000, RDMAP_WRITE, .field = &fpdu_header.length },
};

static Fpdu fpdu_at(RdmapOpcode opcode, Buffer target, uint8_t *payload)
{
    Fpdu fpdu = { opcode,
                  .last = true,
                  .stag = target.key,
                  .msn = 1,
                  .offset = rdmap_is_tagged(opcode) ? target.address : 0,
                  .payload = payload,
                  .size = 8 };

    if (opcode == RDMAP_READ_REQUEST) {
        fpdu.size = READ_REQUEST_SIZE;
        field_set(payload, read_request.length, 8);
        field_set(payload, read_request.source_stag, target.key);
        field_set(payload, read_request.source_offset, target.address);
    } else if (opcode == RDMAP_ATOMIC_REQUEST) {
        fpdu.size = ATOMIC_REQUEST_SIZE;
        field_set(payload, atomic_request.operation, ATOMIC_FETCH_ADD);
        field_set(payload, atomic_request.stag, target.key);
        field_set(payload, atomic_request.offset, target.address);
    }
    return fpdu;
}

/* The payload of the one FPDU that comes back. */
static const uint8_t *answer_to(Stations *stations, const GByteArray *stream,
                                RdmapOpcode opcode)
{
    const GByteArray *received = stations->a.received;
    Fpdu answer;

    tcp_write(stations->a.tcp, stream->data, stream->len);
    world_settle(stations->world);
    ck_assert(fpdu_parse(&answer, received->data, received->len));
    ck_assert_uint_eq(received->len, fpdu_size(&answer));
    ck_assert(fpdu_intact(received->data));
    ck_assert(answer.opcode == opcode && answer.msn == 1);
    return answer.payload;
}

TEST_EACH(each_offence_gives_its_terminate, G_N_ELEMENTS(offences))
{
    const struct Offence *offence = &offences[_i];
    g_autoptr(Stations) stations = facing_a_qp((StationOptions){ 0 }, true);
    g_autoptr(GByteArray) stream = g_byte_array_new();
    End *b = &stations->b.end;
    uint8_t payload[64];
    Buffer target = aim(b, offence->target);
    size_t used = b->machine->allocated - b->buffer.address - 8;
    g_autofree uint8_t *before = g_memdup2(end_bytes(b, b->buffer) + 8, used);
    const uint8_t *terminate;
    Fpdu fpdu = fpdu_at(offence->opcode, target, memset(payload, 7, 64));

    fpdu.size += offence->more_bytes;
    append_fpdu(stream, fpdu);
    if (offence->field) {
        field_set(stream->data, *offence->field, offence->value);
        fpdu_seal(stream->data, true);
    }
    end_post(b, (Request){ WORK_RECEIVE, slice(b->buffer, 0, 8) });
    terminate = answer_to(stations, stream, RDMAP_TERMINATE);
    ck_assert_uint_eq(load_be(terminate, 2), offence->cause);
    if (offence->cause != CAUSE_DDP_CATASTROPHE) {
        ck_assert_mem_eq(terminate + TERMINATE_SIZE, stream->data,
                         FPDU_TAGGED_HEADER);
    }
    ck_assert_int_ne(end_wait(b).result, RESULT_OK);
    ck_assert(!memcmp(before, end_bytes(b, b->buffer) + 8, used));
}

TEST_EACH(a_bad_crc_and_a_missing_receive_give_theirs, 2)
{
    g_autoptr(Stations) stations = facing_a_qp((StationOptions){ 0 }, true);
    g_autoptr(GByteArray) stream = g_byte_array_new();

    append_fpdu(stream, fpdu_at(RDMAP_SEND, (Buffer){ 0 }, (uint8_t[8]){ 0 }));
    stream->data[FPDU_UNTAGGED_HEADER] ^= _i;
    ck_assert_uint_eq(load_be(answer_to(stations, stream, RDMAP_TERMINATE), 2),
                      _i ? 0x2002 : 0x1202);
}

TEST_EACH(a_read_response_must_fit_its_request, 4)
{
    g_autoptr(Stations) stations = facing_a_qp((StationOptions){ 0 }, true);
    g_autoptr(GByteArray) stream = g_byte_array_new();
    End *b = &stations->b.end;
    Fpdu fpdu = fpdu_at(RDMAP_READ_RESPONSE, b->buffer, (uint8_t[9]){ 1 });

    end_post(b, (Request){ WORK_READ, slice(b->buffer, 0, 8) });
    world_settle(stations->world);
    g_byte_array_set_size(stations->a.received, 0);
    fpdu.stag += _i == 0;
    fpdu.offset += _i == 1;
    fpdu.size += (_i == 2) - (_i == 3);
    append_fpdu(stream, fpdu);
    ck_assert_uint_eq(load_be(answer_to(stations, stream, RDMAP_TERMINATE), 2),
                      _i ? 0x1101 : 0x1100);
    ck_assert_int_eq(end_wait(b).result, RESULT_OTHER);
    ck_assert_uint_eq(load_le(end_bytes(b, b->buffer), 8), 0);
}

TEST_EACH(atomics_obey_their_masks, 2)
{
    g_autoptr(Stations) stations = facing_a_qp((StationOptions){ 0 }, true);
    g_autoptr(GByteArray) stream = g_byte_array_new();
    End *b = &stations->b.end;
    uint8_t payload[ATOMIC_REQUEST_SIZE] = { 0 };
    Fpdu fpdu = fpdu_at(RDMAP_ATOMIC_REQUEST, b->buffer, payload);

    store_le(end_bytes(b, b->buffer), 8, 0x12ff);
    field_set(payload, atomic_request.operation, _i ? ATOMIC_COMPARE_SWAP : 0);
    field_set(payload, atomic_request.swap_add, 0x0101);
    field_set(payload, atomic_request.mask, _i ? 0xff00 : 0x80);
    field_set(payload, atomic_request.compare, 0xf);
    field_set(payload, atomic_request.compare_mask, 0xf);
    append_fpdu(stream, fpdu);
    ck_assert_uint_eq(
        field_get(answer_to(stations, stream, RDMAP_ATOMIC_RESPONSE),
                  atomic_response.original),
        0x12ff);
    ck_assert_uint_eq(load_le(end_bytes(b, b->buffer), 8),
                      _i ? 0x01ff : 0x1300);
}
