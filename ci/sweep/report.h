/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sweep's results. Free each text with g_free(). */
#ifndef RNICEMU_CI_SWEEP_REPORT_H
#define RNICEMU_CI_SWEEP_REPORT_H

#include "ci/sweep/points.h"

unsigned report_count(const GPtrArray *points, Grade grade);

char *report_table(const Plan *plan, const GPtrArray *points);
char *report_json(const Plan *plan, const GPtrArray *points);
char *report_junit(const Plan *plan, const GPtrArray *points);

#endif
