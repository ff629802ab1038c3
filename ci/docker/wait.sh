#!/usr/bin/env bash
# usage: wait.sh [SERVICE]...   Waits until the containers that were started work. If one of them
# does not, it shows that one's log and fails.
set -euo pipefail
cd "$(dirname "$0")/../.."
deadline=$((SECONDS + 300))
format='{{index .Config.Labels "com.docker.compose.service"}} {{.RestartCount}}
    {{- " "}}{{.HostConfig.RestartPolicy.Name}}:{{.State.Status}}:
    {{- if .State.Health}}{{.State.Health.Status}}{{else}}{{.State.ExitCode}}{{end}}'

explain_namespaces() {
    cat <<'TEXT'

This host denies a runner the user namespaces that its sandbox needs.
On Ubuntu 24.04 and later, AppArmor does that. To allow them to runners alone:

    sudo install -m 644 ci/docker/apparmor /etc/apparmor.d/pqrig-runner
    sudo apparmor_parser --replace /etc/apparmor.d/pqrig-runner
    echo PQRIG_APPARMOR_PROFILE=pqrig-runner >>.env
    make up

Elsewhere, the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone must not be 0.
TEXT
}

fail() {
    local container=$1 verdict=$2 log
    log=$(docker logs --tail 20 "$container" 2>&1 | uniq)
    printf '\n%s. Its log ends:\n%s\n' "$verdict" "$log"
    if grep -qE '^unshare: |needs the sandbox' <<<"$log"; then explain_namespaces; fi
    exit 3
} >&2

containers=$(ci/docker/compose.sh ps --all --quiet "$@")
declare -A earlier_restarts
while [ -n "$containers" ]; do
    starting=
    for container in $containers; do
        facts=$(docker inspect --format "$format" "$container")
        read -r service restarts state <<<"$facts"
        # Docker restarts what exits, so a container that keeps failing often looks as if starting.
        [ "$restarts" -le "${earlier_restarts[$container]:=$restarts}" ] ||
            fail "$container" "The service $service keeps exiting"
        case $state in
            *:running:healthy | no:exited:0) ;;
            *:created:* | unless-stopped:exited:*) ;; # it was not asked for this time
            *:running:unhealthy) fail "$container" "The service $service fails its health check" ;;
            *:exited:* | *:dead:*) fail "$container" "The service $service failed" ;;
            *)
                [ $SECONDS -lt $deadline ] || fail "$container" "The service $service is still not ready"
                starting+=" $container"
                ;;
        esac
    done
    containers=$starting
    [ -z "$containers" ] || sleep 1
done
