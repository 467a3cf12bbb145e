/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which events a rule picks. */
#include "engine/wire/checksum.h"
#include "tests/unit/support/rule-bench.h"

/* An x for each of @count commands that a rule acts on, and a dot for others.
 */
static char *pattern(Bench *bench, unsigned count)
{
    char *picks = g_strnfill(count, '.');

    for (unsigned i = 0; i < count; i++) {
        picks[i] = bench_command(bench, CREATE_QP, 0) ? 'x' : '.';
    }
    return picks;
}

static char *pattern_of(uint64_t seed, const char *selectors, unsigned count)
{
    g_autoptr(Bench) bench = bench_new(seed);
    g_autofree char *rule =
        g_strconcat("on=command,action=drop,", selectors, NULL);

    bench_add(bench, rule);
    return pattern(bench, count);
}

static const char *const patterns[][2] = {
    { "", "xxxxxxxxxx" },
    { "skip=3", "...xxxxxxx" },
    { "times=2", "xx........" },
    { "times=0", ".........." },
    { "times=-1", "xxxxxxxxxx" },
    { "interval=3", "..x..x..x." },
    { "times=2,interval=3,skip=1", "...x..x..." },
    { "probability=0", ".........." },
    { "probability=100 %", "xxxxxxxxxx" },
};

TEST_EACH(selectors_apply_in_order, G_N_ELEMENTS(patterns))
{
    g_autofree char *picks = pattern_of(0, patterns[_i][0], 10);

    ck_assert_str_eq(picks, patterns[_i][1]);
}

static unsigned count_picks(const char *picks)
{
    unsigned count = 0;

    for (; *picks; picks++) {
        count += *picks == 'x';
    }
    return count;
}

TEST(probability_is_in_per_cent)
{
    g_autofree char *picks = pattern_of(1, "probability=0.5", 100000);

    ck_assert_uint_gt(count_picks(picks), 400);
    ck_assert_uint_lt(count_picks(picks), 600);
}

TEST(probability_comes_after_interval_and_before_times)
{
    g_autofree char *picks =
        pattern_of(1, "probability=10,interval=2,times=5", 1000);

    ck_assert_uint_eq(count_picks(picks), 5);
    for (unsigned i = 0; i < 1000; i += 2) {
        ck_assert_int_eq(picks[i], '.');
    }
}

/* Seeds get written into bug reports, so this must hold in every release. */
TEST(a_seed_always_picks_the_same_events)
{
    g_autofree char *picks = pattern_of(42, "name=loss,probability=30", 40);
    g_autofree char *high =
        pattern_of(42 + (1ULL << 32), "name=loss,probability=30", 40);
    g_autofree char *renamed = pattern_of(42, "name=other,probability=30", 40);

    ck_assert_str_eq(picks, "x.....x.....x.x.x.....x.....x..x........");
    ck_assert_str_ne(high, picks);
    ck_assert_str_ne(renamed, picks);
}

TEST(other_rules_and_events_do_not_change_the_picks)
{
    g_autofree char *alone = pattern_of(7, "name=loss,probability=30", 100);
    g_autoptr(Bench) bench = bench_new(7);

    bench_add(bench, "on=command,action=none,probability=50");
    bench_add(bench, "on=irq,action=drop,probability=50");
    bench_add(
        bench,
        "name=loss,on=command,opcode=CREATE_QP,action=drop,probability=30");
    for (unsigned i = 0; i < 100; i++) {
        bench_interrupt(bench, 0);
        bench_command(bench, QUERY_PORT, 0);
        ck_assert_int_eq(!bench_command(bench, CREATE_QP, 0), alone[i] == '.');
    }
}

TEST(every_rule_counts_and_the_first_that_fires_acts)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "name=count,on=command,action=none");
    bench_add(bench, "name=first,on=command,action=drop,times=2");
    bench_add(bench, "name=second,on=command,action=fail,skip=1,times=1");
    ck_assert(action_is(bench_command(bench, CREATE_QP, 0), ACTION_DROP));
    ck_assert(action_is(bench_command(bench, CREATE_QP, 0), ACTION_DROP));
    ck_assert(action_is(bench_command(bench, CREATE_QP, 0), ACTION_FAIL));
    ck_assert_ptr_null(bench_command(bench, CREATE_QP, 0));
    ck_assert_uint_eq(bench_status(bench, "count").fired, 4);
    ck_assert_uint_eq(bench_status(bench, "first").fired, 2);
    ck_assert_uint_eq(bench_status(bench, "second").matched, 4);
    ck_assert_uint_eq(bench_status(bench, "second").fired, 1);
}

TEST(after_starts_the_count_with_the_next_event)
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autofree char *picks = NULL;

    bench_add(bench, "name=third,on=command,action=none,skip=2");
    bench_add(bench, "on=command,action=drop,after=THIRD,skip=1,times=2");
    picks = pattern(bench, 8);
    ck_assert_str_eq(picks, "....xx..");
    ck_assert_uint_eq(bench_status(bench, "rule1").matched, 8);
}

TEST(an_action_on_the_card_uses_up_the_event)
{
    g_autoptr(Bench) bench = bench_new(0);

    bench_add(bench, "on=command,action=fatal");
    bench_add(bench, "on=command,action=drop");
    ck_assert_ptr_null(bench_command(bench, CREATE_QP, 0));
    ck_assert_str_eq(bench->log->str, "fatal@0s ");
    ck_assert_uint_eq(bench_status(bench, "rule2").fired, 0);
}

TEST(corruption_is_seeded_and_always_changes_something)
{
    g_autoptr(Bench) one = bench_new(5), same = bench_new(5);
    uint8_t reached[4] = { 0 };

    bench_add(one, "on=command,action=corrupt");
    bench_add(same, "on=command,action=corrupt");
    for (int i = 0; i < 500; i++) {
        uint8_t a[4] = { 0 }, b[4] = { 0 };

        action_alter(bench_command(one, CREATE_QP, 0), &(Record){ NULL, a, 4 },
                     1);
        action_alter(bench_command(same, CREATE_QP, 0), &(Record){ NULL, b, 4 },
                     1);
        ck_assert_mem_eq(a, b, 4);
        ck_assert_uint_ne(load_le(a, 4), 0);
        store_le(reached, 4, load_le(reached, 4) | load_le(a, 4));
    }
    ck_assert_uint_eq(load_le(reached, 4), UINT32_MAX);
}

TEST(corruption_never_keeps_an_internet_checksum)
{
    g_autoptr(Bench) bench = bench_new(5);
    uint8_t data[64] = { 1 };
    unsigned kept = 0;

    bench_add(bench, "on=command,action=corrupt");
    for (int i = 0; i < 20000; i++) {
        uint16_t before = checksum_add(0, data, sizeof(data));

        action_alter(bench_command(bench, CREATE_QP, 0),
                     &(Record){ NULL, data, sizeof(data) }, 1);
        kept += checksum_add(0, data, sizeof(data)) == before;
    }
    ck_assert_uint_eq(kept, 0);
}

TEST(only_kinds_with_a_rule_are_watched)
{
    g_autoptr(Bench) bench = bench_new(0);
    const unsigned *watched = faults_watched_kinds(bench->faults);

    ck_assert_uint_eq(*watched, 0);
    bench_add(bench, "on=irq,action=drop");
    ck_assert_uint_eq(*watched, 1U << EVENT_IRQ);
    faults_clear(bench->faults);
    ck_assert_uint_eq(*watched, 0);
}
