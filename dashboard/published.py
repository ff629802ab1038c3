"""Figures that others published: the papers', and imported ones. They are never ranked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from sqlalchemy import Connection

from ..core.errors import InputError
from ..core.ranking import Measure
from ..core.service.access import Caller
from ..core.text import folded
from ..db import catalogue
from ..db.catalogue import Imported
from ..papers import charted
from ..papers.catalogue import papers
from ..papers.charted import Charted
from ..runner.sources import bundled
from . import links
from .selection import MEASURES, in_usual_order

_TYPICAL = ("median", "mean", "unstated", "approx")
"""The statistics of cycles that stand for an operation's speed, the nearest to ours first."""
_KEPT = {"cycles": _TYPICAL, "stack": ("max",), "code": ("total",)}
_ARCHITECTURES = {"x86": "x86", "m4": "Cortex-M4"}


@dataclass(frozen=True)
class Quoted:
    value: float
    statistic: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """One implementation on one machine, under the names that its source gives it."""

    scheme: str
    implementation: str
    machine: str
    href: str
    ours: str | None
    """Our name for the set that it stands beside."""
    standing: str | None
    figures: dict[tuple[str | None, str], Quoted] = field(
        default_factory=dict[tuple[str | None, str], Quoted]
    )
    """By operation, if it has one, and by measure."""

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.scheme, self.implementation]))

    def figure(self, operation: str, measure: Measure) -> Quoted | None:
        return self.figures.get((operation, measure)) or self.figures.get((None, measure))

    def offers(self, operation: str) -> bool:
        return any(own == operation for own, _ in self.figures)


@dataclass(frozen=True)
class Source:
    key: str
    title: str
    citation: str
    href: str
    entries: Sequence[Entry] = ()

    @property
    def operations(self) -> list[str]:
        return in_usual_order(op for entry in self.entries for op, _ in entry.figures if op)

    def named(self, words: str | None) -> "Source":
        """With the entries whose names have all of these."""

        def fits(entry: Entry) -> bool:
            names = folded(f"{entry.name}{entry.ours or ''}")
            return all(folded(word) in names for word in (words or "").split())

        return replace(self, entries=list(filter(fits, self.entries)))


def choices(connection: Connection, caller: Caller) -> list[tuple[str, str]]:
    """The key and the title of each source, imported ones first."""
    imported = map(_of_file, catalogue.published_places(connection, caller))
    return [(source.key, source.title) for source in (*imported, *_of_papers().values())]


def newest_import(connection: Connection, caller: Caller) -> str | None:
    return next((place.id for place in catalogue.published_places(connection, caller)), None)


def source(connection: Connection, caller: Caller, key: str) -> Source:
    if key in _of_papers():
        return _of_papers()[key]
    if not (found := _imported(connection, caller, place=key)):
        raise InputError(f"there are no published figures {key}")
    return found[0]


def of_set(connection: Connection, caller: Caller, name: str) -> list[Source]:
    """Each with only the entries that stand beside this parameter set."""
    printed = (
        replace(each, entries=[entry for entry in each.entries if entry.ours == name])
        for each in _of_papers().values()
    )
    return [
        *(each for each in printed if each.entries),
        *_imported(connection, caller, scheme=name),
    ]


def of_paper(name: str) -> list[Source]:
    return [each for each in _of_papers().values() if each.href == links.paper(name)]


def _of_file(place: catalogue.Place) -> Source:
    title = f"{place.target}, {place.counter} ({place.id[:6]})"
    citation = f"{place.target}, {place.counter}: {place.machine}"
    return Source(place.id, title, citation, links.published(place.id))


def _imported(
    connection: Connection, caller: Caller, place: str | None = None, scheme: str | None = None
) -> list[Source]:
    places = [p for p in catalogue.published_places(connection, caller) if place in (None, p.id)]
    found = (
        replace(_of_file(each), entries=_entries(each.machine, figures))
        for each in places
        for figures in [catalogue.published_figures(connection, caller, each.id, _KEPT, scheme)]
    )
    return [each for each in found if each.entries]


def _entries(machine: str, figures: Sequence[Imported]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for each in figures:
        if each.run not in entries:
            names = each.scheme, each.implementation, machine, links.run(each.run)
            entries[each.run] = Entry(*names, each.scheme, each.standing)
        _add(entries[each.run], each.operation, each.metric, Quoted(each.value, each.statistic))
    return sorted(entries.values(), key=lambda entry: (entry.scheme, entry.implementation))


def _add(entry: Entry, operation: str | None, metric: str, figure: Quoted) -> None:
    wanted = _KEPT.get(metric, ("declared",))
    if metric in MEASURES and figure.statistic in wanted:
        known = entry.figures.get((operation, metric), figure)
        best = min(known, figure, key=lambda each: wanted.index(each.statistic))
        entry.figures[operation, metric] = best


@cache
def _of_papers() -> Mapping[str, Source]:
    """One for each paper and architecture, since the two do not belong in one chart."""
    found: dict[str, Source] = {}
    for name, paper in papers().items():
        figures = [each for each in charted.published() if each.paper == name]
        for architecture, words in _ARCHITECTURES.items():
            if entries := list(_of_paper(figures, architecture)):
                key, title = f"{name}-{architecture}", f"paper {name}, on {words}"
                found[key] = Source(key, title, paper.citation, links.paper(name), entries)
    return found


def _of_paper(figures: Sequence[Charted], architecture: str) -> Iterator[Entry]:
    """Each has the sizes that the paper gives for its set, or for it alone."""
    groups: dict[tuple[str, str, str, str], list[Charted]] = {}
    for each in figures:
        if each.target and each.target.startswith(architecture):
            printed = each.figure
            names = printed.scheme, printed.set, printed.implementation, printed.platform
            groups.setdefault(names, []).append(each)
    for (scheme, parameter_set, implementation, machine), timed in groups.items():
        sizes = [
            each
            for own in (implementation, "")
            for each in figures
            if (each.target, each.figure.implementation) == (None, own)
            if (each.figure.scheme, each.figure.set) == (scheme, parameter_set)
        ]
        first = timed[0]
        is_named = folded(parameter_set).startswith(folded(scheme))
        ours = next((each.scheme for each in bundled.of_set(first.set or "")), None)
        entry = Entry(
            parameter_set if is_named else f"{scheme} {parameter_set}".strip(),
            implementation,
            machine,
            f"{links.paper(first.paper)}#table-{first.figure.table}",
            first.set,
            # A paper's Dilithium stands beside ML-DSA, but is no standard.
            ours.standing if ours and folded(ours.family) == folded(scheme) else None,
        )
        for each in (*timed, *sizes):
            _add(entry, each.operation, each.metric, Quoted(each.value, each.statistic, each.notes))
        yield entry
