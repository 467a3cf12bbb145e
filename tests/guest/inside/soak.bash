# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: bash soak.bash ROUNDS, in the main guest.
# Each round checks rping's data under faults that a card must ride out, and may
# then end the card's life in some way. The choices depend on $SOAK_SEED alone.
# shellcheck source=tests/guest/inside/traffic.bash
. ./traffic.bash
RANDOM=$SOAK_SEED

mild_faults=(
    'on=packet,action='{drop,duplicate,corrupt,'delay,time=3ms'}',probability=2'
    'on='{wqe,irq,command}',action=delay,time=2ms,probability=10'
    'on=irq,action=duplicate,probability=20'
)

unload() {
    grep -Po 'rnicemu\.drivers=\K\S+' /proc/cmdline | tr , '\n' | tac | xargs rmmod
}

reset_card() {
    unload && echo 1 >/sys/bus/pci/devices/0000:01:00.0/reset
}

replace_card() {
    rnicemu-ctl unplug && rnicemu-ctl plug
}

endings=(true true unload unload reset_card reset_card replace_card)

for ((round = 1; round <= $1; round++)); do
    for _ in 1 2; do
        fault=${mild_faults[RANDOM % ${#mild_faults[@]}]}
        rnicemu-ctl fault add "$fault,optional=yes" >/dev/null || exit
    done
    if ! run_rping peer1 30 2>/tmp/errors | grep -q 'rdma-ping-29:'; then
        cat /tmp/errors
        rnicemu-ctl fault list | grep live
        exit 1
    fi
    ending=${endings[RANDOM % ${#endings[@]}]}
    rnicemu-ctl clear && $ending && rnicemu-ctl up &&
        ping -qc 1 -w 60 "$PEER_IP" >/dev/null || exit
    echo "round $round: $ending"
done
