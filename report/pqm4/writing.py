"""From stored runs to rows, and from those to either file, byte for byte as pqm4 lays it out."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...core import current
from ...core.catalog import FindingKind, job_of
from ...core.manifest import Scheme
from ...core.published import FigureKey, PublishedResult
from ...core.results import Run
from ..writers.csv import csv_cell
from ..writers.markdown import markdown_text
from .layout import (
    HASHING,
    KINDS,
    NAME_HEADINGS,
    OPERATIONS,
    ORIGINAL_NAME,
    SECTIONS,
    SPEED,
    SPREAD,
    Section,
)

_CSV_COLUMNS = 11
_PLAIN_NAME = re.compile(r"[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*")
"""Markdown leaves such a name alone, since an underscore inside a word is no emphasis."""


def as_csv(results: Sequence[PublishedResult]) -> str:
    def rows() -> Iterator[list[str]]:
        for section in SECTIONS:
            yield [section.title]
            for kind, title in KINDS.items():
                yield from ([title], [*NAME_HEADINGS, *section.columns[kind]])
                for result in _rows_of(results, section, kind):
                    scheme = csv_cell(result.scheme) + _executions(result, section)
                    yield [scheme, csv_cell(result.implementation), *_numbers(result, section, "")]

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows(row + [""] * (_CSV_COLUMNS - len(row)) for row in rows())
    return text.getvalue()


def as_markdown(results: Sequence[PublishedResult]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def lines() -> Iterator[str]:
        for section in SECTIONS:
            yield f"# {section.title}"
            for kind, title in KINDS.items():
                headings = _markdown_headings(section, kind)
                yield from (f"## {title}", line(headings), line(["-" * len(h) for h in headings]))
                for result in _rows_of(results, section, kind):
                    yield line(_markdown_cells(result, section))

    return "".join(f"{each}\n" for each in lines())


def _rows_of(
    results: Sequence[PublishedResult], section: Section, kind: str
) -> list[PublishedResult]:
    present = (result for result in results if result.kind == kind and section.has(result))
    return sorted(present, key=lambda result: (result.scheme, result.implementation))


def _executions(result: PublishedResult, section: Section) -> str:
    return f" ({result.samples} executions)" if section is SPEED and result.samples else ""


def _numbers(result: PublishedResult, section: Section, grouping: str) -> list[str]:
    """pqm4 cuts the fraction off a mean. A figure that is lacking is blank, never zero."""

    def format_number(value: float) -> str:
        return f"{value:.1f}" if section is HASHING else f"{int(value):{grouping}}"

    return ["" if value is None else format_number(value) for value in section.row(result)]


def _markdown_headings(section: Section, kind: str) -> list[str]:
    if section is not SPEED:
        return [*NAME_HEADINGS, *section.columns[kind]]
    timed = (f"{words} [cycles]" for words in OPERATIONS[kind].values())
    return [heading.lower() for heading in (*NAME_HEADINGS, *timed)]


def _markdown_cells(result: PublishedResult, section: Section) -> list[str]:
    scheme, implementation = (
        name if _PLAIN_NAME.fullmatch(name) else markdown_text(name)
        for name in (result.scheme, result.implementation)
    )
    cells = _numbers(result, section, ",")
    if section is HASHING:
        cells = [cell and f"{cell}%" for cell in cells]
    if section is SPEED:
        spreads = (cells[at : at + len(SPREAD)] for at in range(0, len(cells), len(SPREAD)))
        cells = [
            " <br /> ".join(map("{}: {}".format, SPREAD.values(), spread)) if all(spread) else ""
            for spread in spreads
        ]
    return [scheme + _executions(result, section), implementation, *cells]


def from_runs(
    runs: Sequence[Run], bundled: Sequence[Scheme]
) -> tuple[list[PublishedResult], list[str]]:
    """A row for each current build among runs of one environment.

    The remarks are what the layout has no room to say of them.
    """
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
    libraries = {
        f"{r.scheme}/{r.implementation}": run.provenance.build.hash_name
        for r, run in rows
        if not current.is_imported(run)
    }
    if len(set(libraries.values())) > 1:
        remarks += (f"{name} has the hash library {each}" for name, each in libraries.items())
    return [result for result, _ in rows], list(dict.fromkeys(remarks))


def _traits(run: Run) -> tuple[str, ...]:
    """Runs of one name that differ in any of these get a row each."""
    source, build = run.provenance, run.provenance.build
    compiler, _, level = build.label.partition(" ")
    visibility = "private" if source.private else ""
    return source.owner, compiler, level, build.hash_name, source.scheme.version, visibility


def _result(scheme: str, runs: Sequence[Run]) -> PublishedResult:
    """A row has one count of executions, so each section is from one run: the fullest,
    and among those the one with the most samples."""
    kind = runs[0].provenance.scheme.kind
    result = PublishedResult(scheme, runs[0].implementation, kind=kind)
    for section in SECTIONS:
        keys = section.columns.get(kind, {}).values()
        offers = [
            (run, {key: value for key in keys if (value := run.figure(*key)) is not None})
            for run in current.by_precedence(runs, section.job)
        ]
        run, found = max(offers, key=lambda offer: (len(offer[1]), _fewest_samples(*offer)))
        result.figures |= found
        if section is SPEED:
            counts = (run.figure(key.operation, "cycles", "count") for key in found)
            result.samples = int(min(filter(None, counts), default=0)) or None
    return result


def _fewest_samples(run: Run, figures: Iterable[FigureKey]) -> int:
    counts = (run.samples_behind(key.operation, job_of(key.metric)) for key in figures)
    return min(counts, default=0)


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
