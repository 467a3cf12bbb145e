#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The runner as a process: its streams, its terminal and its end.
# shellcheck disable=SC2016 # the guests expand what is quoted
# shellcheck disable=SC2094 # typists watch the screen that their keys change

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

has_ended() {
    [[ $(ps -o state= -p "$1") != [^Z]* ]]
}

@test "streams and arguments pass byte for byte" {
    head -c 3000000 /dev/urandom >input
    mkdir 'a b,ü'
    local code=0
    guest --device siw --share 'a b,ü' -- sh -c \
        'printf "%s|" "$@" >arguments; tee /tmp/copy; tail -c 999 /tmp/copy >&2' \
        sh '' 'a b' $'\xc0\xdb\n' --help '$HOME' <input >output 2>errors || code=$?
    cmp input output
    tail -c 999 input | cmp - errors
    printf '|a b|\xc0\xdb\n|--help|$HOME|' | cmp - 'a b,ü/arguments'
    ((code == 0))
}

@test "joined streams keep their order, and a reader that leaves ends the command" {
    read_four() {
        guest --device siw --no-probe -- sh -c \
            'echo 1; echo 2 >&2; echo 3; exec yes 4 >&2' <&- 2>&1 | head -n 4
        return "${PIPESTATUS[0]}"
    }
    run read_four
    expect_output $'1\n2\n3\n4'
    expect_status 141
}

@test "without a command there is a shell on a terminal" {
    {
        eventually grep -qs 'root@main' screen
        printf 'stty size; tty; sh -c "echo wait\\ing; exec sleep infinity"\r'
        eventually grep -qs waiting screen
        printf '\003'
        eventually grep -qsF '^C' screen
        printf 'echo status $?; exit 9\r'
        eventually grep -qs '^ended' screen
    } | SHELL=/bin/bash script -qfc 'stty rows 33 cols 101; before=$(stty -g)
        rnicemu run --timeout 5m --device siw --no-probe; code=$?
        [[ $(stty -g) == "$before" ]] && echo restored; echo "ended $code"' screen
    run cat screen
    expect_line '33 101'
    expect_line '^/dev/pts/0'
    expect_line 'status 130'
    expect_line '^ended 9'
    expect_line '^restored'
}

@test "the shell opens a terminal in a peer" {
    {
        eventually grep -qs 'root@main' screen
        printf 'rnicemu-ctl exec peer1; echo "back $?"\r'
        eventually grep -qs 'root@peer1' screen
        printf 'echo "$HOSTNAME $(stty size)"; exit 7\r'
        eventually grep -qs 'back 7' screen
        printf 'exit 0\r'
        eventually grep -qs '^ended' screen
    } | SHELL=/bin/bash script -qfc 'stty rows 33 cols 101
        rnicemu run --timeout 5m --device siw --peer siw; echo "ended $?"' screen
    run cat screen
    expect_line 'peer1 33 101'
    expect_line '^ended 0'
}

@test "--pin needs a processor for each guest, and puts the card before the guest" {
    local first threads
    first=$(grep -Po 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
    run -125 taskset -c "$first" rnicemu run --pin --device siw --peer siw -- true
    expect_line 'needs a host processor for each of the 2 guests'
    {
        eventually grep -qs running output
        ps -L -o cls= -p "$(pgrep -f "qemu-system.*pinned=$$ *\$")" >classes
    } | guest --pin --device siw --no-probe --append "pinned=$$" -- sh -c 'echo running; cat' >output
    threads=$(xargs <classes)
    [[ $threads == TS*IDL* ]]
}

@test "runs go on side by side, and no signal leaves anything behind" {
    local -A runner qemu
    mkdir scratch
    for signal in INT KILL; do
        TMPDIR=$PWD/scratch env --default-signal=INT rnicemu run --device siw \
            --no-probe --timeout 5m --result $signal.json -- \
            sh -c 'echo running; sleep infinity' >$signal.log 2>&1 3>&- &
        runner[$signal]=$!
    done
    for signal in INT KILL; do
        eventually grep -q running $signal.log
    done
    for signal in INT KILL; do
        qemu[$signal]=$(pgrep -P "${runner[$signal]}")
        kill -s $signal "${runner[$signal]}"
        status=0
        wait "${runner[$signal]}" || status=$?
        expect_status $((128 + $(kill -l $signal)))
        eventually has_ended "${qemu[$signal]}"
    done
    [[ $(jq -r .outcome INT.json) == interrupted && -z $(ls -A scratch) ]]
}

@test "the text of --print-qemu boots a guest by itself, with its rules" {
    guest --device erdma-roce --print-qemu --trace trace \
        --fault name=probed,on=command,opcode=QUERY_DEVICE,action=none >start.sh
    {
        eventually grep -qs 'root@main' screen
        echo 'ibv_devinfo -d $RDMA_DEV; exit'
    } | timeout 300 sh start.sh | tee screen
    grep -q PORT_ACTIVE screen
    grep -q '"probed"' trace
}

@test "the console loses nothing while the runner is held up" {
    mkfifo started
    rnicemu run --device siw --no-probe --timeout 5m --share . --logs logs -- sh -c '
        echo; until test -e go; do sleep 0.1; done
        for i in $(seq 500); do echo "line $i of a long report" >/dev/kmsg; done
        touch logged' </dev/null >started 3>&- &
    read -r <started
    kill -STOP $!
    touch go
    eventually test -e logged || true
    kill -CONT $!
    wait $!
    [[ $(grep -c '\] line [0-9]* of a long report$' logs/main.console.log) == 500 ]]
}
