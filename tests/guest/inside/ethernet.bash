# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced in the main guest, after traffic.bash: steps for a card's netdev.
# shellcheck disable=SC2016 # each guest expands its own variables

on_both() {
    on main "$1" && on peer1 "$1"
}

# usage: until_true COMMAND...
until_true() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

# usage: reaches [PING-OPTION...] ADDRESS
reaches() {
    ping -q -c 3 -i 0.05 -w 30 "$@"
}

# usage: copy_by_tcp RECEIVER ITS-ADDRESS
copy_by_tcp() {
    [[ -e /share/data ]] || head -c 1M /dev/urandom >/share/data
    serve_and_call "$1" "nc -dl $2 5001 >/tmp/copy" \
        "nc -N $2 5001 </share/data" &&
        on "$1" 'cmp /share/data /tmp/copy && echo data verified'
}

# usage: counter NAME
counter() {
    ethtool -S "$RDMA_NETDEV" | sed -n "s/^ *$1: //p"
}

# usage: has_grown NAME OLD-VALUE
has_grown() {
    (($(counter "$1") > $2))
}

# usage: grows NAME COMMAND...
grows() {
    local before
    before=$(counter "$1")
    "${@:2}" && until_true has_grown "$1" "$before" && echo "$1 has grown"
}

# usage: send_datagrams COUNT. To the main guest, each from a port of its own.
send_datagrams() {
    on peer1 "for ((i = 0; i < $1; i++)); do echo >/dev/udp/\$PEER_IP/9; done"
}

# usage: add_vlan ID PROTOCOL. The guests are 10.ID.0.1 and 10.ID.0.2 there.
add_vlan() {
    on_both "modprobe 8021q &&
        ip link add link \$RDMA_NETDEV name vlan$1 type vlan proto $2 id $1 &&
        ip address add 10.$1.0.\${SELF_IP##*.}/24 dev vlan$1 &&
        ip link set vlan$1 up"
}

# usage: link_is up|down
link_is() {
    local state=ACTIVE
    [[ $1 == up ]] || state=DOWN
    [[ $(<"/sys/class/net/$RDMA_NETDEV/operstate") == "$1" ]] &&
        grep -q $state "/sys/class/infiniband/$RDMA_DEV/ports/1/state"
}

# usage: traffic_steps PREFIX MAIN-ADDRESS PEER-ADDRESS
traffic_steps() {
    step "$1-ping" reaches -s 4000 "$3"
    step "$1-in" copy_by_tcp main "$2"
    step "$1-out" copy_by_tcp peer1 "$3"
}
