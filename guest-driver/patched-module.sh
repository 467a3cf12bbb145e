#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: patched-module.sh KERNEL-DIRECTORY PATCH OUTPUT-DIRECTORY
# Rebuild the module that a patch of one C file changes. Only that file is
# compiled; the module's other objects are the kernel's own.
set -euo pipefail
objects=$(realpath "$1/obj")
tree=$(realpath "$objects/source")
source=$(sed -n 's|^+++ b/||p' "$2")
object=${source%.c}.o
list=$(grep -rlx --include='*.mod' "$object" "$objects/drivers")
module=$(basename "$list" .mod)

rm -rf "$3"
mkdir -p "$3"
patch --quiet --output="$3/patched.c" "$tree/$source" "$2"
cd "$3"
grep -vx "$object" "$list" | sed "s|^|$objects/|" >others
touch .rest.o.cmd
cat >Kbuild <<END
obj-m := $module.o
$module-y := patched.o rest.o
ccflags-y := -I$tree/$(dirname "$source") -I$tree/$(dirname "${list#"$objects/"}")
\$(obj)/rest.o: ; \$(LD) -r -o \$@ @others
END
env -u MAKEFLAGS -u CFLAGS -u LDFLAGS make -s -C "$objects" M="$PWD" modules
