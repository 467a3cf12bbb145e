/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/sweep/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

#include "ci/run/outcome.h"
#include "ci/run/say.h"
#include "ci/sweep/report.h"
#include "ci/sweep/trials.h"

/* A run hangs once it takes this long: a driver may wait a minute or two. */
#define LIMIT_SECONDS 180
#define LIMIT_CLEAN_RUNS 4

/* Results of another command, or of a sweep still running, must not mix in. */
static bool claim_folder(const Plan *plan, GError **error)
{
    g_autofree char *points = g_build_filename(plan->folder, "points", NULL);
    g_autofree char *path = g_build_filename(plan->folder, "command", NULL);
    g_autofree char *line = plan_run_line(plan, (const char *[]){ NULL });
    g_autofree char *before = NULL;
    g_autoptr(GDir) folder = g_dir_open(plan->folder, 0, NULL);

    if (g_file_get_contents(path, &before, NULL, NULL) ?
            !g_str_equal(before, line) :
            folder && g_dir_read_name(folder)) {
        return fail(error,
                    "'%s' holds another sweep or other files; remove it, or "
                    "choose a folder with --out",
                    plan->folder);
    }
    if (g_mkdir_with_parents(plan->folder, 0777) ||
        flock(open(plan->folder, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB)) {
        return fail(error, "cannot use '%s': %s", plan->folder,
                    errno == EWOULDBLOCK ? "a sweep is running there" :
                                           g_strerror(errno));
    }
    return g_file_set_contents(path, line, -1, error) &&
           (!g_mkdir_with_parents(points, 0777) ||
            fail(error, "cannot make '%s': %s", points, g_strerror(errno)));
}

/* In place, because the user's path may be a link or a device. */
static bool write_copy(const char *path, const char *text, GError **error)
{
    return !path || g_file_set_contents_full(path, text, -1, 0, 0666, error);
}

static bool write_results(const Plan *plan, const GPtrArray *points,
                          GError **error)
{
    g_autofree char *table = report_table(plan, points);
    g_autofree char *json = report_json(plan, points);
    g_autofree char *xml = report_junit(plan, points);
    g_autofree char *json_path =
        g_build_filename(plan->folder, "results.json", NULL);
    g_autofree char *xml_path =
        g_build_filename(plan->folder, "results.xml", NULL);

    fputs(table, stdout);
    return write_copy(json_path, json, error) &&
           write_copy(xml_path, xml, error) &&
           write_copy(plan->result, json, error) &&
           write_copy(plan->junit, xml, error);
}

/* The number of findings means nothing once @error is set. */
static unsigned sweep(Plan *plan, GError **error)
{
    g_autofree char *trace =
        g_build_filename(plan->folder, "clean.jsonl", NULL);
    Verdict clean;

    if (!claim_folder(plan, error) ||
        !trials_run_clean(plan, trace, &clean, error)) {
        return 0;
    }
    if (!plan->has_timeout) {
        plan->seconds =
            LIMIT_SECONDS + LIMIT_CLEAN_RUNS * clean.milliseconds / 1000;
    }
    g_autoptr(GPtrArray) points = points_find(plan, trace, error);
    if (!points || !trials_run(plan, points, false, error)) {
        return 0;
    }
    g_autoptr(GPtrArray) leaders = points_group(points);
    if (trials_run(plan, leaders, true, error) &&
        write_results(plan, points, error) && !leaders->len &&
        report_count(points, GRADE_NOT_JUDGED)) {
        fail(error, "some runs gave no result; the same command tries them "
                    "again");
    }
    return leaders->len;
}

int sweep_main(int argc, char **argv)
{
    static Plan plan;
    g_autoptr(GError) error = NULL;
    unsigned findings = 0;

    signal(SIGCHLD, SIG_DFL);
    if (plan_parse(&plan, argc, argv, &error)) {
        if (plan.help) {
            plan_print_help();
        } else {
            findings = sweep(&plan, &error);
        }
    }
    if (error) {
        fprintf(stderr, "rnicemu: %s\n", error->message);
        return STATUS_RUNNER;
    }
    return findings > 0;
}
