# SPDX-License-Identifier: GPL-2.0-or-later
# mlx4's examples in tests/faults, run just as their comments say.
load helpers
load cards

@test "mlx4: a lost DUMP_ETH_STATS times out, and a reset mends the card" {
    run_example mlx4-command-timeout
    expect_status 0
    expect_line 'command 0x49 timed out'
    expect_line 'device was reset successfully'
    expect_line 'values match'
}

@test "mlx4: a CQ overrun and a catastrophic error end in recovery" {
    run_example mlx4-overrun-then-fatal
    expect_status 0
    expect_line 'CQ overrun on CQN'
    expect_line 'Internal error detected'
    expect_line 'values match'
}

@test "mlx4: a card that is offline during an AER error takes both recoveries" {
    run_example mlx4-offline-during-aer
    expect_status 0
    expect_line 'buf\[00\]: ffffffff'
    expect_line 'mlx4_pci_err_detected was called'
    expect_line 'AER: device recovery successful'
    expect_line 'values match'
}
