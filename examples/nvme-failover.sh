#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: nvme-failover.sh [RNICEMU-RUN-OPTION...]
# fio writes and verifies over NVMe-oF while the link flaps, the card's firmware
# dies and the target freezes. No write may fail, and no data may be lost.
set -euo pipefail

if [[ ! -v RDMA_DEV ]]; then
    exec rnicemu run --device mlx5 --package fio --timeout 15m "$@" \
        --peer rxe --peer-cmd 'rnicemu-nvme serve' \
        --peer-ready 'test -e /sys/kernel/config/nvmet/ports/1/subsystems/*' \
        -- bash -c "$(<"$0")" </dev/null
fi

# From here on, this runs in the main guest.
connect() {
    rnicemu-nvme connect "$PEER_IP" --queue-size 16 --keep-alive-tmo 5 \
        --reconnect-delay 1 --ctrl-loss-tmo -1 >/dev/null
}

await_log() {
    until [[ $(dmesg) =~ $1 ]]; do sleep 0.2; done
}

link_flaps() {
    rnicemu-ctl fault add on=time,action=link-down,time=1s
    sleep 2
    rnicemu-ctl fault add on=time,action=link-down,time=1s
}

# The driver's recovery replaces the RDMA device, and the controller with it.
firmware_dies() {
    rnicemu-ctl fault add on=time,action=fatal,with.rfr=1
    await_log 'recovery succeeded'
    rnicemu-ctl up
    until connect; do sleep 1; done
}

target_freezes() {
    rnicemu-ctl power peer1 pause
    await_log 'Reconnecting in'
    rnicemu-ctl power peer1 resume
}

# usage: run_fio PART [OPTION...]. Each part is 8 MiB of the disk.
run_fio() {
    fio --name="part$1" --filename=/dev/nvme0n1 --offset=$(($1 * 8))M --size=8M \
        --direct=1 --ioengine=libaio --iodepth=8 --rw=randwrite --bs=32k \
        --verify=crc32c --verify_fatal=1 --verify_state_save=0 "${@:2}" |
        grep -E 'err=|WRITE:|READ:|verify'
}

writes() {
    awk '{ print $5 }' /sys/block/nvme0n1/stat
}

connect
# Keep the disk, and its requests, while it has no controller.
echo 600 >/sys/block/nvme0n1/delayed_removal_secs

faults=(link_flaps firmware_dies target_freezes)
for part in "${!faults[@]}"; do
    echo "=== ${faults[part]}"
    dmesg -C
    before=$(writes)
    run_fio "$part" --rate_iops=,50 &
    while (($(writes) == before)) && kill -0 $!; do sleep 0.1; done
    "${faults[part]}"
    wait $!
done

echo '=== all parts once more'
for part in "${!faults[@]}"; do
    run_fio "$part" --verify_only
done
echo 'No data was lost.'
