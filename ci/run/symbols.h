/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds files and lines to the stacks in a kernel's report. */
#ifndef RNICEMU_CI_RUN_SYMBOLS_H
#define RNICEMU_CI_RUN_SYMBOLS_H

#include "ci/run/images.h"

/* What it cannot place stays as it is. Free the result with g_free(). */
char *symbols_annotate(const Images *images, const char *report);

#endif
