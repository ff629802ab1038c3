#!/usr/bin/env bash
# usage: up.sh [SERVICE]...   Builds and starts the service. The first time, it also fills it.
set -euo pipefail
cd "$(dirname "$0")/../.."
compose=ci/docker/compose.sh

setting() { sed -n "s/^$1=//p" .env | tr -d '\r' | tail -n 1; }
remember() { printf '%s=%s\n' "$1" "$2" >>.env; }
random() { od -An -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }
in_api() { $compose exec -T api "$@"; }

(umask 077 && touch .env)
[ -z "$(tail -c 1 .env)" ] || echo >>.env
for name in PQRIG_DATABASE_PASSWORD PQRIG_GRAFANA_PASSWORD PQRIG_READER_PASSWORD; do
    [ -n "$(setting $name)" ] || remember $name "$(random 24)"
done
[ -n "$(setting PQRIG_HOST)" ] || remember PQRIG_HOST "host-$(random 4)"

$compose build
# Compose itself waits for these two, but does not say why one of them failed.
$compose up --detach "$@" || { ci/docker/wait.sh database migrate; exit 3; }
ci/docker/wait.sh "$@"
if [[ $# -gt 0 && " $* " != *" api "* ]]; then
    echo "Started without the API: $*."
    exit
fi

if [ -z "$(setting PQRIG_TOKEN)" ]; then
    token=$(in_api pqrig token create admin --role admin)
    remember PQRIG_TOKEN "$token"
fi
# On standard input, so that the token shows in no list of processes. The keys make this harmless
# to repeat, and queue the schemes again after an upgrade.
if setting PQRIG_TOKEN | in_api bash -ec '
    read -r PQRIG_TOKEN
    export PQRIG_TOKEN PQRIG_SERVER=http://127.0.0.1:8000
    version=$(pqrig --version | tr " " -)
    for family in $(pqrig list --json | sed -n "s/.*\"family\": \"\(.*\)\",/\1/p" | uniq); do
        pqrig submit "$family" --key "$version-$family" >/dev/null
    done'; then
    echo "The bundled schemes are queued."
else
    echo "The bundled schemes could not be queued; is PQRIG_TOKEN in .env still valid?" >&2
fi

echo "pqrig is at http://$($compose port api 8000)."
echo "An admin's token and Grafana's password are in .env."
