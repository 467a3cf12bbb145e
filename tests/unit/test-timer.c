/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/support/rule-bench.h"

typedef struct Probe {
    Alarm alarm;
    Bench *bench;
    int64_t due;    /* TIME_NEVER while it must not ring */
    unsigned order; /* in which it was set */
    struct Probe *latest;
} Probe;

static void ring_in_order(void *opaque)
{
    Probe *probe = opaque, *latest = probe->latest;

    ck_assert_int_eq(probe->bench->now, probe->due);
    ck_assert(probe->due > latest->due || probe->order > latest->order);
    *latest = *probe;
    probe->due = TIME_NEVER;
}

TEST_EACH(alarms_ring_on_time_and_in_order, 3)
{
    enum {
        COUNT = 100
    };
    g_autoptr(Bench) bench = bench_new(0);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    Probe probes[COUNT], latest = { .due = -1 };

    for (int i = 0; i < COUNT; i++) {
        probes[i] =
            (Probe){ .bench = bench, .due = TIME_NEVER, .latest = &latest };
        alarm_init(&probes[i].alarm, bench->clock, ring_in_order, &probes[i]);
    }
    for (unsigned step = 0; step < 5000; step++) {
        Probe *probe = &probes[g_rand_int_range(random, 0, COUNT)];
        int delay = g_rand_int_range(random, -10, 40);

        if (delay < 0) {
            alarm_cancel(&probe->alarm);
        } else {
            alarm_set(&probe->alarm, delay);
        }
        probe->due = delay < 0 ? TIME_NEVER : bench->now + delay;
        probe->order = step;
        if (step % 8 == 0) {
            bench_wait(bench, 2);
        }
    }
    bench_wait(bench, 40);
    for (int i = 0; i < COUNT; i++) {
        ck_assert_int_eq(probes[i].due, TIME_NEVER);
        ck_assert(!alarm_pending(&probes[i].alarm));
    }
}

static void ring_again(void *opaque)
{
    Probe *probe = opaque;

    probe->order++;
    alarm_soon(&probe->alarm);
}

TEST(endless_work_gives_the_host_its_turn)
{
    g_autoptr(Bench) bench = bench_new(0);
    Probe probe = { 0 };

    alarm_init(&probe.alarm, bench->clock, ring_again, &probe);
    alarm_set(&probe.alarm, TIME_S);
    alarm_soon(&probe.alarm);
    bench->deadline = TIME_NEVER;
    clock_run(bench->clock);
    ck_assert_uint_gt(probe.order, 0);
    ck_assert_int_eq(bench->deadline, bench->now);
    alarm_cancel(&probe.alarm);
}

TEST(an_endless_delay_does_not_overflow)
{
    g_autoptr(Bench) bench = bench_new(0);
    Probe probe = { 0 };

    bench_wait(bench, TIME_S);
    alarm_init(&probe.alarm, bench->clock, ring_again, &probe);
    alarm_set(&probe.alarm, TIME_NEVER);
    clock_run(bench->clock);
    ck_assert_uint_eq(probe.order, 0);
    ck_assert_int_eq(bench->deadline, TIME_NEVER);
    alarm_cancel(&probe.alarm);
}
