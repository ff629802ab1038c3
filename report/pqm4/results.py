"""Stored runs as rows, and what the layout has no room to say of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...core import current
from ...core.catalog import FindingKind
from ...core.manifest import Scheme
from ...core.published import FigureKey, PublishedResult
from ...core.results import Run
from .layout import OPERATIONS, ORIGINAL_NAME, SECTIONS, SPEED


def from_runs(
    runs: Sequence[Run], bundled: Sequence[Scheme]
) -> tuple[list[PublishedResult], list[str]]:
    """A row for each current build among runs of one environment, and remarks."""
    names = {s.name: s.parameters.aliases[0] for s in bundled if s.parameters.aliases}
    remarks: list[str] = []
    rows: list[tuple[PublishedResult, Run]] = []
    for group in current.select(runs):
        newest = group[0]
        label = f"{newest.scheme}/{newest.implementation}"
        if failed := [check.job for _, check in current.failures(group)]:
            remarks.append(f"{label} is left out: it failed {', '.join(failed)}")
            continue
        scheme = newest.provenance.conditions.get(ORIGINAL_NAME) or names.get(newest.scheme)
        result = _result(str(scheme or newest.scheme), group)
        if not result.figures:
            remarks.append(f"{label} is left out: its latest source has none of these figures")
            continue
        if any(map(current.is_other_version, group)):
            result.implementation += "-other-version"
        findings = (each for run in group for check in run.checks for each in check.findings)
        remarks += (
            f"{newest.scheme}: {f.message}" for f in findings if f.kind == FindingKind.CAVEAT
        )
        remarks += (f"{label} {gap}" for gap in _gaps(result))
        rows.append((result, newest))
    _disambiguate(rows)
    return [result for result, _ in rows], list(dict.fromkeys(remarks))


def _traits(run: Run) -> tuple[str, ...]:
    """Runs of one name that differ in any of these get a row each."""
    source, build = run.provenance, run.provenance.build
    compiler, _, level = build.label.partition(" ")
    visibility = "private" if source.private else ""
    return source.owner, compiler, level, build.hash_name, source.scheme.version, visibility


def _result(scheme: str, runs: Sequence[Run]) -> PublishedResult:
    """A row has one count of executions, so each section is from one run: the fullest."""
    kind = runs[0].provenance.scheme.kind
    result = PublishedResult(scheme, runs[0].implementation, kind=kind)
    for section in SECTIONS:
        keys = section.columns.get(kind, {}).values()
        offers = [
            (run, {key: value for key in keys if (value := run.figure(*key)) is not None})
            for run in current.by_precedence(runs, section.job)
        ]
        run, found = max(offers, key=lambda offer: len(offer[1]))
        result.figures |= found
        if section is SPEED:
            counts = (run.figure(key.operation, "cycles", "count") for key in found)
            result.samples = int(min(filter(None, counts), default=0)) or None
    return result


def _gaps(result: PublishedResult) -> Iterator[str]:
    if absent := [section for section in SECTIONS if not section.has(result)]:
        yield f"has no row for {', '.join(section.job for section in absent)}"
    lacking = (
        o for o in OPERATIONS[result.kind] if FigureKey(o, "cycles", "mean") not in result.figures
    )
    if SPEED.has(result) and (blank := ", ".join(lacking)):
        yield f"has blank cells for {blank}, which pqm4's own files never have"


def _disambiguate(rows: Sequence[tuple[PublishedResult, Run]]) -> None:
    """Where rows would share a name, it gets the traits in which they differ."""
    alike: dict[tuple[str, str], list[tuple[PublishedResult, tuple[str, ...]]]] = {}
    for result, run in rows:
        alike.setdefault((result.scheme, result.implementation), []).append((result, _traits(run)))
    for namesakes in alike.values():
        shared = Counter(trait for _, traits in namesakes for trait in enumerate(traits))
        for result, traits in namesakes:
            own = (t for at, t in enumerate(traits) if t and shared[at, t] < len(namesakes))
            result.implementation += "".join(re.sub(r"\W+", "-", f"-{trait}") for trait in own)
