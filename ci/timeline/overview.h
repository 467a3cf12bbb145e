/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How busy each lane was over time, and when things went wrong. */
#ifndef RNICEMU_CI_TIMELINE_OVERVIEW_H
#define RNICEMU_CI_TIMELINE_OVERVIEW_H

#include "ci/timeline/reader.h"

#define OVERVIEW_BINS 4096

typedef enum Track {
    TRACK_DRIVER,
    TRACK_CARD,
    TRACK_WIRE,
    TRACK_FAULTS,
    TRACK_ERRORS,
    TRACK_COUNT,
} Track;

extern const char *const track_names[TRACK_COUNT];

/* Starts as all zeros. */
typedef struct Overview {
    uint64_t events, totals[TRACK_COUNT];
    int64_t first, last;
    unsigned shift; /* a bin is 2^shift ns wide */
    uint64_t bins[TRACK_COUNT][OVERVIEW_BINS];
} Overview;

void overview_add(Overview *overview, const Entry *entry);

/* A level from 0, for no event at all, to 1 for each column; g_free() it. */
double *overview_levels(const Overview *overview, Track track,
                        unsigned columns);

#endif
