#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: git bisect run bisect.sh RNICEMU-RUN-ARGUMENT...
# Build the kernel's current commit, and judge it by a run. Set KBUILD_OUTPUT
# if you build with O=.

make -s olddefconfig && make -s -j"$(nproc)" || exit 125
rnicemu run --kernel "${KBUILD_OUTPUT:-.}" --timeout 10m "$@" </dev/null
status=$?

# git gives up on a status over 127, which here is a command that crashed.
exit $((status > 127 ? 1 : status))
