# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced after traffic.bash: what the tests of cxgb4 do in a guest.
# shellcheck source=tests/guest/inside/iwarp.bash
. ./iwarp.bash

# usage: cxgb4_steps SERVER NAME [WRAPPER...]. The steps are named NAME-WHAT.
cxgb4_steps() {
    local name
    step "$2-rping" "${@:3}" run_rping "$1"
    for name in send write read; do
        step "$2-$name" "${@:3}" run_perftest "$1" ${name}_bw -R -s 20000
    done
    step "$2-nvme" "${@:3}" run_nvme "$1"
}
