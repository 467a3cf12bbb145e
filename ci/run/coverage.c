/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/coverage.h"

#include "ci/run/child.h"
#include "ci/run/places.h"
#include "ci/run/say.h"

/* The files claim to be empty, which misleads all but a plain copy. */
#define COLLECT                                                           \
    "to=" COVERAGE_MOUNT "/%s && mkdir $to && cd /sys/kernel/debug/gcov " \
    "&& find . -name '*.gcda' -exec cp --parents --no-preserve=mode "     \
    "--sparse=never --reflink=never -t $to {} +"

static bool run_script(const char *verb, const Options *options)
{
    g_autofree char *script = place_source("ci/coverage.sh");

    return child_build(
        (const char *[]){ script, verb, options->coverage, NULL }, NULL);
}

bool coverage_prepare(const Options *options, GError **error)
{
    return !options->coverage || run_script("prepare", options) ||
           fail(error, "--coverage: cannot prepare '%s'", options->coverage);
}

Job *coverage_collect(Guest *guest)
{
    g_autofree char *script = g_strdup_printf(COLLECT, guest->name);

    if (guest_is_finished(guest)) {
        say("%s is down, so its coverage is lost", guest->name);
        return NULL;
    }
    return guest_start_script(guest, script);
}

void coverage_report(const Options *options, Outcome *outcome)
{
    if (!options->coverage || outcome->signal) {
        return;
    }
    if (run_script("report", options)) {
        say("the coverage is in %s/html/index.html", options->coverage);
    } else if (outcome->worst == PROBLEM_NONE) {
        /* Otherwise it would hide the reason why a guest is down. */
        outcome_report(outcome, PROBLEM_RUNNER, NULL, NULL,
                       "--coverage: cannot make the report");
    }
}
