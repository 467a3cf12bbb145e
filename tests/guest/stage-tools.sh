#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: stage-tools.sh FOLDER
# Fill a folder for --share with what the tests use inside a guest.
set -euo pipefail
here=$(dirname "$0")
mkdir -p "$1"
cp "$here"/inside/* "$1"
cc -D_GNU_SOURCE -Wall -Wextra -Werror -shared -fPIC -o "$1/perftest-order.so" \
    "$here/perftest-order.c"
