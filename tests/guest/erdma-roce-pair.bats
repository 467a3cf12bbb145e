# SPDX-License-Identifier: GPL-2.0-or-later
# erdma against erdma, behind the IOMMU with two processors.
load helpers
load cards

setup_file() {
    boot_with_tools pair --device erdma-roce --peer erdma-roce --iommu --cpus 2 <<'END'
roce_steps peer1 1024
set_mtu 9000
roce_steps main 4096
step latency run_perftest main write_lat
# With two processors the driver's unload has a race; see the card's page.
echo 0 >/sys/devices/system/cpu/cpu1/online
step unload modprobe -r erdma
step left rnicemu-ctl objects
step reload rnicemu-ctl up
set_mtu 9000
step again both peer1 'rnicemu-verify --rounds 5'
END
}

@test "erdma serves erdma at MTU 1500" {
    expect_roce_steps pair peer1 1024
}

@test "erdma serves erdma at MTU 9000" {
    expect_roce_steps pair main 4096
    expect_step pair latency "$PERFTEST_RESULT"
}

@test "unloading erdma leaves nothing in the card" {
    expect_step pair left '^qp 0$'
    expect_no_line ' [1-9]'
}

@test "erdma works again after a reload" {
    expect_step pair again '^5 rounds verified'
    expect_clean_run pair
}

@test "erdma works again after a reboot with a connection open" {
    # shellcheck disable=SC2016 # the guest expands it
    run guest --device erdma-roce -- bash -c '
        rping -s -a $SELF_IP >/dev/null &
        until [[ $(rdma res show cm_id state LISTEN) ]]; do :; done
        rping -c -v -V -a $SELF_IP | { grep -m 1 rdma-ping-3:
            echo "boot $BOOT_COUNT works"
            ((BOOT_COUNT == 2)) || reboot; }' </dev/null
    expect_line '^boot 2 works'
    [[ $(grep -c rdma-ping-3: <<<"$output") == 2 ]]
    expect_no_line 'reported a bug'
}
