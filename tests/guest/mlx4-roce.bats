# SPDX-License-Identifier: GPL-2.0-or-later
# mlx4 on Ethernet: against itself behind the IOMMU, and against Linux's rxe.
load helpers
load cards

setup_file() {
    boot_with_tools pair --device mlx4-roce --peer mlx4-roce --iommu \
        --pcap "$BATS_FILE_TMPDIR/pair.pcap" --timeout 10m <<'END'
. ./ethernet.bash
. ./mlx4.bash
step segments grows tso_packets copy_by_tcp peer1 "$PEER_IP"
step checksums grows rx_csum_good copy_by_tcp main "$SELF_IP"
on_both 'ip link add link eth0 name vlan5 up type vlan id 5 &&
    ip address add 10.5.0.${SELF_IP##*.}/24 dev vlan5'
step vlan reaches 10.5.0.2
step vlan-rping serve_and_call peer1 'rping -s -C 3 -a 10.5.0.2' 'rping -c -v -V -C 3 -a 10.5.0.2'
service_steps peer1 rc uc ud srq xsrq
for kind in rc ud; do
    step v1-$kind both peer1 "ibv_${kind}_pingpong -n 50 -c -g \$((RDMA_GID_INDEX - 1))"
done
step context rnicemu-qp-context attributes
reload_steps mlx4_ib mlx4_en mlx4_core
END
    boot_with_tools rxe --device mlx4-roce --peer rxe --timeout 10m <<'END'
. ./mlx4.bash
for server in main peer1; do
    roce_steps $server 1024
    service_steps $server uc ud
done
step nvme run_nvme peer1
END
}

@test "mlx4's netdev segments, sums and tags" {
    expect_step pair segments 'tso_packets has grown'
    expect_step pair checksums 'rx_csum_good has grown'
    expect_step pair vlan "$PING_RESULT"
    expect_step pair vlan-rping 'rdma-ping-2:'
}

@test "every kind of pingpong works between two mlx4-roce" {
    local kind
    for kind in rc uc ud srq xsrq; do
        expect_step pair "peer1-$kind" '^50 iters in|^success$'
    done
}

@test "RoCE v1 works, and tshark reads it" {
    expect_step pair v1-rc '^50 iters in'
    expect_step pair v1-ud '^50 iters in'
    run dissect "$BATS_FILE_TMPDIR/pair.pcap" -Y 'eth.type == 0x8915' \
        -T fields -e infiniband.bth.opcode
    expect_line '^17$'
    expect_line '^100$'
}

@test "random attributes come back from every transition on Ethernet" {
    expect_step pair context '^[0-9]{4,} values match'
}

@test "unloading leaves nothing in mlx4-roce, and it works again" {
    expect_step pair left '^qp 0$'
    expect_no_line ' [1-9]'
    expect_step pair again 'rdma-ping-2:'
    expect_clean_run pair
}

@test "mlx4 and rxe serve each other" {
    local server
    for server in main peer1; do
        expect_roce_steps rxe $server 1024
        expect_step rxe $server-uc '^50 iters in'
        expect_step rxe $server-ud '^50 iters in'
    done
    expect_step rxe nvme '^data verified'
    expect_clean_run rxe
}
