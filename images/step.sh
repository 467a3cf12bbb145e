#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: step.sh TITLE DIRECTORY RECIPE [ARGUMENT...]
# Run a recipe once in its cache directory, with a lock, a log and progress.
# A recipe must be able to continue from what an interrupted run left.
set -euo pipefail
title=$1 dir=$2
shift 2

mkdir -p "$dir"
exec 9>"$dir.lock"
flock -n 9 || {
    echo "  WAIT    $title: another build is making it"
    flock 9
}
[[ ! -e $dir/.done ]] || exit 0

show_progress() {
    while sleep 20 >/dev/null 2>&1; do
        printf '          %s, %d:%02d: %.70s\n' "$title" $((SECONDS / 60)) \
            $((SECONDS % 60)) "$(tail -n 1 "$dir.log" | tr -s ' ')"
    done
}

echo "  BUILD   $title (log: $dir.log)"
show_progress 9>&- &
trap 'kill $!' EXIT

cd "$dir"
if ! env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u CFLAGS -u LDFLAGS "$@" \
    >"$dir.log" 2>&1 </dev/null; then
    tail -n 30 "$dir.log" >&2
    echo "$title failed; the whole log is $dir.log" >&2
    exit 1
fi
grep '^notice: ' "$dir.log" || true
touch .done
printf '  DONE    %s in %d:%02d\n' "$title" $((SECONDS / 60)) $((SECONDS % 60))
