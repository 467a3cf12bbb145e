#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The guests that a command finds, and rnicemu-ctl's power over the peer.

load helpers

setup_file() {
    # shellcheck disable=SC2016 # the peer expands it
    boot_once pair --device rxe --peer rxe --mtu 4200 --cpus 2 --memory 300M \
        --iommu --env 'GREETING=a b=c' --append 'brd.rd_nr=3' \
        --pcap "$BATS_FILE_TMPDIR/a wire,1.pcap" \
        --peer-cmd 'echo "boot $BOOT_COUNT"; printf unfinished >&2
                    sleep 1; touch /tmp/ready; sleep infinity' \
        --peer-ready 'test -e /tmp/ready' <<'END'
in_peer() { rnicemu-ctl exec peer1 -- "$@"; }
reaches_peer() { ping -c 1 -W "$1" peer1; }
step ready in_peer test -e /tmp/ready
step variables env
step peer-variables in_peer env
step gid cat "/sys/class/infiniband/$RDMA_DEV/ports/1/gids/$RDMA_GID_INDEX"
step ping6 ping -c 1 -M do -s 4000 "$PEER_IP6"
step machine sh -c 'nproc; ls /sys/class/iommu; grep MemTotal /proc/meminfo; ulimit -l'
step parameter sh -c 'modprobe brd && cat /sys/module/brd/parameters/rd_nr'
step names sh -c 'cat /etc/nvme/hostnqn; rnicemu-ctl exec peer1 cat /etc/nvme/hostnqn'
step random sh -c 'dmesg | grep crng'
step up-again rnicemu-ctl up

head -c 1000000 /dev/urandom >/tmp/data
in_peer sh -c 'cat; echo complaint >&2; exit 7' </tmp/data >/tmp/copy 2>/tmp/errors
step exec-streams sh -c "echo $?; cmp /tmp/data /tmp/copy && cat /tmp/errors"
step exec-missing in_peer no-such-program
step no-guest rnicemu-ctl exec peer2 true
step no-card rnicemu-ctl fault list
step own-power rnicemu-ctl power main off

rnicemu-ctl power peer1 pause
step paused reaches_peer 0.5
rnicemu-ctl power peer1 resume
step resumed reaches_peer 60
step cut-off in_peer sh -c 'echo; sleep infinity' &
until [[ -s cut-off.output ]]; do sleep 0.1; done
rnicemu-ctl power peer1 off
wait
step off reaches_peer 0.5
step exec-off in_peer true
rnicemu-ctl power peer1 reset
step restarted in_peer printenv BOOT_COUNT
step back reaches_peer 60
in_peer sh -c 'until test -e /tmp/ready; do sleep 0.1; done'
rnicemu-ctl power peer1 off
END
}

@test "a run passes although its peer was switched off" {
    recall pair
    expect_status 0
    expect_no_line '^rnicemu:'
}

@test "a peer's output is labelled, and its command starts again after a reset" {
    recall pair
    expect_output $'peer1: boot 1\npeer1: unfinished\npeer1: boot 2\npeer1: unfinished'
}

@test "the command starts when --peer-ready has succeeded" {
    recall pair ready
    expect_status 0
}

@test "each guest has its variables" {
    recall pair variables
    for line in RDMA_DEV=rxe0 RDMA_NETDEV=eth0 SELF_IP=10.77.0.1 PEER_IP=10.77.0.2 \
        SELF_IP6=fd77::1 PEER_IP6=fd77::2 BOOT_COUNT=1 PWD=/share 'GREETING=a b=c'; do
        expect_line "^$line$"
    done
    recall pair peer-variables
    for line in SELF_IP=10.77.0.2 PEER_IP=10.77.0.1 PEER_IP6=fd77::1 'GREETING=a b=c'; do
        expect_line "^$line$"
    done
    recall pair gid
    expect_output 0000:0000:0000:0000:0000:ffff:0a4d:0001
}

@test "--mtu, --cpus, --memory, --iommu and --append take effect" {
    recall pair ping6
    expect_status 0
    recall pair machine
    expect_line '^2$'
    expect_line '^dmar0$'
    expect_line '^MemTotal: +2[0-9]{5} kB$'
    expect_line '^unlimited$'
    recall pair parameter
    expect_output 3
}

@test "each guest has an NVMe host name of its own" {
    recall pair names
    [[ ${lines[0]} == nqn.* && ${lines[1]} == nqn.* && ${lines[0]} != "${lines[1]}" ]]
}

@test "the kernel has its entropy from the start" {
    recall pair random
    expect_line '^\[ *[0-9.]+\] random: crng init done'
}

@test "rnicemu-ctl up can be repeated" {
    recall pair up-again
    expect_status 0
}

@test "--pcap and --logs leave their files" {
    (($(stat -c %s "$BATS_FILE_TMPDIR/a wire,1.pcap") > 8000))
    grep -q 'rdma_rxe: loaded' "$BATS_FILE_TMPDIR/pair/logs/peer1.console.log"
    [[ -e $BATS_FILE_TMPDIR/pair/logs/main.qemu.log ]]
}

@test "rnicemu-ctl exec passes streams and status" {
    recall pair exec-streams
    expect_output $'7\ncomplaint'
    recall pair exec-missing
    expect_status 127
}

@test "rnicemu-ctl refuses what cannot be done" {
    recall pair no-guest
    expect_status 2
    recall pair no-card
    expect_line 'rxe is no card'
    recall pair own-power
    expect_line 'cannot stop itself'
}

@test "a paused peer is silent until it resumes" {
    recall pair paused
    expect_status 1
    recall pair resumed
    expect_status 0
}

@test "a peer that is off is silent until it is reset" {
    recall pair cut-off
    expect_status 255
    expect_line 'peer1 went down'
    recall pair off
    expect_status 1
    recall pair exec-off
    expect_line 'peer1 is off'
    recall pair restarted
    expect_output 2
    recall pair back
    expect_status 0
}
