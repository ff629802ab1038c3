"""Stored runs as entries, and what the layout has no room to say of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...core.manifest import Scheme
from ...core.ranking import is_other_version
from ...core.results import REGRESSION, Run, Status
from .layout import NAME_THERE, OPERATIONS, SECTIONS, SPEED, Entry, Key


def as_entries(runs: Sequence[Run], bundled: Sequence[Scheme]) -> tuple[list[Entry], list[str]]:
    """Of runs in one environment: the latest source of each implementation, and remarks."""
    names = {s.name: s.parameters.aliases[0] for s in bundled if s.parameters.aliases}
    remarks: list[str] = []
    made: list[tuple[Entry, Run]] = []
    for group in _latest_sources(runs):
        newest = group[0]
        label = f"{newest.scheme}/{newest.implementation}"
        checks = [check for run in group for check in run.checks]
        if failed := dict.fromkeys(check.job for check in checks if check.status is Status.FAIL):
            remarks.append(f"{label} is left out: it failed {', '.join(failed)}")
            continue
        scheme = newest.provenance.conditions.get(NAME_THERE) or names.get(newest.scheme)
        entry = _entry(str(scheme or newest.scheme), group)
        if not entry.figures:
            remarks.append(f"{label} is left out: its latest source has none of these figures")
            continue
        if any(map(is_other_version, group)):
            entry.implementation += "-other-version"
        notes = (finding for check in checks for finding in check.findings)
        remarks += (f"{newest.scheme}: {note.message}" for note in notes if note.kind == "caveat")
        remarks += (f"{label} {gap}" for gap in _gaps(entry))
        made.append((entry, newest))
    _tell_apart(made)
    return [entry for entry, _ in made], list(dict.fromkeys(remarks))


def _latest_sources(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """The runs of each, the newest first. As on the leaderboard, a proposal displaces nothing."""
    groups: dict[tuple[object, ...], list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.provenance.started, reverse=True):
        source = run.provenance
        if run.check(REGRESSION) or {check.status for check in run.checks} == {Status.SKIPPED}:
            continue
        scheme = str(source.conditions.get(NAME_THERE, run.scheme)), source.scheme.kind
        key = *scheme, run.implementation, *_traits(run)
        groups.setdefault(key, []).append(run)
    for group in groups.values():
        sources = [(run.provenance.revision.source_hash, run.provenance.build) for run in group]
        yield [run for run, source in zip(group, sources, strict=True) if source == sources[0]]


def _traits(run: Run) -> tuple[str, ...]:
    """Runs of one name that differ in any of these get a row each."""
    source, build = run.provenance, run.provenance.build
    return source.owner, *build.label.split(" ", 1), build.hash_name, source.scheme.version


def _entry(scheme: str, runs: Sequence[Run]) -> Entry:
    """Each section's figures are from one run: the first that has the most."""
    kind = runs[0].provenance.scheme.kind
    entry = Entry(kind, scheme, runs[0].implementation)
    for section in SECTIONS:
        keys = section.columns.get(kind, {}).values()
        offers = [
            (run, {key: value for key in keys if (value := run.figure(*key)) is not None})
            for run in runs
        ]
        run, found = max(offers, key=lambda offer: len(offer[1]))
        entry.figures |= found
        if section is SPEED:
            counts = (run.figure(key.operation, "cycles", "count") for key in found)
            entry.executions = int(min(filter(None, counts), default=0)) or None
    return entry


def _gaps(entry: Entry) -> Iterator[str]:
    if absent := [section for section in SECTIONS if not entry.is_in(section)]:
        yield f"has no row for {', '.join(section.job for section in absent)}"
    lacking = (o for o in OPERATIONS[entry.kind] if Key(o, "cycles", "mean") not in entry.figures)
    if entry.is_in(SPEED) and (blank := ", ".join(lacking)):
        yield f"has blank cells for {blank}, which pqm4's own files never have"


def _tell_apart(made: Sequence[tuple[Entry, Run]]) -> None:
    """Where rows would share a name, it gets the traits in which they differ."""
    alike: dict[tuple[str, str], list[tuple[Entry, tuple[str, ...]]]] = {}
    for entry, run in made:
        alike.setdefault((entry.scheme, entry.implementation), []).append((entry, _traits(run)))
    for rivals in alike.values():
        shared = Counter(trait for _, traits in rivals for trait in enumerate(traits))
        for entry, traits in rivals:
            own = (t for at, t in enumerate(traits) if t and shared[at, t] < len(rivals))
            entry.implementation += "".join(re.sub(r"\W+", "-", f"-{trait}") for trait in own)
