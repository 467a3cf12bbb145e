#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: packages.sh DPKG_STATUS PACKAGE...
# Unpack packages, and those of their dependencies that the root file system
# lacks, into a layer to put over it (packages.img).
set -euo pipefail
# shellcheck source=images/debian.sh
. "$(dirname "$0")/../images/debian.sh"
installed=$1
shift

rm -rf ./*
use_private_apt
cp "$installed" apt/status
apt-get install --download-only --no-install-recommends --no-remove --yes \
    --allow-downgrades "$@"

# A real /lib in the layer would hide the link to /usr/lib below it.
for directory in bin sbin lib lib64; do
    mkdir -p "layer/usr/$directory"
    ln -s "usr/$directory" "layer/$directory"
done
shopt -s nullglob
skipped=()
for file in apt/cache/archives/*.deb "$@"; do
    if [[ $file == *.deb ]]; then
        dpkg-deb --fsys-tarfile "$file" |
            tar -x -C layer --keep-directory-symlink --no-same-owner \
                --exclude=./usr/share/{man,locale}
        if dpkg-deb --info "$file" postinst &>/dev/null; then
            skipped+=("$(dpkg-deb --field "$file" Package)")
        fi
    fi
done
if ((${#skipped[@]})); then
    echo "notice: unpacked without their installation scripts: ${skipped[*]}"
fi
mksquashfs layer packages.img -all-root -noI -noD -noF -no-xattrs -quiet
rm -rf apt layer
