# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Load it after helpers and cards.

# usage: [MODULE=FILE.ko] [WARN=REGEX] expect_recovery CARD PEER WAY...
# The ways are functions of inside/recovery.bash, which one boot runs in turn.
expect_recovery() {
    local way
    boot_with_tools "$1" --device "$1" --peer "$2" --timeout "${GUEST_TIMEOUT:-20m}" \
        ${MODULE:+--module "$MODULE"} ${WARN:+--allow-warn "$WARN"} \
        --env "WAYS=${*:3}" <<'END'
. ./recovery.bash
for way in $WAYS; do
    step "$way" "$way"
done
END
    for way in "${@:3}"; do
        expect_step "$1" "$way" '^the (card|netdev) works again$'
    done
    recall "$1"
    expect_status 0
}
