#!/usr/bin/env bash
# The step of action.yml. Its inputs come through the environment, so that none is read as code.
set -euf -o pipefail

base=$BASE
if [ -z "$base" ]; then
    base=${EVENT_BASE:-none}
    # A pull request is checked out as its merge into the branch's tip, which may be newer than the
    # event's base. A shallow clone knows a commit's parents only from its text.
    if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ]; then
        mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
        [ ${#parents[@]} -lt 2 ] || base=${parents[0]}
    fi
fi

accepted=()
while IFS= read -r label; do
    [[ $label != 'pqrig: accept '* ]] || accepted+=(--accept "${label#pqrig: accept }")
done <<<"$LABELS"

status=0
: >"$SUMMARY"
# shellcheck disable=SC2086
"$(dirname "$0")/gate.sh" "$base" "$SUBJECT" $OPTIONS "${accepted[@]}" --junit "$JUNIT" \
    --summary "$SUMMARY" --sarif "$SARIF" --benchmarks "$BENCHMARKS" || status=$?
[ -s "$SUMMARY" ] || echo "## pqrig: no result, for the reason that the job's log gives" >"$SUMMARY"
cat "$SUMMARY" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
