#!/usr/bin/env bash
# usage: stand-in.sh NAME   Makes a Debian 13 base image from packages, where none can be pulled.
# It needs root. Then set PQRIG_BASE_IMAGE=NAME in .env.
set -euo pipefail
name=${1:?give the image a name}
docker image inspect "$name" >/dev/null 2>&1 && exit
if ! command -v debootstrap >/dev/null; then
    # A third party's source may fail without harm; if it matters, the next command says so.
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq debootstrap debian-archive-keyring >/dev/null
fi

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
log=$(debootstrap --variant=minbase --include=ca-certificates trixie "$root") ||
    { tail <<<"$log" >&2 && exit 3; }
# As in Debian's slim image.
rm -rf "$root"/var/{cache/apt,lib/apt/lists}/* "$root"/usr/share/{info,locale,man}/*
# A network that hides the registries may have authorities of its own.
cp -r /usr/local/share/ca-certificates/. "$root/usr/local/share/ca-certificates/"
chroot "$root" update-ca-certificates >/dev/null
tar -C "$root" -c . | docker import \
    -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    -c 'ENV PIP_CERT=/etc/ssl/certs/ca-certificates.crt' - "$name"
