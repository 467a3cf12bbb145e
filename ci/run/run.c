/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/run.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdio.h>

#include "ci/channel/sink.h"
#include "ci/run/accelerator.h"
#include "ci/run/coverage.h"
#include "ci/run/director.h"
#include "ci/run/junit.h"
#include "ci/run/qemu-command.h"
#include "ci/run/say.h"

/* For the last messages of a run that was cut short. */
#define LAST_WORDS_SECONDS 3

static Outcome outcome;

static gboolean on_signal(void *number)
{
    if (!outcome.signal) {
        outcome.signal = GPOINTER_TO_INT(number);
        outcome_report(&outcome, PROBLEM_SIGNAL, NULL, NULL, "stopped: %s",
                       g_strsignal(outcome.signal));
    }
    return G_SOURCE_CONTINUE;
}

static void catch_signals(void)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;

        /* As under nohup. */
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) {
            g_unix_signal_add(numbers[i], on_signal,
                              GINT_TO_POINTER(numbers[i]));
        }
    }
}

static void report_error(GError **error)
{
    outcome_report(&outcome, PROBLEM_RUNNER, NULL, NULL, "%s",
                   (*error)->message);
    g_clear_error(error);
}

/* A file that cannot be written is reported once, and then forgotten. */
static bool write_result(const char *option, const char **path,
                         const char *text)
{
    if (!*path) {
        return true;
    }
    FILE *file = fopen(*path, "we");
    bool written = file && fputs(text, file) >= 0;

    if ((file && fclose(file)) || !written) {
        outcome_report(&outcome, PROBLEM_RUNNER, NULL, NULL,
                       "%s: cannot write '%s': %s", option, *path,
                       g_strerror(errno));
        *path = NULL;
    }
    return *path;
}

static void write_results(Options *options)
{
    g_autofree char *xml =
        options->junit ? junit_text(options, &outcome) : NULL;

    write_result("--junit", &options->junit, xml);

    g_autofree char *json = outcome_to_json(&outcome);
    write_result("--result", &options->result, json);
}

static bool carry_out(Options *options, GError **error)
{
    static Images images;

    if (options->help) {
        options_print_help();
        return true;
    }
    /* An earlier run's result must not outlast a run that is killed. */
    if (!write_result("--result", &options->result, "") ||
        !write_result("--junit", &options->junit, "")) {
        return true;
    }
    if (!accelerator_choose(options, error) ||
        !images_prepare(&images, options, error) ||
        !coverage_prepare(options, error)) {
        return false;
    }
    if (options->print_qemu) {
        for (unsigned i = 0; i < options->guest_count; i++) {
            qemu_command_print(options, &images, i);
        }
        return true;
    }
    catch_signals();
    direct_run(options, &images, &outcome);
    coverage_report(options, &outcome);
    return true;
}

static gboolean keep_waking(void *unused)
{
    return G_SOURCE_CONTINUE;
}

static void flush_messages(void)
{
    guint timer = g_timeout_add_seconds(1, keep_waking, NULL);
    int64_t deadline = INT64_MAX;

    while (sink_is_busy(STREAM_ERROR) && g_get_monotonic_time() < deadline) {
        if (deadline == INT64_MAX && (outcome.signal || outcome.timed_out)) {
            deadline = g_get_monotonic_time() +
                       LAST_WORDS_SECONDS * G_TIME_SPAN_SECOND;
        }
        g_main_context_iteration(NULL, true);
    }
    g_source_remove(timer);
}

int run_main(int argc, char **argv)
{
    static Options options;
    GError *error = NULL;

    signal(SIGPIPE, SIG_IGN);
    /* If this were inherited as ignored, no child's status could be had. */
    signal(SIGCHLD, SIG_DFL);
    outcome_init(&outcome);
    if (!options_parse(&options, argc, argv, &error) ||
        !carry_out(&options, &error)) {
        report_error(&error);
    }
    if (sink_error() || fflush(stdout)) {
        outcome_report(&outcome, PROBLEM_RUNNER, NULL, NULL,
                       "cannot write the output: %s",
                       g_strerror(sink_error() ?: errno));
    }
    write_results(&options);
    flush_messages();
    if (outcome.signal) {
        /* So that a calling shell stops too. */
        signal(outcome.signal, SIG_DFL);
        raise(outcome.signal);
    }
    return outcome_status(&outcome);
}
