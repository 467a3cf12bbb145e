#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: qemu.sh SOURCE_DIRECTORY
# Build a stock QEMU, and record how it compiles and links a device. Each
# checkout links its own devices to these objects, which takes seconds.
set -euo pipefail
source=$1
export PYTHONPATH=$source/python

if [[ ! -e build.ninja ]]; then
    rm -rf ./*
    cp "$(dirname "$0")/qemu-devices.mak" \
        "$source/tree/configs/devices/x86_64-softmmu/rnicemu.mak"
    "$source/tree/configure" --python=/usr/bin/python3 \
        --target-list=x86_64-softmmu --without-default-features \
        --without-default-devices --with-devices-x86_64=rnicemu \
        --enable-tcg --enable-kvm --enable-slirp --enable-virtfs --enable-attr \
        --disable-fdt --disable-download --disable-install-blobs \
        --disable-debug-info --disable-werror --disable-qom-cast-debug
fi
ninja qemu-system-x86_64

arguments_for() {
    ninja -t compdb -x | jq -r --arg output "$1" \
        '.[] | select(.output | endswith($output)) | .command' | xargs -n 1 printf '%s\n'
}
# Paths in both lists are relative to this directory.
arguments_for /hw_net_virtio-net.c.o |
    sed -n -e 's/^-I/-isystem/p' -e '/^-\(D\|U\|f\|m\|std\|pthread\)/p' |
    grep -v -e CONFIG_TARGET -e CONFIG_DEVICES -e COMPILING_PER_TARGET >compile.args
arguments_for qemu-system-x86_64 | sed -e 1d -e '/^-o$/,+1d' >link.args
