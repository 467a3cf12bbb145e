/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/ether/rss.h"

#define SPI_SIZE 4

enum {
    IP_PROTOCOL_ESP = 50,
    IP_PROTOCOL_AH = 51
};

/* Two addresses, and ports or an SPI: all that the key is long enough for. */
typedef struct Input {
    uint8_t bytes[RSS_KEY_SIZE - sizeof(uint32_t)];
    size_t size;
} Input;

static size_t spi_offset(const Frame *frame)
{
    return frame->payload + (frame->protocol == IP_PROTOCOL_AH ? 4 : 0);
}

unsigned rss_fields(const Frame *frame)
{
    bool ipsec =
        frame->protocol == IP_PROTOCOL_ESP || frame->protocol == IP_PROTOCOL_AH;

    if (!frame->ip) {
        return 0;
    }
    if (ipsec && !frame->fragment &&
        spi_offset(frame) + SPI_SIZE <= frame->end) {
        return RSS_ADDRESSES | RSS_SPI;
    }
    return RSS_ADDRESSES | (frame->transport ? RSS_PORTS : 0);
}

/* Bits 0 and 1 of @wanted choose the source and the destination. */
static void add_pair(Input *input, const uint8_t *source,
                     const uint8_t *destination, size_t size, unsigned wanted,
                     bool symmetric)
{
    bool mixed = symmetric && (wanted & 3) == 3;

    for (size_t i = 0; wanted & 1 && i < size; i++) {
        input->bytes[input->size++] = source[i] | (mixed ? destination[i] : 0);
    }
    for (size_t i = 0; wanted & 2 && i < size; i++) {
        input->bytes[input->size++] = destination[i] ^ (mixed ? source[i] : 0);
    }
}

static uint32_t toeplitz(const uint8_t *key, const Input *input)
{
    uint32_t hash = 0;

    for (size_t i = 0; i < input->size; i++) {
        uint64_t window = load_be(key + i, 5);

        for (unsigned bit = 0; bit < 8; bit++) {
            if (input->bytes[i] << bit & 0x80) {
                hash ^= window >> (8 - bit);
            }
        }
    }
    return hash;
}

uint32_t rss_hash(const Rss *rss, const Frame *frame, unsigned fields)
{
    size_t skip = frame->ethertype == ETHER_IPV4 ? sizeof(IpAddress) - 4 : 0;
    Input input = { 0 };
    uint8_t folded = 0;

    fields &= rss_fields(frame);
    add_pair(&input, frame->path.source.bytes + skip,
             frame->path.destination.bytes + skip, sizeof(IpAddress) - skip,
             fields, rss->symmetric);
    if (fields & RSS_PORTS) {
        const uint8_t *ports = frame->data + frame->transport;

        add_pair(&input, ports, ports + 2, 2, fields / RSS_SOURCE_PORT,
                 rss->symmetric);
    } else if (fields & RSS_SPI) {
        memcpy(input.bytes + input.size, frame->data + spi_offset(frame),
               SPI_SIZE);
        input.size += SPI_SIZE;
    }
    if (rss->function == RSS_TOEPLITZ) {
        return toeplitz(rss->key, &input);
    }
    for (size_t i = 0; i < input.size; i++) {
        folded ^= input.bytes[i];
    }
    return folded;
}
