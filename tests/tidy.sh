#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: tidy.sh CACHE FILE COMPILER-OPTION...
# Run clang-tidy, unless it has passed the same text with the same headers.
set -euo pipefail
cache=$1 file=$2
shift 2

key=$({
    clang-tidy --version
    cat .clang-tidy "$file"
    cc -E -P -dD "$@" "$file"
} | sha256sum | cut -c1-32)
[[ ! -e $cache/$key ]] || exit 0

if ! report=$(clang-tidy --quiet "$file" -- "$@" 2>&1); then
    echo "$report"
    exit 1
fi
mkdir -p "$cache"
touch "$cache/$key"
