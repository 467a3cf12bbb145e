/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/timeline/timeline.h"

#include <stdio.h>

int timeline_main(int argc, char **argv)
{
    fputs("rnicemu timeline: not available in this build\n", stderr);
    return 125;
}
