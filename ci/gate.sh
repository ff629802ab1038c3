#!/usr/bin/env bash
# usage: gate.sh BASE_COMMIT PATH [OPTION]...
#
# Holds PATH, in the git checkout that this runs in, to what it was at BASE_COMMIT: on the service
# at PQRIG_SERVER if that is set, and otherwise here. The options are those of `pqrig gate`.
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2s/^# //p' "$0" >&2 && exit 2; }
base=git:$1 path=$2
shift 2
# The folder may have a bundled scheme's name.
[[ $path == [./]* ]] || path=./$path

if [ -z "${PQRIG_SERVER:-}" ]; then
    exec pqrig gate "$base" "$path" "$@"
elif [ -z "${PQRIG_TOKEN:-}" ]; then
    echo "pqrig: there is no token, as for a pull request from a fork, so the gate runs here" >&2
    # Few CI machines allow the sandbox, and a pull request runs its own code on them in any case.
    exec pqrig gate "$base" "$path" "$@" ${CI:+--no-sandbox}
fi
exec pqrig submit "$path" --base "$base" --wait --commit "$(git rev-parse HEAD)" \
    --repository "${PQRIG_REPOSITORY:-}" --branch "${PQRIG_BRANCH:-}" ${PQRIG_RECORD:+--record} "$@"
