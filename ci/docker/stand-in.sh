#!/usr/bin/env bash
# usage: stand-in.sh NAME   Makes a Debian 13 base image from packages, where none can be pulled.
# It needs root. Then set PQRIG_BASE_IMAGE=NAME in .env.
set -euo pipefail
name=${1:?give the image a name}
docker image inspect "$name" >/dev/null 2>&1 && exit
if ! command -v mmdebstrap >/dev/null; then
    # A third party's source may fail without harm; if it matters, the next command says so.
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        debian-archive-keyring mmdebstrap >/dev/null
fi

archive=$(mktemp --suffix=.tar)
trap 'rm -f "$archive"' EXIT
# A network that hides the registries may have authorities of its own.
authorities=/usr/local/share/ca-certificates
mmdebstrap --variant=minbase --include=ca-certificates \
    --dpkgopt='path-exclude=/usr/share/'{info,locale,man}'/*' \
    --essential-hook="mkdir -p \"\$1$authorities\"" \
    --essential-hook="sync-in $authorities $authorities" \
    trixie "$archive"
docker import \
    -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    -c 'ENV PIP_CERT=/etc/ssl/certs/ca-certificates.crt' "$archive" "$name"
