#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: own-module.sh KERNEL-TREE FOLDER [MAKE-ARGUMENT...]
# Build the modules of a folder in place, with debug information.
set -euo pipefail
tree=$(realpath "$1") folder=$(realpath "$2")
shift 2
unset MAKEFLAGS MAKELEVEL MFLAGS CFLAGS LDFLAGS

if [[ ! -e $folder/Kbuild && ! -e $folder/Makefile ]]; then
    echo "$folder has no Kbuild file, with a line such as 'obj-m := NAME.o'" >&2
    exit 1
fi
if [[ $tree$folder == *[[:space:]:,\$\#%\'\"\\]* ]]; then
    echo "Linux's Makefiles cannot take one of these paths: $tree, $folder" >&2
    exit 1
fi
exec flock "$folder" make -s -j"$(nproc)" -C "$tree" M="$folder" \
    KCFLAGS="-g ${KCFLAGS:-}" "$@" modules
