#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Hot unplug and PCIe errors under traffic. slow/recovery.bats has the other cards.

load helpers
load cards
load recovery

@test "erdma-roce is unplugged and replaced under traffic" {
    expect_recovery erdma-roce rxe replug
}

@test "mlx5 recovers from a PCIe error, and is replaced, under traffic" {
    expect_recovery mlx5 rxe recover_from_aer replug
}
