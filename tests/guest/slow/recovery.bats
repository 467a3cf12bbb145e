#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Hot unplug, PCIe errors and function resets under traffic, for the cards that
# ../recovery.bats leaves out; and the storage example.

load ../helpers
load ../cards
load ../recovery

@test "erdma-iwarp is replaced" { expect_recovery erdma-iwarp erdma-iwarp replug; }
@test "mlx5-fpga is replaced" { expect_recovery mlx5-fpga rxe replug; }
@test "tavor is replaced" { expect_recovery tavor tavor replug; }

# mlx4_ib means to be silent on a dead card, but tests its state wrongly.
DRAIN='failed to drain (send|recv) queue: -5'

@test "mlx4-roce recovers" {
    WARN=$DRAIN expect_recovery mlx4-roce rxe recover_from_aer replug
}

@test "mlx4-ib recovers" {
    WARN=$DRAIN expect_recovery mlx4-ib mlx4-ib recover_from_aer replug
}

# After a function reset, cxgb4 forgets the interrupts that it has given iw_cxgb4.
LEAKED_IRQ="leaking at least 'eth0-iw_cxgb4"

@test "cxgb4 works again after a reset, a PCIe error and a replacement" {
    WARN=$LEAKED_IRQ expect_recovery cxgb4 cxgb4 reload_after_reset reload_after_aer replug
}

@test "with its patch, cxgb4's netdev recovers from a reset and a PCIe error" {
    build_patched cxgb4-recovery-interrupts
    MODULE=$PATCHED expect_recovery cxgb4 cxgb4 resume_after_reset
    MODULE=$PATCHED expect_recovery cxgb4 cxgb4 resume_after_aer
}

@test "the storage example loses no data" {
    run "$CHECKOUT/examples/nvme-failover.sh"
    expect_status 0
    expect_line '^No data was lost'
    [[ $(grep -c 'err= 0' <<<"$output") == 6 ]]
    [[ $(grep -c 'fired 1$' <<<"$output") == 3 ]]
}
