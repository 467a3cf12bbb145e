# SPDX-License-Identifier: GPL-2.0-or-later
# mlx5's RDMA against rxe, erdma and itself, behind the IOMMU.
load helpers
load cards

setup_file() {
    boot_with_tools rxe --device mlx5 --peer rxe --iommu --cpus 2 --timeout 10m \
        --pcap "$BATS_FILE_TMPDIR/wire.pcap" <<'END'
for server in main peer1; do
    roce_steps $server 1024
    pingpong_steps $server uc ud srq
    step $server-nvme run_nvme $server
done
step multicast run_multicast main
step ipv6 run_rping peer1 5 6
END
    boot_with_tools erdma --device mlx5 --peer erdma-roce --mtu 9000 --timeout 10m <<'END'
for server in main peer1; do
    roce_steps $server 4096
    step $server-nvme run_nvme $server
done
END
    boot_with_tools pair --device mlx5 --peer mlx5 --iommu --timeout 10m <<'END'
roce_steps peer1 1024
pingpong_steps peer1 uc ud srq xsrq
step peer1-nvme run_nvme peer1
step multicast run_multicast peer1
step counters grep -r . /sys/class/infiniband/$RDMA_DEV/ports/1/hw_counters
on peer1 'ip link add link $RDMA_NETDEV name v5 up type vlan id 5; ip addr add 10.5.0.2/24 dev v5'
ip link add link $RDMA_NETDEV name v5 up type vlan id 5; ip addr add 10.5.0.1/24 dev v5
step vlan serve_and_call peer1 'rping -s -V -C 3 -a 10.5.0.2' 'rping -c -v -V -C 3 -a 10.5.0.2'
step held rnicemu-ctl objects
echo 0000:01:00.0 >/sys/bus/pci/drivers/mlx5_core/unbind
step left rnicemu-ctl objects
echo 0000:01:00.0 >/sys/bus/pci/drivers/mlx5_core/bind
rnicemu-ctl up
step again both peer1 'rnicemu-verify --rounds 5'
END
}

@test "mlx5 serves rxe, and rxe serves mlx5" {
    expect_roce_steps rxe main 1024
    expect_roce_steps rxe peer1 1024
    expect_step rxe ipv6 'rdma-ping-4:'
    expect_clean_run rxe
}

@test "UC, UD and SRQs work between mlx5 and rxe, in both roles" {
    expect_pingpongs rxe main uc ud srq
    expect_pingpongs rxe peer1 uc ud srq
}

@test "multicast goes from mlx5 to rxe and to mlx5" {
    # rxe puts none on the wire itself.
    expect_step rxe multicast 'receiving data transfers'
    expect_step pair multicast 'receiving data transfers'
}

@test "tshark finds nothing malformed between mlx5 and rxe" {
    expect_well_formed "$BATS_FILE_TMPDIR/wire.pcap"
}

@test "mlx5 serves erdma, and erdma serves mlx5, at MTU 9000" {
    expect_roce_steps erdma main 4096
    expect_roce_steps erdma peer1 4096
    expect_clean_run erdma
}

@test "mlx5 serves mlx5, with every kind of QP and on a VLAN" {
    expect_roce_steps pair peer1 1024
    expect_pingpongs pair peer1 uc ud srq xsrq
    expect_step pair vlan 'rdma-ping-2:'
}

@test "NVMe over Fabrics keeps its data, with mlx5 as target and as host" {
    local boot
    for boot in rxe erdma; do
        expect_step $boot main-nvme '^data verified'
        expect_step $boot peer1-nvme '^data verified'
    done
    expect_step pair peer1-nvme '^data verified'
}

@test "mlx5's hardware counters count" {
    expect_step pair counters 'rx_read_requests:[1-9]'
    expect_line 'rx_write_requests:[1-9]'
    expect_line 'req_transport_retries_exceeded:0'
}

@test "unbinding mlx5 returns every page and object, and it binds again" {
    expect_step pair held '^page [0-9]{4}$'
    expect_step pair left '^page 0$'
    expect_no_line ' [1-9]'
    expect_step pair again '^5 rounds verified'
    # The card complains of whatever is left at teardown.
    expect_clean_run pair
}
