#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Three guests on the switch, with a tap device, the host and a plain user. All
# of it is in a network namespace of the test's own, which has nothing else.
# shellcheck disable=SC2016 # the guests expand what is quoted

load helpers
load cards

# The namespace has a server on its loopback interface, and one on the tap.
in_namespace() {
    local folder=$BATS_FILE_TMPDIR
    mkdir -m 777 "$folder/lan"
    ip link set lo up
    ip tuntap add tap0 mode tap
    ip address add 10.77.0.100/24 dev tap0
    ip link set tap0 up
    timeout 10m nc -Nl 127.0.0.1 7000 <<<'from the host' >"$folder/host" &
    timeout 10m nc -Nl 10.77.0.100 7001 <<<'from the tap' >"$folder/tap" &
    boot_with_tools lan --device erdma-roce --net user --net tap=tap0 \
        --user tester --memory 300M --junit "$folder/a b,ü.xml" \
        --peer rxe --peer-cmd 'id -un; rnicemu-verify --rounds 5' \
        --peer rxe <<'END'
step user sh -c 'id -un; echo $HOME; touch $HOME/file /dev/stdout; ibv_devices; ! ip link del lo'
step root rnicemu-ctl exec main id -un
step verify rnicemu-verify --rounds 5 peer1
on peer2 'rping -s -C 3 -a $SELF_IP' &
on peer2 'until [[ $(rdma res show cm_id state LISTEN) ]]; do :; done'
rnicemu-ctl power peer1 pause
on peer2 'ping -qfc 300 -l 300 -s 60000 -W 0.1 -b 10.77.0.255' &>/dev/null
step paused rping -c -v -V -C 3 -a 10.77.0.3
rnicemu-ctl power peer1 resume
step peers on peer1 'ping -c 1 -w 60 peer2'
step host sh -c 'echo $RDMA_NETDEV $HOST_IP; echo to the host | nc -N host 7000'
step tap on peer2 'echo to the tap | nc -N 10.77.0.100 7001'
printf '<a b="&">]]>\0\1\33\r\377\357\277\276\355\240\200ü\n'
END
    # shellcheck disable=SC2046 # a word for each server that is left
    kill $(jobs -p) 2>/dev/null || true
}

setup_file() {
    unshare -rn ip tuntap add tap0 mode tap || return 0
    export -f in_namespace boot_with_tools boot_once guest
    CHECKOUT=$CHECKOUT unshare -rn bash -c in_namespace 3>&-
}

setup() {
    [[ -d $BATS_FILE_TMPDIR/lan ]] || skip "cannot make a tap device in a namespace"
}

@test "guests of mixed cards reach each other through the switch" {
    expect_step lan verify '^5 rounds verified'
    expect_step lan peers ' 1 received'
    expect_clean_run lan
}

@test "a paused guest that is flooded holds up nobody else" {
    expect_step lan paused 'rdma-ping-2:'
}

@test "--net user reaches a server on the host" {
    expect_step lan host '^from the host$'
    expect_line '^eth0 10.0.2.2$'
    [[ $(<"$BATS_FILE_TMPDIR/host") == 'to the host' ]]
}

@test "--net tap puts the guests on a tap device" {
    expect_step lan tap '^from the tap$'
    [[ $(<"$BATS_FILE_TMPDIR/tap") == 'to the tap' ]]
}

@test "--user runs the commands without privileges, and exec keeps them" {
    expect_step lan user '^tester$'
    expect_line '^/home/tester$'
    expect_line erdma_0
    expect_line 'Operation not permitted'
    expect_step lan root '^root$'
    run grep -a '^peer1: ' "$BATS_FILE_TMPDIR/lan/run.output"
    expect_line '^peer1: tester$'
}

@test "--junit is valid XML whatever the command prints" {
    run -0 xmllint --xpath 'concat(//@classname, //@failures, //system-out)' \
        "$BATS_FILE_TMPDIR/a b,ü.xml"
    expect_line '^rnicemu.erdma-roce\+rxe\+rxe0'
    [[ $output == *'<a b="&">]]>\x00\x01\x1b'$'\r''\xff\xef\xbf\xbe\xed\xa0\x80ü'* ]]
}
