# SPDX-License-Identifier: GPL-2.0-or-later
# The examples in tests/faults, run just as their comments say.
load helpers
load cards

@test "tavor: without MSI-X interrupts, the driver falls back to INTx" {
    run_example tavor-no-msix
    expect_status 0
    expect_line 'NOP command failed to generate interrupt'
    expect_line 'Trying again with MSI-X disabled'
    expect_line ' [1-9][0-9]+ +IO-APIC .*ib_mthca@'
    expect_line 'Link ACTIVE'
    expect_line '^SUCCESS'
}

@test "tavor: the driver recovers from a catastrophic error" {
    run_example tavor-catastrophe
    expect_status 0
    expect_line '^CQ_POLL_FAIL .* 3 of 10 '
    expect_line 'Catastrophic error detected: DDR data error'
    expect_line '^SUCCESS'
}
