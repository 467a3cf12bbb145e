# SPDX-License-Identifier: GPL-2.0-or-later
# erdma against Linux's rxe, behind the IOMMU with two processors.
load helpers
load cards

setup_file() {
    boot_with_tools rxe --device erdma-roce --peer rxe --iommu --cpus 2 \
        --pcap "$BATS_FILE_TMPDIR/wire.pcap" --timeout 10m <<'END'
for server in main peer1; do
    roce_steps $server 1024
    step $server-ipv6 run_rping $server 5 6
done
set_mtu 9000
for server in main peer1; do
    roce_steps $server 4096
    step $server-nvme run_nvme $server
done
step iommu cat /sys/bus/pci/devices/0000:01:00.0/iommu_group/type
END
}

@test "erdma serves rxe at MTU 1500" {
    expect_roce_steps rxe main 1024
}

@test "rxe serves erdma at MTU 1500" {
    expect_roce_steps rxe peer1 1024
}

@test "erdma serves rxe at MTU 9000" {
    expect_roce_steps rxe main 4096
}

@test "rxe serves erdma at MTU 9000" {
    expect_roce_steps rxe peer1 4096
}

@test "erdma and rxe talk over IPv6" {
    expect_step rxe main-ipv6 'rdma-ping-4:'
    expect_step rxe peer1-ipv6 'rdma-ping-4:'
}

@test "NVMe over Fabrics keeps its data, with erdma as target and as host" {
    expect_step rxe main-nvme '^data verified'
    expect_step rxe peer1-nvme '^data verified'
}

@test "all of it was behind the IOMMU, with no complaint" {
    expect_step rxe iommu '^DMA$'
    expect_clean_run rxe
}

@test "tshark finds every kind of packet from erdma, and none malformed" {
    local opcode
    expect_well_formed "$BATS_FILE_TMPDIR/wire.pcap"
    run dissect "$BATS_FILE_TMPDIR/wire.pcap" -Y 'ip.src == 10.77.0.1' \
        -T fields -e infiniband.bth.opcode
    output=$(sort -un <<<"$output")
    # All of RC but the last packet of a long send with invalidate; and UD.
    for opcode in {0..20} 23 100; do
        expect_line "^$opcode$"
    done
}
