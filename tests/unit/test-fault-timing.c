/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules on time, and events that are delayed or held. */
#include "fault/backlog.h"
#include "tests/unit/support/rule-bench.h"

/* Rules are added at 1s, an interrupt comes at 3s, the command begins at 5s. */
static const char *const schedules[][2] = {
    { "", "fatal@1s " },
    { "at=1.5s", "fatal@2.5s " },
    { "every=4s", "fatal@1s fatal@5s fatal@9s " },
    { "at=1s,every=2s,skip=1,times=2", "fatal@4s fatal@6s " },
    { "every=1s,interval=4", "fatal@4s fatal@8s " },
    { "from=command", "fatal@5s " },
    { "from=command,at=2s", "fatal@7s " },
    { "after=irq", "fatal@3s " },
    { "after=irq,at=3s", "fatal@4s " },
    { "after=irq,every=4s", "fatal@5s fatal@9s " },
    { "after=irq,from=after,at=3s", "fatal@6s " },
    { "at=1h", "" },
};

TEST_EACH(time_rules_keep_their_schedule, G_N_ELEMENTS(schedules))
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autofree char *rule =
        g_strconcat("on=time,action=fatal,", schedules[_i][0], NULL);

    bench_wait(bench, TIME_S);
    bench_add(bench, "name=irq,on=irq,action=none");
    bench_add(bench, rule);
    bench_wait(bench, 2 * TIME_S);
    bench_interrupt(bench, 0);
    bench_wait(bench, 2 * TIME_S);
    faults_command_began(bench->faults);
    bench_wait(bench, 5 * TIME_S);
    ck_assert_str_eq(bench->log->str, schedules[_i][1]);
}

TEST(a_late_rule_counts_from_the_commands_first_start)
{
    g_autoptr(Bench) bench = bench_new(0);

    faults_command_began(bench->faults);
    bench_wait(bench, 2 * TIME_S);
    faults_command_began(bench->faults);
    bench_add(bench, "on=time,from=command,at=3s,action=fatal");
    bench_add(bench, "on=time,from=command,at=1s,action=offline");
    bench_wait(bench, 9 * TIME_S);
    ck_assert_str_eq(bench->log->str, "offline@2s fatal@3s ");
}

TEST(beats_that_the_host_slept_through_are_not_made_up)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "on=time,every=1s,action=link-down");
    bench->now = 3500 * TIME_MS;
    bench_wait(bench, TIME_S);
    ck_assert_str_eq(bench->log->str, "link-down@3.5s link-down@4s ");
}

TEST(a_delayed_event_is_overtaken)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "on=irq,vector=1,action=delay,time=5s");
    bench_add(bench, "on=irq,action=delay,time=1s");
    for (unsigned vector = 1; vector <= 3; vector++) {
        ck_assert(bench_interrupt(bench, vector));
    }
    bench_wait(bench, 9 * TIME_S);
    ck_assert_str_eq(bench->log->str, "2@1s 3@1s 1@5s ");
}

TEST(a_dropped_event_never_comes_back)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "on=irq,action=drop");
    ck_assert(bench_interrupt(bench, 1));
    faults_clear(bench->faults);
    bench_wait(bench, TIME_S);
    ck_assert_str_eq(bench->log->str, "");
}

TEST(release_lets_go_of_one_rules_events_in_order)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "name=other,on=irq,vector=2,action=hold");
    bench_add(bench, "name=gate,on=irq,action=hold");
    for (unsigned vector = 1; vector <= 3; vector++) {
        bench_interrupt(bench, vector);
    }
    bench_wait(bench, 7 * TIME_S);
    ck_assert_uint_eq(bench_status(bench, "gate").held, 2);
    ck_assert(faults_release(bench->faults, " Gate", NULL));
    ck_assert_str_eq(bench->log->str, "");
    ck_assert(bench_interrupt(bench, 4));
    bench_wait(bench, TIME_S);
    ck_assert_str_eq(bench->log->str, "1@7s 3@7s ");
    ck_assert_uint_eq(bench_status(bench, "gate").held, 1);
    ck_assert_uint_eq(bench_status(bench, "other").held, 1);
}

TEST(release_needs_a_rule_that_holds)
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autoptr(GError) unknown = NULL, wrong = NULL;

    bench_add(bench, "name=lose,on=irq,action=drop");
    ck_assert(!faults_release(bench->faults, "loss", &unknown));
    ck_assert_str_eq(unknown->message,
                     "unknown rule 'loss'; did you mean 'lose'?");
    ck_assert(!faults_release(bench->faults, "lose", &wrong));
    ck_assert_str_eq(wrong->message,
                     "rule 'lose' holds nothing: its action is drop");
}

TEST(clear_retires_rules_and_frees_their_names)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "on=time,at=1s,action=fatal");
    bench_add(bench, "on=irq,vector=1,action=delay,time=2s");
    bench_add(bench, "name=gate,on=irq,action=hold");
    bench_interrupt(bench, 1);
    bench_interrupt(bench, 2);
    faults_clear(bench->faults);
    ck_assert(!bench_interrupt(bench, 3));
    bench_wait(bench, 9 * TIME_S);
    ck_assert_str_eq(bench->log->str, "2@0s 1@2s ");
    ck_assert(bench_status(bench, "gate").cleared);
    ck_assert_uint_eq(bench_status(bench, "gate").fired, 1);
    bench_add(bench, "name=gate,on=irq,action=hold");
    ck_assert(!bench_status(bench, "gate").cleared);
}

TEST(a_reset_forgets_events_and_keeps_rules)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "on=irq,vector=1,action=delay,time=2s");
    bench_add(bench, "name=gate,on=irq,action=hold");
    bench_interrupt(bench, 1);
    bench_interrupt(bench, 2);
    faults_cancel(bench->faults, bench);
    ck_assert(bench_interrupt(bench, 3));
    faults_cancel(bench->faults, bench->log);
    ck_assert(faults_release(bench->faults, "gate", NULL));
    bench_wait(bench, 9 * TIME_S);
    ck_assert_str_eq(bench->log->str, "3@0s ");
    ck_assert_uint_eq(bench_status(bench, "gate").fired, 2);
}

TEST(events_pass_while_too_many_are_held)
{
    g_autoptr(Bench) bench = bench_new(0);
    unsigned held = 0;

    bench_add(bench, "name=gate,on=irq,action=hold");
    g_test_expect_message(NULL, G_LOG_LEVEL_WARNING,
                          "*'gate' lets events pass*");
    for (unsigned i = 0; i < BACKLOG_MAX_EVENTS + 10; i++) {
        held += bench_interrupt(bench, 0);
    }
    g_test_assert_expected_messages();
    ck_assert_uint_eq(held, BACKLOG_MAX_EVENTS);
    ck_assert_uint_eq(bench_status(bench, "gate").fired, BACKLOG_MAX_EVENTS);
    faults_cancel(bench->faults, bench);
    ck_assert(bench_interrupt(bench, 0));
}
