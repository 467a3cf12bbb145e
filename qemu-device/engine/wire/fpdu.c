/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/wire/fpdu.h"

#include <isa-l/crc.h>

DdpQueue rdmap_queue(RdmapOpcode opcode)
{
    switch (opcode) {
    case RDMAP_READ_REQUEST:
    case RDMAP_ATOMIC_REQUEST:
        return DDP_REQUESTS;
    case RDMAP_TERMINATE:
        return DDP_TERMINATES;
    case RDMAP_ATOMIC_RESPONSE:
        return DDP_ATOMIC_RESPONSES;
    default:
        return DDP_SENDS;
    }
}

static size_t framed(size_t size)
{
    return (size + 3) / 4 * 4 + FPDU_CRC_SIZE;
}

static size_t unpadded_size(const uint8_t *data)
{
    return FPDU_LENGTH_SIZE + field_get(data, fpdu_header.length);
}

size_t fpdu_size(const Fpdu *fpdu)
{
    return framed(fpdu_header_size(fpdu->tagged) + fpdu->size);
}

size_t fpdu_size_at(const uint8_t *data)
{
    return framed(unpadded_size(data));
}

uint8_t *fpdu_build(uint8_t *data, const Fpdu *fpdu)
{
    size_t header_size = fpdu_header_size(fpdu->tagged);

    memset(data, 0, header_size);
    field_set(data, fpdu_header.length,
              header_size - FPDU_LENGTH_SIZE + fpdu->size);
    field_set(data, fpdu_header.tagged, fpdu->tagged);
    field_set(data, fpdu_header.is_last, fpdu->last);
    field_set(data, fpdu_header.ddp_version, FPDU_VERSION);
    field_set(data, fpdu_header.rdmap_version, FPDU_VERSION);
    field_set(data, fpdu_header.opcode, fpdu->opcode);
    field_set(data, fpdu_header.stag, fpdu->stag);
    if (fpdu->tagged) {
        field_set(data, fpdu_header.tagged_offset, fpdu->offset);
    } else {
        field_set(data, fpdu_header.queue, fpdu->queue);
        field_set(data, fpdu_header.msn, fpdu->msn);
        field_set(data, fpdu_header.message_offset, fpdu->offset);
    }
    return data + header_size;
}

static uint32_t crc32c(const uint8_t *data, size_t size)
{
    return ~crc32_iscsi((uint8_t *)data, (int)size, UINT32_MAX);
}

void fpdu_seal(uint8_t *data, bool crc)
{
    size_t used = unpadded_size(data);
    size_t end = fpdu_size_at(data) - FPDU_CRC_SIZE;

    memset(data + used, 0, end - used);
    store_le(data + end, FPDU_CRC_SIZE, crc ? crc32c(data, end) : 0);
}

bool fpdu_intact(const uint8_t *data)
{
    size_t end = fpdu_size_at(data) - FPDU_CRC_SIZE;

    return load_le(data + end, FPDU_CRC_SIZE) == crc32c(data, end);
}

bool fpdu_parse(Fpdu *fpdu, const uint8_t *data, size_t size)
{
    size_t header_size;

    if (size < FPDU_TAGGED_HEADER) {
        return false;
    }
    *fpdu = (Fpdu){ .opcode = field_get(data, fpdu_header.opcode),
                    .tagged = field_get(data, fpdu_header.tagged),
                    .last = field_get(data, fpdu_header.is_last),
                    .stag = field_get(data, fpdu_header.stag) };
    header_size = fpdu_header_size(fpdu->tagged);
    if (MIN(size, unpadded_size(data)) < header_size) {
        return false;
    }
    fpdu->payload = data + header_size;
    fpdu->size = unpadded_size(data) - header_size;
    if (fpdu->tagged) {
        fpdu->offset = field_get(data, fpdu_header.tagged_offset);
    } else {
        fpdu->queue = field_get(data, fpdu_header.queue);
        fpdu->msn = field_get(data, fpdu_header.msn);
        fpdu->offset = field_get(data, fpdu_header.message_offset);
    }
    return true;
}

TerminateCause fpdu_check(const Fpdu *fpdu, const uint8_t *data)
{
    if (field_get(data, fpdu_header.ddp_version) != FPDU_VERSION) {
        return fpdu->tagged ? CAUSE_TAGGED_VERSION : CAUSE_UNTAGGED_VERSION;
    }
    if (fpdu->queue >= DDP_QUEUE_COUNT) {
        return CAUSE_INVALID_QUEUE;
    }
    if (field_get(data, fpdu_header.rdmap_version) != FPDU_VERSION) {
        return CAUSE_RDMAP_VERSION;
    }
    if (fpdu->opcode > RDMAP_SEND_SE_IMMEDIATE ||
        fpdu->tagged != rdmap_is_tagged(fpdu->opcode) ||
        fpdu->queue != rdmap_queue(fpdu->opcode)) {
        return CAUSE_UNEXPECTED_OPCODE;
    }
    return CAUSE_NONE;
}
