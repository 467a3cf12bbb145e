#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: summary.sh TAP-FILE...
# Print each failure and the totals. Fail if any test has, or if none ran.
awk '
    FNR == 1 { failing = 0 }
    /^ok/ { failing = 0; if (/# skip/) skipped++; else passed++ }
    /^not ok/ { failing = 1; failed++; printf "\n%s: ", FILENAME }
    failing
    END {
        if (skipped) printf "%d skipped\n", skipped
        printf "%d passed, %d failed\n", passed, failed
        exit failed || !passed
    }
' "$@"
