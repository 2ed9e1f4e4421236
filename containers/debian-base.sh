#!/bin/sh
# debian-base.sh NAME VERSION: build an image of Debian with conda-forge's Python of that version,
# in place of pulling Python's own.
set -eu
script_directory=$(dirname "$0")
"$script_directory/require.sh" mmdebstrap mmdebstrap debian-archive-keyring
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
micromamba create --quiet --yes --always-copy --prefix "$temporary_directory/python" \
    --relocate-prefix /opt/python --override-channels --channel conda-forge "python=$2" pip
# The last hook drops what the bootstrap copies from this machine.
mmdebstrap --quiet --variant=apt \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook="copy-in $temporary_directory/python /opt" \
    --customize-hook='ln -s /opt/python/bin/python3 "$1/usr/local/bin/"' \
    --customize-hook='rm -f "$1/etc/hostname" "$1/etc/resolv.conf"' bookworm "$temporary_directory/base.tar"
podman import --quiet "$temporary_directory/base.tar" "$1"
