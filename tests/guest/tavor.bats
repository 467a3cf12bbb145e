# SPDX-License-Identifier: GPL-2.0-or-later
# Tavor on an InfiniBand cable under opensm, with its own kind and with mlx4.
load helpers
load cards

setup_file() {
    boot_with_tools pair --device tavor,ddr=bar --peer tavor --iommu \
        --pcap "$BATS_FILE_TMPDIR/wire.pcap" --timeout 10m <<'END'
. ./ethernet.bash
. ./mlx4.bash
. ./tavor.bash
step ibstat ibstat
step bars cat /sys/class/infiniband/$RDMA_DEV/device/resource
step discover ibnetdiscover -t 5000
step loopback rnicemu-loopback
step ping reaches -s 5000 "$PEER_IP"
step ping6 reaches "$PEER_IP6"
tavor_steps peer1
stop_opensm
reload_steps ib_ipoib ib_mthca
END
    boot_with_tools mixed --device tavor --peer mlx4-ib --timeout 10m \
        --append ib_mthca.msi_x=0 <<'END'
. ./ethernet.bash
. ./tavor.bash
step ping reaches -s 5000 "$PEER_IP"
step loopback on peer1 rnicemu-loopback
tavor_steps main
tavor_steps peer1
step interrupts grep mthca /proc/interrupts
END
}

@test "opensm brings tavor's first port to ACTIVE, and sees both ends" {
    expect_step pair ibstat 'State: Active'
    expect_line 'Rate: 10$'
    expect_line 'Number of ports: 2$'
    expect_step pair discover '^Ca.*H-0002c90077000200'
    expect_line '^Ca.*H-0002c90077000100'
}

@test "the diagnostic passes on an active port of tavor and of mlx4-ib" {
    expect_step pair loopback '^SUCCESS'
    expect_step mixed loopback '^SUCCESS'
}

@test "IPoIB carries pings from tavor to tavor and to mlx4-ib" {
    expect_step pair ping "$PING_RESULT"
    expect_step pair ping6 "$PING_RESULT"
    expect_step mixed ping "$PING_RESULT"
}

@test "tavor with its DDR as a BAR talks to tavor with its DDR hidden" {
    local start end
    recall pair bars
    read -r start end _ <<<"${lines[4]}"
    ((end - start + 1 == 128 << 20))
    expect_roce_steps pair peer1 2048
    expect_pingpongs pair peer1 uc ud srq
}

@test "tavor serves mlx4-ib, and mlx4-ib serves tavor, on INTx" {
    local server
    for server in main peer1; do
        expect_roce_steps mixed $server 2048
        expect_pingpongs mixed $server uc ud srq
    done
    expect_step mixed interrupts ' [1-9][0-9]+ +IO-APIC .*ib_mthca@'
    expect_clean_run mixed
}

@test "unloading leaves nothing in tavor, and it works again" {
    expect_step pair left '^qp 0$'
    expect_no_line ' [1-9]'
    expect_step pair again 'rdma-ping-2:'
    expect_clean_run pair
}

@test "tshark finds nothing malformed between two tavors" {
    expect_well_formed "$BATS_FILE_TMPDIR/wire.pcap"
}
