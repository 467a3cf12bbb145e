#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: coverage.sh prepare|report FOLDER
# The guests save their counters as FOLDER/gcda/GUEST/PATH-OF-THE-OBJECT.gcda.
set -euo pipefail
mkdir -p -- "$2"
cd -- "$2"

if [[ $1 == prepare ]]; then
    if ! command -v lcov >/dev/null; then
        echo "Install lcov, and libjson-xs-perl, without which it is slow." >&2
        exit 1
    fi
    rm -rf gcda html/index.html coverage.info
    exec mkdir gcda
fi

if [[ -z $(find gcda -name '*.gcda' -print -quit) ]]; then
    echo "Nothing was counted. Put 'GCOV_PROFILE := y' in the driver's Makefile." >&2
    exit 1
fi
find gcda -name '*.gcda' | while read -r file; do
    object=${file%.gcda}
    ln -s "/${object#gcda/*/}.gcno" "$object.gcno"
done

# From version 2 on, lcov stops at oddities that every kernel has.
lenient=()
if [[ $(lcov --version) != *' 1.'* ]]; then
    lenient=(--ignore-errors 'inconsistent,mismatch,negative,unused')
fi
# lcov's own command lines do not survive every folder's name.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mv gcda "$scratch"
lcov --quiet "${lenient[@]}" --capture --directory "$scratch/gcda" \
    --exclude '*/include/*' --output-file "$scratch/all.info" \
    2> >(grep -v '^Subroutine .* redefined' >&2)
lcov --quiet "${lenient[@]}" --add-tracefile "$scratch/all.info" --output-file coverage.info
genhtml --quiet "${lenient[@]}" --output-directory html coverage.info
lcov "${lenient[@]}" --summary coverage.info 2>&1 | grep -E '^ +(lines|functions)'
