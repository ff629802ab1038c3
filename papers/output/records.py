"""Filled tables as CSV, with every number in full and its provenance on its own line."""

from collections.abc import Iterable, Iterator, Sequence

from ...report.table import Value
from ...report.writers.csv import csv_rows
from .. import provenance
from ..cells import Cell, Counterpart, Filled, FilledTable

_OF_A_COUNTERPART = ("", "margin", "ratio", "verdict", "code", "target", "basis")


def as_records(filled: Filled) -> str:
    """Tables of one shape with only our figures keep that shape. Others get a line per figure."""
    shapes = {(table.headings, table.columns) for table in filled.tables}
    is_plain = len(shapes) == 1 and all(cell.published is None for cell in filled.cells)
    return csv_rows(_in_shape(filled) if is_plain else _by_figure(filled))


def _in_shape(filled: Filled) -> list[Sequence[Value]]:
    first = filled.tables[0]
    rows = [
        [
            *row.labels,
            *(cell.ours and cell.ours.value for cell in row.cells),
            "; ".join(_units(table, row.cells)),
            *_origin(filled, row.cells),
        ]
        for table in filled.tables
        for row in table.rows
    ]
    return [[*first.headings, *first.columns, "units", "notes", "runs", "provenance"], *rows]


def _units(table: FilledTable, cells: Sequence[Cell]) -> Iterator[str]:
    for unit in dict.fromkeys(cell.unit for cell in cells if cell.unit):
        names = (name for name, cell in zip(table.columns, cells, strict=True) if cell.unit == unit)
        yield f"{', '.join(names)}: {unit}"


def _by_figure(filled: Filled) -> list[Sequence[Value]]:
    sides = ["ours", "authors"] if any(cell.authors for cell in filled.cells) else ["ours"]
    headings = ["table", "row", "column", "unit", "published"]
    headings += (f"{side} {name}".strip() for side in sides for name in _OF_A_COUNTERPART)
    rows = [
        [
            table.name,
            " ".join(filter(None, row.labels)),
            column,
            cell.unit,
            cell.published,
            *(value for side in sides for value in _fields(getattr(cell, side))),
            " ".join(cell.misprints),
            *_origin(filled, [cell]),
        ]
        for table in filled.tables
        for row in table.rows
        for column, cell in zip(table.columns, row.cells, strict=True)
        if cell.published is not None or cell.counterparts
    ]
    return [[*headings, "misprint", "notes", "runs", "provenance"], *rows]


def _fields(ours: Counterpart | None) -> list[Value]:
    if not ours:
        return [None] * len(_OF_A_COUNTERPART)
    outcome = ours.verdict or ours.absent
    return [ours.value, ours.margin, ours.ratio, outcome, ours.subject, ours.target, ours.basis]


def _origin(filled: Filled, cells: Iterable[Cell]) -> list[str]:
    """Notes, runs and provenance."""
    cells = list(cells)
    ids = dict.fromkeys(run for cell in cells for each in cell.counterparts for run in each.runs)
    notes = dict.fromkeys(note for cell in cells for note in cell.notes)
    setups = provenance.of_setups(run for run in filled.runs if run.id in ids)
    return [" ".join(notes), " ".join(ids), " ".join(setups)]
