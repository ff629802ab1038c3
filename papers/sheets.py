"""Laying a filled table out in a given width, with its notes lettered.

Published, ours and the ratio stand side by side if they fit, and otherwise one under the other.
If it is still too wide, its columns go over several sheets.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len

from ..report.table_formats import Table
from . import wording
from .cells import Cell, FilledTable
from .notes import Notes, Position

GAP = 2
"""Between columns."""

_MOST_COLUMNS = 40


@dataclass(frozen=True)
class _Part:
    """One of the things that are shown of each cell."""

    name: str
    text: Callable[[Cell], str]
    margin: Callable[[Cell], str] = lambda _cell: ""


def _parts(whose: str, heading: str) -> list[_Part]:
    return [
        _Part(
            heading,
            lambda cell: wording.counterpart(cell, getattr(cell, whose)),
            lambda cell: wording.margin(cell, getattr(cell, whose)),
        ),
        _Part("ratio", lambda cell: wording.ratio(getattr(cell, whose))),
        _Part("verdict", lambda cell: wording.verdict(getattr(cell, whose))),
    ]


_PARTS = (
    _Part("published", wording.published),
    *_parts("ours", "ours"),
    *_parts("authors", "authors'"),
)


def sheets(table: FilledTable, width: int, caption: str | None = None) -> list[Table]:
    """The notes stand under the last. `width` is in characters."""
    layout = _Layout(table)
    found = layout.within(width)
    title = (caption or table.caption) + f" ({layout.unit})" * bool(layout.unit)
    titles = [title, *[f"{title}, continued"] * (len(found) - 1)]
    found = [replace(sheet, title=title) for sheet, title in zip(found, titles, strict=True)]
    return [*found[:-1], replace(found[-1], notes=layout.notes)]


def widths(sheet: Table) -> list[int]:
    """Of each column in plain text, with its marks and the gap before the next."""
    found = [_width(sheet, at) + GAP for at in range(len(sheet.headings))]
    for name, span in sheet.spans:
        wanted = cell_len(name + marked(sheet, -2, span[0])) + GAP
        found[span[0]] += max(wanted - sum(found[span.start : span.stop]), 0)
    found[-1] -= GAP
    return found


def split(sheet: Table, row: int, at: int) -> tuple[str, str]:
    """A figure, and what hangs to its right so that digits stay in line: a margin, a mark."""
    text = " ".join(str(sheet.rows[row][at]).split())
    head = text.partition(" ")[0] if at >= (sheet.labels or 0) and text[:1].isdigit() else text
    return head, text[len(head) :] + marked(sheet, row, at)


def _width(sheet: Table, at: int) -> int:
    heading = cell_len(sheet.headings[at] + marked(sheet, -1, at))
    pairs = [[*map(cell_len, split(sheet, row, at))] for row in range(len(sheet.rows))]
    if at < (sheet.labels or 0):
        return max(heading, *map(sum, pairs))
    return max(heading, sum(map(max, zip(*pairs, strict=True))))


def marked(sheet: Table, row: int, at: int) -> str:
    return f" [{mark}]" if (mark := sheet.marks.get((row, at))) else ""


class _Layout:
    def __init__(self, table: FilledTable) -> None:
        self._table, self._notes = table, Notes(table)
        cells = list(table.cells)
        every = [replace(_PARTS[0], name=table.beside), *_PARTS[1:]]
        self._parts = [part for part in every if any(map(part.text, cells))] or every[1:2]
        self.is_plain = self._parts == every[1:2]
        """It has only figures of ours."""
        units = [self._units(self._column(at)) for at in range(len(table.columns))]
        self._varying = [len(each) > 1 for each in units]
        shared = self._units(cells)
        self.unit = shared[0] if len(shared) == 1 and shared[0] not in table.columns else ""
        """That of the whole table, for its title."""
        self._units_said = [
            unit[0] if len(unit) == 1 and unit[0] not in (name, self.unit) else ""
            for name, unit in zip(table.columns, units, strict=True)
        ]

    @property
    def notes(self) -> list[tuple[str, str]]:
        lettered = [(letter, text) for text, letter in self._notes.lettered.items()]
        return [*lettered, *(("", text) for text in (*self._notes.general, *self._table.remarks))]

    def within(self, width: int) -> list[Table]:
        """The first layout that fits; failing all, the one with the fewest columns to a sheet."""

        def fits(sheet: Table) -> bool:
            return sum(widths(sheet)) <= width

        every = range(len(self._table.columns))
        columns = [at for at in every if self._parts_of(self._column(at))] or list(every)
        if not self.is_plain and fits(sheet := self._side_by_side(columns)):
            return [sheet]
        found: list[Table] = []
        for size in _shares(len(columns)):
            for folded in (False, True)[: 1 if self.is_plain else 2]:
                starts = range(0, len(columns), size)
                found = [self._stacked(columns[at : at + size], folded) for at in starts]
                if all(map(fits, found)):
                    return found
        return found

    def _side_by_side(self, columns: Sequence[int]) -> Table:
        table, notes = self._table, self._notes
        labels = len(table.headings)
        shown = [
            (at, part)
            for at in columns
            for part in self._parts_of(self._column(at)) or self._parts[:1]
        ]
        marks = {(row, 0): self._row_marks(row) for row in notes.of_row}
        rows: list[list[str]] = []
        for number, row in enumerate(table.rows):
            rows.append(
                [*self._labels(number), *(self._text(part, number, at) for at, part in shown)]
            )
            for place, (at, part) in enumerate(shown, labels):
                if (number, at) in notes.of_cell and self._parts_of([row.cells[at]])[0] is part:
                    marks[number, place] = notes.of_cell[number, at]
        firsts = {at: place for place, (at, _) in reversed(list(enumerate(shown, labels)))}
        marks |= {(-2, firsts[at]): letters for at, letters in notes.of_column.items()}
        pairs = ((table.columns[at], self._units_said[at]) for at, _ in shown)
        groups = [f"{name} ({unit})" if unit else name for name, unit in pairs]
        headings = [*table.headings, *(part.name for _, part in shown)]
        return self._sheet(headings, rows, groups, marks)

    def _stacked(self, columns: Sequence[int], folded: bool) -> Table:
        """If `folded`, a row's labels too stand one under the other."""
        table, notes = self._table, self._notes
        headings = [*table.headings[: 1 if folded else None], *[""] * (not self.is_plain)]
        places = list(enumerate(columns, len(headings)))
        marks = {(-1, place): notes.of_column.get(at, []) for place, at in places}
        rows: list[list[str]] = []
        for number, row in enumerate(table.rows):
            parts = self._parts_of([row.cells[at] for at in columns]) or self._parts[:1]
            names = [self._labels(number)]
            marks[len(rows), 0] = self._row_marks(number)
            if folded:
                last = len(parts) - 1
                names = [[name] for name in (*row.labels[:last], " ".join(row.labels[last:]))]
                marks[len(rows), 0] = notes.of_row.get(number, [])
            names += [[""] * len(names[0])] * len(parts)
            for part, labels in zip(parts, names, strict=False):
                for place, at in places:
                    if self._parts_of([row.cells[at]])[:1] == [part]:
                        marks[len(rows), place] = notes.of_cell.get((number, at), [])
                texts = [self._text(part, number, at) for at in columns]
                rows.append([*labels, *[part.name] * (not self.is_plain), *texts])
        headings += (table.columns[at] for at in columns)
        return self._sheet(headings, rows, [self._units_said[at] for at in columns], marks)

    def _sheet(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[str]],
        groups: Sequence[str],
        marks: dict[Position, list[str]],
    ) -> Table:
        """There is a group, which may be empty, for each column that is not a label."""
        labels = len(headings) - len(groups)
        groups = [*[""] * labels, *groups] if any(groups) else ()
        joined = {position: ",".join(letters) for position, letters in marks.items() if letters}
        return Table(headings, rows, groups=groups, labels=labels, marks=joined)

    def _labels(self, number: int) -> list[str]:
        """Without the first words that repeat those of the row above, unless it has a mark."""
        labels = list(self._table.rows[number].labels)
        above = self._table.rows[number - 1].labels if number else ()
        has_mark = self._notes.of_row.get(number) != self._notes.of_row.get(number - 1)
        for at in range(0 if has_mark else len(labels) - 1):
            if above[: at + 1] == self._table.rows[number].labels[: at + 1]:
                labels[at] = ""
        return labels

    def _row_marks(self, number: int) -> list[str]:
        """A row that leaves out its first label shares the marks of the row above."""
        is_ditto = self._labels(number)[0] != self._table.rows[number].labels[0]
        return [] if is_ditto else self._notes.of_row.get(number, [])

    def _text(self, part: _Part, row: int, at: int) -> str:
        cell = self._table.rows[row].cells[at]
        text = part.text(cell)
        has_unit = (
            self._varying[at] and part.name not in ("ratio", "verdict") and text[-1:].isdigit()
        )
        return " ".join(filter(None, [text, wording.unit(cell) * has_unit, part.margin(cell)]))

    def _column(self, at: int) -> list[Cell]:
        return [row.cells[at] for row in self._table.rows]

    def _parts_of(self, cells: Sequence[Cell]) -> list[_Part]:
        return [part for part in self._parts if any(map(part.text, cells))]

    @staticmethod
    def _units(cells: Sequence[Cell]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(wording.unit, cells))))


def _shares(columns: int) -> list[int]:
    """How many columns a sheet has when they are shared evenly among one sheet, two, and so on."""
    sizes = {-(-columns // parts) for parts in range(1, columns + 1)}
    return sorted((size for size in sizes if size <= _MOST_COLUMNS), reverse=True)
