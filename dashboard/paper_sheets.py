"""A paper's filled tables as a page shows them: in each cell, the published figure over ours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..papers import cells, formats, wording
from ..papers.cells import Counterpart, Filled, FilledTable, Verdict
from ..papers.sheets import Notes
from . import links
from .grids import Cell

_FORMATS = {suffix: name for name, suffix in formats.SUFFIXES.items()}
_TONES = {
    **dict.fromkeys((Verdict.MATCHES, Verdict.REPRODUCED), "good"),
    Verdict.DIFFERS: "bad",
    Verdict.UNDECIDED: "wary",
}


@dataclass(frozen=True)
class Export:
    """Written as `pqrig reproduce` writes it."""

    key: str
    filled: Filled

    def written(self, suffix: str) -> str:
        return formats.WRITERS[_FORMATS[suffix]](self.filled)


@dataclass(frozen=True)
class Line:
    """Published figures, ours or the ratios, across one row of the paper's table."""

    name: str
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Row:
    labels: Sequence[Cell]
    lines: Sequence[Line]


class TableSheet:
    def __init__(self, whole: Filled, table: FilledTable) -> None:
        self.table, self.key = table, f"table-{table.name}"
        self.export = Export(self.key, _narrowed(whole, table))
        notes = self._notes = Notes(table)
        self.notes = [(letter, text) for text, letter in notes.lettered.items()]
        self.notes += [("", text) for text in (*notes.general, *table.remarks)]
        units = [
            {wording.unit(row.cells[at]) for row in table.rows if row.cells[at].unit}
            for at in range(len(table.columns))
        ]
        self._units = [each.pop() if len(each) == 1 else None for each in units]
        self.columns = [
            Cell(
                name,
                note="" if unit in (None, name) else unit or "",
                mark=_mark(notes.of_column.get(at)),
            )
            for at, (name, unit) in enumerate(zip(table.columns, self._units, strict=True))
        ]

    @property
    def rows(self) -> Iterator[Row]:
        for number, row in enumerate(self.table.rows):
            first, *others = map(Cell, row.labels)
            labels = [replace(first, mark=_mark(self._notes.of_row.get(number))), *others]
            lines = [line for line in self._lines(row.cells) if any(c.value for c in line.cells)]
            columns = zip(*(line.cells for line in lines), strict=True)
            marked = [
                _with_mark(column, _mark(self._notes.of_cell.get((number, at))))
                for at, column in enumerate(columns)
            ]
            across = zip(lines, zip(*marked, strict=True), strict=True)
            yield Row(labels, [Line(line.name, each) for line, each in across])

    def _lines(self, row: Sequence[cells.Cell]) -> Iterator[Line]:
        def with_unit(text: str, at: int) -> str | None:
            is_said = self._units[at] is not None or not text[-1:].isdigit()
            return (text if is_said else f"{text} {wording.unit(row[at])}".strip()) or None

        printed = (with_unit(wording.published(cell), at) for at, cell in enumerate(row))
        yield Line(
            "published",
            [
                Cell(text, "published", note="misprint?" * bool(cell.misprints))
                for text, cell in zip(printed, row, strict=True)
            ],
        )
        yield Line(
            "ours",
            [
                _ours(cell, with_unit(wording.counterpart(cell, cell.ours), at))
                for at, cell in enumerate(row)
            ],
        )
        yield Line("ratio", [_ratio(cell.ours) for cell in row])


def _ours(cell: cells.Cell, text: str | None) -> Cell:
    ours = cell.ours
    if not ours or ours.value is None:
        return Cell(text, "badge bad" if ours and ours.absent is cells.Absence.FAILED else "muted")
    href = links.run(ours.runs[0]) if ours.runs else None
    return Cell(text, ours.basis or "", href, wording.margin(cell, ours))


def _ratio(ours: Counterpart | None) -> Cell:
    text = " ".join(filter(None, [wording.ratio(ours), wording.verdict(ours)]))
    tone = _TONES.get(ours.verdict) if ours and ours.verdict else None
    return Cell(text or None, f"badge {tone}" if tone else "")


def _mark(letters: Sequence[str] | None) -> str:
    return ",".join(letters or ())


def _with_mark(column: Sequence[Cell], mark: str) -> list[Cell]:
    """It goes on the topmost figure."""
    top = next((cell for cell in column if cell.value), None)
    return [replace(cell, mark=mark) if cell is top else cell for cell in column]


def _narrowed(whole: Filled, table: FilledTable) -> Filled:
    return whole.model_copy(update={"tables": (table,), "provenance": table.provenance})
