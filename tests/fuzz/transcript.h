/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that a machine did to one card, as a list of steps: what the fuzzer
 * reads, and what the unit tests leave as its seeds. The first step names the
 * card.
 */
#ifndef RNICEMU_TESTS_FUZZ_TRANSCRIPT_H
#define RNICEMU_TESTS_FUZZ_TRANSCRIPT_H

#include "base/bytes.h"

#define TRANSCRIPT_MAX_SIZE (48 << 10)
#define STEP_MAX_BYTES 10240

/* The files in corpus/ have these numbers, so add only at the end. */
typedef enum StepKind {
    STEP_CARD,   /* "NAME,PROPERTY=VALUE..."; the number is the MAC address */
    STEP_MEMORY, /* bytes that the guest has put at an address */
    STEP_READ,   /* at an offset; the detail is step_access() */
    STEP_WRITE,
    STEP_FRAME, /* with an odd detail, its checksums are mended */
    STEP_PAIRED_FRAME,
    STEP_WAIT, /* for nanoseconds */
    STEP_TIMERS,
    STEP_RESET,
    STEP_CARRIER,
    STEP_RULE,
    STEP_CLEAR_RULES,
    STEP_KINDS,
} StepKind;

typedef struct Step {
    uint8_t kind, detail;
    uint64_t number;
    const uint8_t *bytes;
    size_t size;
} Step;

static inline uint8_t step_access(unsigned bar, unsigned size)
{
    return bar | g_bit_nth_lsf(size, -1) << 3;
}

void transcript_add(GByteArray *transcript, Step step);

/* Of Step, which point into @data. One that is cut short is left out. */
GArray *transcript_steps(const uint8_t *data, size_t size);

/* replay.c. Aborts unless a reset then leaves the card empty. */
void transcript_replay(const uint8_t *data, size_t size);

#endif
