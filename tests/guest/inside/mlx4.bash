# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced in the main guest, after traffic.bash: steps for both links of mlx4.
# shellcheck disable=SC2016 # each guest expands its own variables

# usage: service_steps SERVER KIND...
service_steps() {
    local kind
    for kind in "${@:2}"; do
        step "$1-$kind" run_pingpong "$1" "$kind"
    done
}

reload_steps() {
    step unload modprobe -r -a "$@"
    step left rnicemu-ctl objects
    step reload rnicemu-ctl up
    step again run_rping main 3
}

# It spins once its device has gone.
stop_opensm() {
    pkill -x opensm
    while pgrep -x opensm >/dev/null; do sleep 0.1; done
}

run_ibping() {
    local lid code=0
    lid=$(on peer1 'cat /sys/class/infiniband/$RDMA_DEV/ports/1/lid')
    on peer1 'exec ibping -S' &
    until_true ibping -c 1 -t 2000 "$lid" >/dev/null
    ibping -c 2 -t 5000 "$lid" || code=$?
    on peer1 'pkill -x ibping'
    wait
    return $code
}
