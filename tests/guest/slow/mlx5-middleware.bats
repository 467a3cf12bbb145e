# SPDX-License-Identifier: GPL-2.0-or-later
# UCX and libfabric between two mlx5 guests. Both need packages from the archive.
load ../helpers
load ../cards

setup_file() {
    boot_with_tools pair --device mlx5 --peer mlx5 --memory 2G --timeout 20m \
        --package ucx-utils --package libfabric-bin \
        --pcap "$BATS_FILE_TMPDIR/wire.pcap" <<'END'
for transport in rc_verbs rc_mlx5 ud_verbs ud_mlx5; do
    step $transport both peer1 \
        "ucx_perftest -P 0 -t am_bw -x $transport -d \$RDMA_DEV:1 -D short -n 200 -w 10"
done
step tags both peer1 'env UCX_TLS=rc,ud ucx_perftest -P 0 -t tag_bw -s 200000 -n 20 -w 2'
step libfabric both peer1 'fi_pingpong -p verbs -e msg -c -I 20 -S 30000'
END
}

@test "UCX runs on each of its transports for the card, and has no other" {
    local name
    for name in rc_verbs rc_mlx5 ud_verbs ud_mlx5 tags; do
        expect_step pair $name '^Final:'
    done
}

@test "libfabric's verbs provider passes its data check" {
    expect_step pair libfabric '^29k +20 '
}

@test "their data went over RoCE, and not over TCP" {
    run dissect "$BATS_FILE_TMPDIR/wire.pcap" -T fields -e frame.len -Y infiniband
    (($(awk '{ sum += $1 } END { print sum }' <<<"$output") > 5000000))
    run dissect "$BATS_FILE_TMPDIR/wire.pcap" -T fields -e frame.len -Y tcp
    (($(awk '{ sum += $1 } END { print sum }' <<<"$output") < 100000))
    expect_clean_run pair
}
