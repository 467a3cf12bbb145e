# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Reach Debian's archive through apt, leaving the host's apt state untouched.

SUITE=trixie
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands the format
    local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' \
        'Origin: Debian' 'Label: Debian' | sed -n 1p)}
    if [[ -z $mirror ]]; then
        echo "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR" >&2
        return 1
    fi
    echo "$mirror"
}

# Later apt-get and apt-cache calls use a private state in ./apt.
use_private_apt() {
    local mirror
    mirror=$(debian_mirror)
    mkdir -p apt/{lists/partial,cache/archives/partial,empty}
    touch apt/status
    cat >apt/sources.list <<END
deb [signed-by=$KEYRING] $mirror $SUITE main
deb-src [signed-by=$KEYRING] $mirror $SUITE main
deb [signed-by=$KEYRING] $mirror $SUITE-backports main
END
    cat >apt/config <<END
Dir::State::lists "$PWD/apt/lists";
Dir::State::status "$PWD/apt/status";
Dir::Cache "$PWD/apt/cache";
Dir::Etc::sourcelist "$PWD/apt/sources.list";
Dir::Etc::sourceparts "$PWD/apt/empty";
Dir::Etc::preferencesparts "$PWD/apt/empty";
APT::Sandbox::User "$(id -un)";
Acquire::Retries "3";
END
    export APT_CONFIG=$PWD/apt/config
    apt-get update --error-on=any
}
