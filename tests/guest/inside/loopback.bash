# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced in a guest: runs of rnicemu-loopback that a rule makes fail.

# What the card and the kernel hold.
holdings() {
    rnicemu-ctl objects
    rdma resource show
}

# usage: under_rule RULE [OPTION...]
under_rule() {
    local before code=0
    before=$(holdings)
    rnicemu-ctl fault add "$1" >/dev/null
    rnicemu-loopback "${@:2}" || code=$?
    rnicemu-ctl fault clear
    [[ $(holdings) == "$before" ]] && echo 'nothing is left'
    return $code
}

# usage: failing_command OPCODE SKIP
failing_command() {
    under_rule "on=command,opcode=$1,skip=$2,times=1,action=fail"
}
