# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced in the main guest after traffic.bash: a card that goes away under
# traffic, and comes back.
# shellcheck disable=SC2016 # each guest expands its own variables

CARD=/sys/bus/pci/devices/0000:01:00.0

eventually() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.2
    done
}

has_logged() {
    dmesg | grep -E "$1"
}

# Endless RDMA requests from the kernel. If a program has a connection when the
# device goes, Linux 7.3 reports a leaked GID entry, and may then oops.
start_traffic() {
    local disk load
    dmesg -C
    rm -f /tmp/pings
    if [[ $RDMA_DEV == mthca* ]]; then
        # NVMe needs fast registration, which Tavor lacks. IPoIB does not.
        load=(ping -qf -c 20 -s 8000 -w 5 "$PEER_IP")
    else
        on peer1 'rnicemu-nvme serve' &&
            disk=$(rnicemu-nvme connect "$PEER_IP" -Q 16 | tail -n 1) &&
            [[ $disk ]] || return
        load=(dd if="$disk" of=/dev/null bs=64k count=64 iflag=direct status=none)
    fi
    while "${load[@]}" >/dev/null; do
        echo >>/tmp/pings
    done &
    traffic=$!
    eventually test -s /tmp/pings
}

stop_traffic() {
    [[ ! -e /dev/nvme-fabrics ]] || rnicemu-nvme disconnect
    wait "$traffic"
}

# The peer would reject new connections that reuse its stale ones' QP numbers.
works_again() {
    rnicemu-ctl power peer1 reset || return
    eventually rnicemu-ctl up && eventually ping -qc 1 -W 1 "$PEER_IP" &&
        run_rping peer1 3 && echo 'the card works again'
}

is_being_removed() {
    [[ ! -e /sys/class/infiniband_verbs/uverbs0 ]]
}

replug() {
    local unplug
    start_traffic || return
    rnicemu-ctl unplug &
    unplug=$!
    eventually is_being_removed || return
    stop_traffic
    wait $unplug && [[ ! -e $CARD ]] && ! rnicemu-ctl objects || return
    rnicemu-ctl plug && works_again
}

# usage: suffer_aer successful|failed
suffer_aer() {
    start_traffic || return
    rnicemu-ctl fault add on=time,action=emit,event=AER_FATAL || return
    eventually has_logged 'PCIe Bus Error: severity=Uncorrectable \(Fatal\)' || return
    stop_traffic
    eventually has_logged 'device recovery' | grep "$1"
}

recover_from_aer() {
    suffer_aer successful && works_again
}

suffer_reset() {
    local reset
    start_traffic && echo flr >$CARD/reset_method || return
    echo 1 >$CARD/reset &
    reset=$!
    eventually is_being_removed
    stop_traffic
    wait $reset
}

reload_cxgb4() {
    modprobe -r iw_cxgb4 cxgb4 && works_again
}

# The stock cxgb4 cannot finish either recovery; see docs/findings.md.
reload_after_aer() {
    suffer_aer failed && has_logged 'request_irq failed' && reload_cxgb4
}

reload_after_reset() {
    suffer_reset && has_logged 'request_irq failed' && reload_cxgb4
}

# With its patch the netdev comes back by itself, though RDMA does not.
netdev_works_again() {
    eventually ping -qc 1 -W 1 "$PEER_IP" && echo 'the netdev works again'
}

resume_after_aer() {
    suffer_aer successful && netdev_works_again
}

resume_after_reset() {
    suffer_reset && netdev_works_again
}
