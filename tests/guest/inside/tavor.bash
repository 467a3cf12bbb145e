# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced in the main guest, after traffic.bash and ethernet.bash.

# usage: tavor_steps SERVER. The steps have the names of roce_steps.
tavor_steps() {
    local name
    step "$1-2048-rping" run_rping "$1"
    step "$1-2048-verify" both "$1" 'rnicemu-verify --rounds 20'
    step "$1-2048-pingpong" run_pingpong "$1" rc -c -s 10000 -m 2048
    step "$1-2048-send" run_perftest "$1" send_bw
    step "$1-2048-write" run_perftest "$1" write_bw -t 16 -l 4 -Q 4
    # ib_mthca sets aside room for four reads in each QP.
    for name in read atomic; do
        step "$1-2048-$name" run_perftest "$1" ${name}_bw -o 4
    done
    pingpong_steps "$1" uc ud srq
}
