# SPDX-License-Identifier: GPL-2.0-or-later
# The examples in tests/faults, run just as their comments say.
load helpers
load cards

@test "cxgb4: firmware that reports an error at every reset fails each probe" {
    run_example cxgb4-adapter-error
    expect_status 0
    expect_line 'Firmware reports adapter error: Crash'
    (($(grep -c 'could not connect to FW' <<<"$output") == 2)) || complain 'not twice'
    expect_line 'state ACTIVE'
}

@test "cxgb4: a work request that is answered after 60 s disables the device" {
    run_example cxgb4-late-reply
    expect_status 0
    expect_line "Couldn't create CQ"
    expect_line 'not responding \(disabling device\)'
}

@test "cxgb4: firmware that dies stops the adapter" {
    run_example cxgb4-firmware-dies
    expect_status 0
    expect_line 'encountered fatal error, adapter stopped'
    expect_line 'iw_cxgb4: .*Fatal Error'
}
