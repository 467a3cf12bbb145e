#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Hot unplug, PCIe errors and function resets under traffic, for the cards that
# ../recovery.bats leaves out; and the storage example.

load ../helpers
load ../cards
load ../recovery

@test "erdma-iwarp is replaced" { expect_recovery erdma-iwarp erdma-iwarp replug; }
@test "mlx5-fpga is replaced" { expect_recovery mlx5-fpga rxe replug; }
@test "mlx4-roce recovers" { expect_recovery mlx4-roce rxe recover_from_aer replug; }
@test "mlx4-ib recovers" { expect_recovery mlx4-ib mlx4-ib recover_from_aer replug; }
@test "tavor is replaced" { expect_recovery tavor tavor replug; }
@test "cxgb4 is reset and replaced" { expect_recovery cxgb4 cxgb4 reset_function replug; }
@test "cxgb4 recovers" { expect_recovery cxgb4 cxgb4 recover_from_aer; }

@test "the storage example loses no data" {
    run "$CHECKOUT/examples/nvme-failover.sh"
    expect_status 0
    expect_line '^No data was lost'
    [[ $(grep -c 'err= 0' <<<"$output") == 6 ]]
    [[ $(grep -c 'fired 1$' <<<"$output") == 3 ]]
}
