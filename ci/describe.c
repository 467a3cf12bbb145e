/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/describe.h"

#include <stdio.h>

int describe_main(int argc, char **argv)
{
    fputs("rnicemu describe: not available in this build\n", stderr);
    return 125;
}
