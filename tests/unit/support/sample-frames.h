/* SPDX-License-Identifier: GPL-2.0-or-later */
/* TCP and UDP frames for tests of NICs, and a plain judge of checksums. */
#ifndef RNICEMU_TESTS_SAMPLE_FRAMES_H
#define RNICEMU_TESTS_SAMPLE_FRAMES_H

#include "engine/ether/offload.h"

typedef struct Sample {
    size_t size, header_size;
    uint8_t data[16384];
} Sample;

/* IPv4 or IPv6 from text. It goes from 02:..:01 to 02:..:02. */
Path sample_path(const char *source, unsigned source_port,
                 const char *destination, unsigned destination_port);

/* Byte n of the payload is sample_byte(n). The transport's checksum is 0. */
Sample sample_frame(const Path *path, uint8_t protocol, size_t payload_size);
uint8_t sample_byte(size_t offset);

/* RFC 1071, a byte at a time. */
uint16_t sample_sum(uint32_t sum, const uint8_t *data, size_t size);
/* Whether its IP and transport checksums hold, by that sum. */
bool sample_is_sound(const Frame *frame);

#endif
