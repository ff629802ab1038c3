"""Findings in SARIF 2.1.0, as GitHub's code scanning takes it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from ..core.results import Check, Finding, Run, Status

_LEVELS = {"failure": "error", "review": "warning"}
_PLACE = re.compile(r"([\w./+-]+\.\w+):(\d{1,9})")


def as_sarif(
    runs: Sequence[Run],
    problems: Sequence[str],
    exists: Callable[[str], bool],
    main_file: Callable[[Run], str | None],
) -> bytes:
    """Code scanning needs a file for each result. Failing a better one, it is the `main_file`."""
    results = [
        {
            "ruleId": finding.kind.replace(" ", "-"),
            "level": _LEVELS[finding.severity],
            "message": {"text": _as_text(run, finding)},
            "locations": [_location(*next(places, (main_file(run) or ".", 1)))],
        }
        for run in runs
        for check in run.checks
        for finding in check.findings
        if finding.severity in _LEVELS
        for places in [(each for each in _places(finding, check) if exists(each[0]))]
    ]
    errors = [*problems, *(c.detail for r in runs for c in r.checks if c.status is Status.ERROR)]
    rules = [{"id": name} for name in dict.fromkeys(str(each["ruleId"]) for each in results)]
    run = {
        "tool": {"driver": {"name": "pqrig", "version": version("pqrig"), "rules": rules}},
        "invocations": [{"executionSuccessful": not errors}],
        "results": results,
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=1).encode()


def _as_text(run: Run, finding: Finding) -> str:
    """Brackets would begin a link, and braces a placeholder."""
    text = f"{run.scheme}/{run.implementation} on {run.target}: {finding.message}"
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", text))


def _places(finding: Finding, check: Check) -> Iterator[tuple[str, int]]:
    """Its own, its message's, or that of the function which grew or slowed the most."""
    places = [finding.location, *finding.path]
    yield from ((each.file, each.line or 1) for each in places if each and each.file)
    yield from ((file, int(line)) for file, line in _PLACE.findall(finding.message))
    cause = {"slowdown": "slower function", "growth": "larger function"}.get(finding.kind)
    for other in check.findings:
        is_related = other.kind == cause and other.operation in (None, finding.operation)
        if is_related and other.location and other.location.file:
            yield other.location.file, other.location.line or 1


def _location(file: str, line: int) -> dict[str, Any]:
    region = {"startLine": max(line, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(file)}, "region": region}}
