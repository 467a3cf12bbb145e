#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# rnicemu describe, which needs no guest.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

describe() {
    rnicemu describe "$@"
}

# actions TRIGGER: its actions on one line.
actions() {
    describe erdma-roce "$1" | tr -s ' \n' ' ' | grep -o 'action none[^.]*link-down'
}

@test "a card's properties, triggers and names fit in 80 columns" {
    describe erdma-roce >listing
    [ "$(wc -L <listing)" -le 80 ]
    grep '^  link .*down, up; default' listing
    [ "$(grep -o '^on = [a-z]*' listing | cut -c 6- | xargs)" = \
        'command wqe cqe eqe irq register packet dma time' ]
    grep '0x5  *DESTROY_CQ' listing
    grep 'event = CQ_OVERRUN' listing
    grep -A 1 'With opcode = DESTROY_CQ' listing | grep 'match.*cqn'
}

@test "a long list of names is printed once" {
    [ "$(describe erdma-roce | grep -c RETRY_EXC_ERR)" = 1 ]
    describe erdma-roce wqe | grep '0x10  *RETRY_EXC_ERR'
}

@test "each trigger lists the actions that it allows" {
    [ "$(actions time)" = 'action none, emit, fatal, offline, link-down' ]
    [ "$(actions dma)" = \
        'action none, drop, fail, corrupt, emit, fatal, offline, link-down' ]
}

@test "one command is shown with the values of its fields" {
    describe erdma-roce create-qp >listing
    grep 'match.type  *RC, UD' listing
    grep 'field = cookie  *a number of 32 bits' listing
    run ! grep DESTROY_CQ listing
}

@test "a mistyped name gets the nearest one" {
    run -125 describe erdma-rcoe
    [[ $output == *"unknown device 'erdma-rcoe'; did you mean 'erdma-roce'?" ]]
    run -125 describe erdma-roce DESTORY_CQ
    [[ $output == *"did you mean 'DESTROY_CQ'?" ]]
    run -125 describe
    [[ $output == *usage* ]]
}

@test "a software device takes no rules" {
    describe rxe | grep 'takes no'
}
