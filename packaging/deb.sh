#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Make build/rnicemu_VERSION_amd64.deb, for the release of Debian that this is.
set -euo pipefail
umask 022
cd "$(dirname "$0")/.."
version=$(build/rnicemu --version | sed -n 's/^rnicemu //p')
package=$PWD/build/rnicemu_${version}_amd64.deb
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

packaging/install.sh "$stage/root/usr" >/dev/null
cd "$stage"
mkdir debian root/DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O root/usr/lib/rnicemu/bin/{rnicemu,qemu-system-x86_64})
mv root/usr/share/doc/rnicemu/{LICENSE,copyright}
ln -s copyright root/usr/share/doc/rnicemu/LICENSE
gzip -9n root/usr/share/man/man1/rnicemu.1

cat >root/DEBIAN/control <<END
Package: rnicemu
Version: $version
Architecture: amd64
Maintainer: The rnicemu project
Section: devel
Priority: optional
Installed-Size: $(du -sk root/usr | cut -f1)
Depends: ${libraries#shlibs:Depends=}, binutils, cpio, debian-archive-keyring, kmod,
 make, squashfs-tools, xz-utils
Recommends: gcc, libelf-dev
Suggests: gdb, lcov, libjson-xs-perl, zstd
Description: emulated RDMA network cards for QEMU guests
 Boots guests whose RDMA card the stock Linux driver takes for the real one,
 and that fails on request. It includes QEMU, a kernel and a root file system.
END
dpkg-deb --root-owner-group -Zzstd -z3 --build root "$package" >/dev/null
echo "  DEB     $package"
