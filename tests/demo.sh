#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Two scenes: traffic that works, and firmware that stops answering.
# shellcheck disable=SC2016 # the guests expand their variables
set -euo pipefail
cd "$(dirname "$0")/.."
out=build/demo
mkdir -p $out

scene() {
    printf '\n== %s\n\n' "$1"
}

scene "Two guests with stock erdma drivers exchange verified RDMA traffic"
build/rnicemu run --device erdma-roce --pcap $out/wire.pcap --trace $out/traffic.jsonl \
    --peer erdma-roce --peer-cmd rnicemu-verify -- sh -c '
    lspci -nnk -s 01:00.0
    rdma link
    rnicemu-verify --rounds 50 $PEER_IP' </dev/null
echo
build/rnicemu timeline --qp 2 --hide register,irq,eqe,answer,command --limit 24 \
    $out/traffic.jsonl

scene "Firmware stops answering at the next CREATE_QP"
build/rnicemu run --device erdma-roce --fast-forward --trace $out/fault.jsonl -- bash -c '
    dmesg --clear
    rnicemu-ctl fault add name=dead,on=command,opcode=CREATE_QP,action=fatal
    ibv_rc_pingpong -g $RDMA_GID_INDEX
    echo "the driver gave up after $SECONDS s of guest time:"
    dmesg' </dev/null
echo
build/rnicemu timeline --hide register,irq,eqe,answer,wqe $out/fault.jsonl
build/rnicemu timeline --svg $out/fault.svg $out/fault.jsonl

printf '\nThe capture, the traces and a picture of the fault are in %s/.\n' $out
