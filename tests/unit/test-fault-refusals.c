/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every way in which a rule is refused, and the words for it. */
#include "fault/syntax.h"
#include "fault/rule.h"
#include "fault/text.h"
#include "tests/unit/support/rule-bench.h"

#define DROP "[a]\non = command\naction = drop\n"
#define COMMAND "[a]\non = command\n"
#define TIMER "[a]\non = time\naction = fatal\n"

static const struct {
    const char *file, *error;
} refusals[] = {
    { "", " the file is empty" },
    { "[a\n", "1: expected [NAME], not '[a'" },
    { "[]\n", "1: expected [NAME], not '[]'" },
    { "[a] b\n", "1: expected [NAME], not '[a] b'" },
    { "[a]\non command\n",
      "2: expected [NAME] or KEY = VALUE, not 'on command'" },
    { "[a]\n= drop\n", "2: the value 'drop' has no key" },
    { "[a]\non =\n", "2: 'on' has no value" },
    { "[a]\non = \"irq\" x\n", "2: stray 'x' after the value of 'on'" },
    { "[a\"b]\non = irq\n", "1: stray quote in the rule name a\"b" },
    { DROP "ACTION = hold\n", "4: 'ACTION' is given twice in one rule" },
    { DROP "name = b\n", "4: 'name' is given twice in one rule" },
    { DROP "opcode = 1\nmatch.opcode = 2\n",
      "5: 'opcode' is given twice in one rule" },
    { DROP "\n[A]\non = irq\naction = drop\n",
      "5: there is already a rule named 'A'" },

    { "[a]\naction = drop\n", "1: the rule needs 'on', as in on = command" },
    { "[a]\nno = command\n", "2: unknown key 'no'; did you mean 'on'?" },
    { "[a]\non = comand\n",
      "2: unknown trigger 'comand'; did you mean 'command'?" },
    { "[a]\non = irq\n",
      "1: the rule needs 'action', one of: none, drop, delay, hold, duplicate, "
      "emit, fatal, offline, link-down" },
    { COMMAND "action = dorp\n",
      "3: unknown action 'dorp'; did you mean 'drop'?" },
    { "[a]\non = dma\naction = delay\n",
      "3: action = delay makes no sense for on = dma on toy; use one of: none, "
      "drop, fail, corrupt, emit, fatal, offline, link-down" },
    { "[a]\non = register\naction = duplicate\n",
      "3: action = duplicate makes no sense for on = register, dir = read on "
      "toy; use one of: none, drop, set, corrupt, emit, fatal, offline, "
      "link-down" },

    { DROP "opcod = 1\n", "4: unknown key 'opcod'; did you mean 'opcode'?" },
    { DROP "opcode = CRAETE_QP\n",
      "4: unknown opcode 'CRAETE_QP'; did you mean 'CREATE_QP'?" },
    { DROP "opcode = TOY_CMD_OP_DESTROY_QP\n",
      "4: unknown opcode 'TOY_CMD_OP_DESTROY_QP'; did you mean 'DESTROY_QP'?" },
    { DROP "depth = 1\n",
      "4: unknown key 'depth'; did you mean 'match.depth'?" },
    { DROP "match.dpeth = 1\n",
      "4: unknown field to match 'dpeth'; did you mean 'depth'?" },
    { DROP "match.depth = 1\nopcode = QUERY_PORT\n",
      "4: the field 'depth' needs opcode = CREATE_QP" },
    { DROP "match.depth = 65536\n",
      "4: match.depth: 65536 does not fit in 16 bits" },
    { "[a]\non = register\nregister = 0x10\naction = drop\n",
      "3: register takes a name; for an offset, use match.offset = 0x10" },

    { DROP "skip = -1\n",
      "4: skip: '-1' is not a whole number such as 12 or 0xc" },
    { DROP "times = 1,000\n",
      "4: times: '1,000' is not a whole number such as 12 or 0xc" },
    { DROP "times = 18446744073709551616\n",
      "4: times: 18446744073709551616 does not fit in 64 bits" },
    { DROP "interval = 0\n", "4: interval must be 1 or more" },
    { DROP "probability = 101\n", "4: probability: '101' is not a percentage "
                                  "from 0 to 100, such as 2 or 0.5" },
    { DROP "probability = 0,5\n", "4: probability: '0,5' is not a percentage "
                                  "from 0 to 100, such as 2 or 0.5" },
    { DROP "probability = nan\n", "4: probability: 'nan' is not a percentage "
                                  "from 0 to 100, such as 2 or 0.5" },
    { DROP "optional = yse\n",
      "4: unknown value of optional 'yse'; did you mean 'yes'?" },
    { DROP "after = frist\n[first]\non = irq\naction = none\n",
      "4: unknown rule 'frist'; did you mean 'first'?" },
    { DROP "after = b\n[b]\non = irq\naction = none\nafter = a\n",
      "4: 'a' waits for itself through 'after', so it cannot fire" },

    { COMMAND "action = delay\n", "1: action = delay needs 'time'" },
    { COMMAND "action = delay\ntime = 20\n",
      "4: time: '20' needs a unit: ns, us, ms, s, m or h" },
    { DROP "time = 1s\n",
      "4: 'time' makes no sense with on = command and action = drop" },
    { DROP "at = 1s\n",
      "4: 'at' makes no sense with on = command and action = drop" },
    { COMMAND "action = fail\nstatus = BAD_PARM\n",
      "4: unknown status 'BAD_PARM'; did you mean 'BAD_PARAM'?" },
    { COMMAND "action = fail\nstatus = 0x100\n",
      "4: status: 0x100 does not fit in 8 bits" },
    { "[a]\non = dma\naction = fail\nstatus = 1\n",
      "4: on toy, a failed dma has no status" },
    { COMMAND "action = set\n", "1: action = set needs 'field'" },
    { COMMAND "action = set\nfield = qpn\nvalue = 1\n",
      "4: the field 'qpn' needs opcode = CREATE_QP" },
    { COMMAND "opcode = CREATE_QP\naction = set\nfield = qnp\n",
      "5: unknown field to set 'qnp'; did you mean 'qpn'?" },
    { COMMAND "opcode = CREATE_QP\naction = set\nfield = qpn\n",
      "1: action = set needs 'value'" },
    { COMMAND "action = emit\n", "1: action = emit needs 'event'" },
    { COMMAND "action = emit\nevent = overrun\n",
      "4: unknown event 'overrun'; did you mean 'CQ_OVERRUN'?" },
    { COMMAND "action = emit\nevent = CQ_OVERRUN\nwith.cq = 1\n",
      "5: unknown parameter 'cq'; did you mean 'cqn'?" },
    { TIMER "syndrome = 1\nwith.syndrome = 2\n",
      "5: 'syndrome' is given twice in one rule" },

    { TIMER "every = 10us\n", "4: every must be 1ms or more" },
    { TIMER "from = comand\n",
      "4: unknown value of from 'comand'; did you mean 'command'?" },
    { TIMER "from = after\n", "4: from = after needs 'after'" },
    { TIMER "skip = 1\n", "1: without 'every' the time comes only once, so "
                          "with 'skip' or 'interval' the rule cannot fire" },
};

/* A refused file adds none of its rules. */
static void assert_refused(const char *file, gssize size, const char *expected)
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autofree char *error = bench_add_file(bench, file, size);
    g_autofree char *whole = g_strconcat("rules.ini:", expected, NULL);
    g_autoptr(GArray) rules = faults_list(bench->faults);

    ck_assert_pstr_eq(error, whole);
    ck_assert_uint_eq(rules->len, 0);
    bench_add(bench, "name=a,on=irq,action=drop");
}

TEST(a_refusal_gives_file_line_and_reason)
{
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        assert_refused(refusals[i].file, -1, refusals[i].error);
    }
}

TEST(lines_are_counted_whatever_ends_them)
{
    assert_refused("# x\r\n\r\n[a]\ron = irq\n\naction = x\r\nskip = y", -1,
                   "7: skip: 'y' is not a whole number such as 12 or 0xc");
}

TEST(a_binary_file_is_refused)
{
    assert_refused("[a]\0\1", 5, " not a text file; save it as UTF-8");
}

TEST(control_characters_stay_out_of_messages)
{
    assert_refused("\033[2J", -1,
                   "1: expected [NAME] or KEY = VALUE, not '\ufffd[2J'");
}

TEST(a_rule_on_the_command_line_is_quoted)
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autoptr(GError) error = NULL;

    ck_assert(!faults_add_rule(bench->faults, "on=irq,drop", &error));
    ck_assert_str_eq(
        error->message,
        "fault rule 'on=irq,drop': expected KEY=VALUE, not 'drop'");
}

TEST(a_refused_rule_uses_up_no_name)
{
    g_autoptr(Bench) bench = bench_new(0);

    ck_assert(
        !faults_add_rule(bench->faults, "on=irq,action=drop,after=x", NULL));
    ck_assert_str_eq(faults_add_rule(bench->faults, "on=irq,action=drop", NULL),
                     "rule1");
}

TEST(files_that_cannot_be_read_are_named)
{
    static const char *const cases[][2] = {
        { "/nonexistent/x", "/nonexistent/x: No such file or directory" },
        { "/", "/: Is a directory" },
        { "/dev/zero", "/dev/zero: larger than the limit of 4 MiB" },
    };
    g_autoptr(Bench) bench = bench_new(0);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        ck_assert(!faults_add_file(bench->faults, cases[i][0], &error));
        ck_assert_str_eq(error->message, cases[i][1]);
    }
}

static void assert_accepted(const char *file)
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autofree char *error = bench_add_file(bench, file, -1);

    ck_assert_pstr_eq(error, NULL);
}

TEST(the_size_of_a_file_is_limited)
{
    g_autofree char *file = g_strnfill(TEXT_MAX_FILE_SIZE + 1, '#');

    for (size_t i = 0; i < TEXT_MAX_FILE_SIZE; i += 1000) {
        file[i] = '\n';
    }
    assert_refused(file, -1, " larger than the limit of 4 MiB");
    assert_accepted(file + 1);
}

TEST(the_length_of_a_line_is_limited)
{
    g_autoptr(Bench) bench = bench_new(0);
    g_autofree char *line = g_strnfill(SYNTAX_MAX_LINE + 1, '#');
    g_autoptr(GError) error = NULL;

    assert_refused(line, -1, "1: longer than the limit of 4096 bytes a line");
    assert_accepted(line + 1);
    ck_assert(!faults_add_rule(bench->faults, line, &error));
    ck_assert_str_eq(error->message,
                     "a fault rule is longer than the limit of 4096 bytes");
}

TEST(the_number_of_rules_is_limited)
{
    g_autoptr(GString) file = g_string_new("[0]\non=irq\naction=none\n\n");

    for (int i = 1; i < RULE_MAX_COUNT; i++) {
        g_string_append_printf(file, "[%d]\non=irq\naction=none\nafter=%d\n", i,
                               i - 1);
    }
    assert_accepted(file->str);
    g_string_append(file, DROP);
    assert_refused(file->str, -1, "40001: more than the limit of 10000 rules");
}

TEST(names_and_keys_are_limited)
{
    g_autoptr(GString) file = g_string_new(NULL);

    g_string_printf(file, "[%065d]\non = irq\naction = drop\n", 0);
    assert_refused(file->str, -1, "1: a rule's name has at most 64 characters");
    g_string_truncate(file, 0);
    for (int i = 0; i <= DRAFT_MAX_SETTINGS; i++) {
        g_string_append_printf(file, "match.f%d = 1\n", i);
    }
    assert_refused(file->str, -1, "65: more than the limit of 64 keys a rule");
}
