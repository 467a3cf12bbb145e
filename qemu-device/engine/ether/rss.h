/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Receive-side scaling: a hash of a frame's flow. */
#ifndef RNICEMU_ENGINE_ETHER_RSS_H
#define RNICEMU_ENGINE_ETHER_RSS_H

#include "engine/wire/frame.h"

#define RSS_KEY_SIZE 40

typedef enum RssFunction {
    RSS_TOEPLITZ,
    RSS_XOR, /* of all the bytes, so eight bits wide */
} RssFunction;

/* In the order in which they are hashed. */
enum {
    RSS_SOURCE = 1,
    RSS_DESTINATION = 2,
    RSS_SOURCE_PORT = 4,
    RSS_DESTINATION_PORT = 8,
    RSS_SPI = 16, /* of ESP or AH */
    RSS_ADDRESSES = RSS_SOURCE | RSS_DESTINATION,
    RSS_PORTS = RSS_SOURCE_PORT | RSS_DESTINATION_PORT,
};

typedef struct Rss {
    RssFunction function;
    /* Hash the OR and the XOR of each pair, the same in both directions. */
    bool symmetric;
    uint8_t key[RSS_KEY_SIZE];
} Rss;

/* The fields that a frame has. A fragment has no ports. */
unsigned rss_fields(const Frame *frame);

/* Of those among @fields that the frame has; 0 if there are none. */
uint32_t rss_hash(const Rss *rss, const Frame *frame, unsigned fields);

#endif
