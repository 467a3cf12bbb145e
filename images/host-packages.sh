#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Install the missing host packages of one group, or list them if we cannot.
set -euo pipefail

read -ra wanted <<<"$(sed -n "s/^$1: //p" "$(dirname "$0")/host-packages.txt" | xargs)"

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Install the equivalents of: ${wanted[*]} apt dpkg" >&2
    exit 1
fi

missing=()
for package in "${wanted[@]}"; do
    status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
    [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID)); then
    if ! command -v sudo >/dev/null; then
        echo "Run as root: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    as_root=(sudo)
fi

echo "  INSTALL ${missing[*]}"
# An unrelated, unreachable source must not stop the installation.
"${as_root[@]}" apt-get -qq update || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends \
    "${missing[@]}" >/dev/null
