"""Published figures as points and tables, marked as such wherever they are shown."""

from collections.abc import Mapping, Sequence

from ..core.ranking import Measure
from ..report.table_formats import shown
from . import charts
from .grids import Cell, Column, Grid, badge, columns
from .published import Entry, Quoted, Source
from .scatter import Point
from .selection import MEASURES, figure_rows, is_discredited

_STATISTICS = {"unstated": "statistic not stated", "approx": "approximate"}


def heading(measure: Measure) -> str:
    return "cycles" if measure == "cycles" else f"{MEASURES[measure]}, bytes"


def measures(source: Source, operation: str) -> list[Measure]:
    able = [entry for entry in source.entries if entry.offers(operation)]
    return [m for m in MEASURES if any(entry.figure(operation, m) for entry in able)]


def points(
    source: Source, operation: str, x: Measure, limits: Mapping[Measure, int]
) -> list[Point]:
    """Of the entries that have both figures. One that lacks a limited figure is over the limit."""
    found: list[Point] = []
    for entry in source.entries:
        known: dict[Measure, Quoted] = {
            m: figure for m in MEASURES if (figure := entry.figure(operation, m))
        }
        axes: tuple[Measure, ...] = ("cycles", x)
        if all(measure in known and known[measure].value > 0 for measure in axes):
            hint = charts.text(
                entry.name + f" ({entry.standing})" * is_discredited(entry.standing),
                f"published: {source.title}",
                entry.machine,
                f"cycles: {shown(known['cycles'].value)} ({_statistic(known['cycles'])})",
                f"{heading(x)}: {shown(known[x].value)}",
                *["see the notes under the table"] * any(known[m].notes for m in axes),
            )
            fits = all(m in known and known[m].value <= limit for m, limit in limits.items())
            values: dict[Measure, float] = {m: known[m].value for m in axes}
            found.append(
                Point(
                    entry.name, "published, not ranked", "published", values, hint, entry.href, fits
                )
            )
    return found


def by_implementation(source: Source, operation: str) -> Grid:
    """A row for each, in the source's own order."""
    shown_measures, notes = measures(source, operation), _Notes()
    entries = [entry for entry in source.entries if entry.offers(operation)]
    has_one_machine = len({entry.machine for entry in entries}) == 1
    rows = [
        [
            Cell(entry.scheme, "name", entry.href),
            Cell(entry.implementation, "name"),
            badge(entry.standing),
            Cell(entry.machine, "prose"),
            *(notes.cell(entry.figure(operation, m), m) for m in shown_measures),
            Cell(cycles.statistic if (cycles := entry.figure(operation, "cycles")) else None),
        ]
        for entry in entries
    ]
    headings = [
        *columns("scheme", "implementation"),
        Column("standing", hidden=not any(entry.standing for entry in entries)),
        Column("machine", hidden=has_one_machine),
        *columns(*map(heading, shown_measures)),
        Column("statistic of cycles", hidden=True),
    ]
    facts = {"operation": operation, "basis": "published", "source": source.citation}
    return Grid("published", "Published, and not ranked", headings, rows, facts, notes=notes.listed)


def by_figure(source: Source) -> Grid:
    """A column for each implementation."""
    notes, rows = _Notes(), list[list[Cell]]()
    for measure, operation in figure_rows(source.operations):
        figures = [entry.figures.get((operation or None, measure)) for entry in source.entries]
        if any(figures):
            title = f"{operation} {heading(measure)}".strip()
            rows.append([Cell(title), *(notes.cell(figure, measure) for figure in figures)])
    headings = [Column("figure"), *(Column(entry.name, entry.href) for entry in source.entries)]
    facts = {"basis": "published", "source": source.citation, "machine": machines(source)}
    return Grid(
        f"published-{source.key[:32]}", source.title, headings, rows, facts, notes=notes.listed
    )


def machines(source: Source) -> str:
    return "; ".join(dict.fromkeys(entry.machine for entry in source.entries))


def speeds(entries: Sequence[Entry], operations: Sequence[str]) -> dict[str, list[float | None]]:
    """For a bar chart."""
    found = ([entry.figures.get((op, "cycles")) for op in operations] for entry in entries)
    return {
        entry.name: [figure.value if figure else None for figure in figures]
        for entry, figures in zip(entries, found, strict=True)
    }


def _statistic(figure: Quoted) -> str:
    return _STATISTICS.get(figure.statistic, figure.statistic)


class _Notes:
    """Numbered as a table's cells are made."""

    def __init__(self) -> None:
        self._marks: dict[str, str] = {}

    def cell(self, figure: Quoted | None, measure: Measure) -> Cell:
        if not figure:
            return Cell(None)
        marks = [self._marks.setdefault(text, str(len(self._marks) + 1)) for text in figure.notes]
        value = int(figure.value) if figure.value == int(figure.value) else figure.value
        statistic = _statistic(figure) * (measure == "cycles")
        return Cell(value, "published", note=statistic, mark=",".join(marks))

    @property
    def listed(self) -> list[tuple[str, str]]:
        return [(mark, text) for text, mark in self._marks.items()]
