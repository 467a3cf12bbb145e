#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Fetch the Linux source.
set -euo pipefail
# shellcheck source=images/debian.sh
. "$(dirname "$0")/debian.sh"
tested=linux-source-7.3

rm -rf ./*
use_private_apt
available=$(apt-cache pkgnames linux-source- | sort -V)
package=$tested
if ! grep -qxF "$tested" <<<"$available"; then
    package=$(tail -n 1 <<<"$available")
    echo "notice: Debian no longer has $tested; using the untested $package"
fi
apt-get download "$package"

mkdir tree
dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$package.tar.xz" |
    xz -dT0 | tar -x -C tree --strip-components=1
make -sC tree kernelversion >version
rm -rf apt ./*.deb
