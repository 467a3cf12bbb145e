/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Any number of timers on the host's single one. */
#ifndef RNICEMU_BASE_TIMER_H
#define RNICEMU_BASE_TIMER_H

#include <glib.h>

#include "host.h"

typedef struct Clock Clock;
typedef void AlarmFn(void *opaque);

/* Embedded in its owner, which cancels it before going away. */
typedef struct Alarm {
    Clock *clock;
    AlarmFn *ring;
    void *opaque;
    int64_t deadline;
    uint64_t serial;
    unsigned position; /* in the heap, from 1; 0 while idle */
} Alarm;

Clock *clock_new(Host *host);
void clock_free(Clock *clock);
int64_t clock_now(const Clock *clock);

/*
 * Ring the alarms that are due, by deadline and then in the order they were
 * set. One call rings a bounded number; the host is asked for another.
 */
void clock_run(Clock *clock);

void alarm_init(Alarm *alarm, Clock *clock, AlarmFn *ring, void *opaque);
/* Replaces any earlier deadline. */
void alarm_set(Alarm *alarm, int64_t delay);
/* Ring as soon as the current work has returned. */
void alarm_soon(Alarm *alarm);
void alarm_cancel(Alarm *alarm);

static inline bool alarm_pending(const Alarm *alarm)
{
    return alarm->position;
}

#endif
