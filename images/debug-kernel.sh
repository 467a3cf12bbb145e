#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: debug-kernel.sh locate|build
# The debug kernel's folder in the cache, by the Makefile's own rules. This
# also works in an installed copy, which has only these.
set -euo pipefail
cd "$(dirname "$0")/.."
unset MAKEFLAGS MAKELEVEL MFLAGS

make --no-print-directory -f - "$1" <<'END'
HASH := \#
include images/rules.mk
.PHONY: locate build
locate: ; @echo '$(DEBUG_KERNEL)'
build: $(DEBUG_KERNEL)/.done
END
