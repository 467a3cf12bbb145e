# How erdma's iWARP connections begin and end, and what the wire shows of it.
load helpers
load cards

setup_file() {
    boot_with_tools ends --device erdma-iwarp,tcp_timeout=5 --peer erdma-iwarp \
        --pcap "$BATS_FILE_TMPDIR/wire.pcap" --timeout 15m <<'END'
. ./iwarp.bash
note_holdings
step cycles leaves_nothing run_cycles 200
step verify both peer1 'rnicemu-verify --ipv4 --rounds 3'
step refused rping -c -C 1 -a $PEER_IP
step process leaves_nothing kill_peer_process
step guest kill_peer_guest
END
}

# usage: dissect_verify FILTER TSHARK-OPTION...
dissect_verify() {
    run dissect "$BATS_FILE_TMPDIR/wire.pcap" -o tcp.check_checksum:TRUE \
        -Y "tcp.port == 18600 && ($1)" "${@:2}"
    expect_status 0
}

@test "200 connections leave nothing in the guests or their cards" {
    expect_step ends cycles '^200 cycles$'
    expect_line '^main is as it was'
    expect_line '^peer1 is as it was'
}

@test "a connection to a port where nobody listens is refused" {
    recall ends refused
    expect_line 'RDMA_CM_EVENT_REJECTED'
}

@test "a killed peer process ends the connection" {
    expect_step ends process 'client DISCONNECT EVENT|cq completion failed'
    expect_no_line 'status 124'
    expect_line '^peer1 is as it was'
    expect_line '^main is as it was'
}

@test "a killed peer guest fails the outstanding request" {
    expect_step ends guest 'Failed status 12:'
    expect_no_line 'with status (0|124)$'
    expect_clean_run ends
}

@test "tshark finds one consistent TCP stream across the hand-off" {
    expect_step ends verify '^3 rounds verified'
    dissect_verify tcp -T fields -e tcp.stream
    [[ $(sort -u <<<"$output" | wc -l) == 1 ]]
    dissect_verify 'tcp.analysis.lost_segment || tcp.analysis.ack_lost_segment ||
        tcp.checksum.status != 1 || !tcp.options.timestamp.tsval ||
        tcp.flags.reset == 1 || _ws.malformed'
    expect_output ''
    dissect_verify 'tcp.flags.fin == 1' -T fields -e ip.src
    [[ $(sort -u <<<"$output" | wc -l) == 2 ]]
    # Each side's timestamps go on from its kernel's, and never back.
    dissect_verify tcp -T fields -e ip.src -e tcp.options.timestamp.tsval
    awk '$1 in last && ($2 - last[$1] + 2^32) % 2^32 > 60000 { exit 1 }
        { last[$1] = $2 }' <<<"$output"
}

@test "tshark decodes the FPDUs behind erdma's own MPA frames" {
    local opcode
    dissect_verify iwarp_rdma -T fields -e iwarp_rdma.opcode
    for opcode in 0 1 2 3 8 a b; do
        expect_line "^0x0*$opcode$"
    done
}
