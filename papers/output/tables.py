"""From a paper's filled table to the Tables that a document or a page shows.

The published figure, ours and the ratio stand side by side if they fit, and otherwise one under
the other. If the table is still too wide, its columns are divided among several tables.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, product
from string import ascii_lowercase
from typing import TypeVar

from ...report import links
from ...report.table import Cell, Column, Table, columns
from ...report.writers.text import text_width
from .. import cells
from ..cells import Absence, Counterpart, FilledTable, Verdict
from . import wording

_MOST_COLUMNS = 40
_TONES = {
    Verdict.MATCHES: "badge good",
    Verdict.REPRODUCED: "badge good",
    Verdict.DIFFERS: "badge bad",
    Verdict.UNDECIDED: "badge wary",
}

_Key = TypeVar("_Key")


def for_document(table: FilledTable, width: int, caption: str | None = None) -> list[Table]:
    """Each is at most `width` characters wide, if that can be. The last has the notes."""
    layout = _Layout(table, on_page=False)
    title = caption or table.caption
    if layout.unit:
        title += f" ({layout.unit})"
    first, *others = layout.fit(width)
    *found, last = (
        replace(first, title=title),
        *(replace(each, title=f"{title}, continued") for each in others),
    )
    return [*found, replace(last, notes=layout.notes.listed)]


def for_page(table: FilledTable) -> Table:
    layout = _Layout(table, on_page=True)
    stacked = layout.stack(range(len(table.columns)))
    key = f"table-{table.name}"
    return replace(stacked, title=table.caption, key=key, notes=layout.notes.listed)


@dataclass(frozen=True)
class _Part:
    """One of the things that are shown of each cell. An empty value means that it has none."""

    name: str
    show: Callable[[cells.Cell], Cell]
    has_unit: bool = False


def _parts(table: FilledTable, on_page: bool) -> list[_Part]:
    def published(cell: cells.Cell) -> Cell:
        note = "misprint?" if on_page and cell.misprints else ""
        return Cell(wording.published(cell), "published", note=note)

    parts = [
        _Part(table.beside, published, has_unit=True),
        _Part("ours", lambda cell: _measured(cell, cell.ours), has_unit=True),
    ]
    if on_page:
        return [*parts, _Part("ratio", lambda cell: _judged_ratio(cell.ours))]
    return [
        *parts,
        _Part("ratio", lambda cell: Cell(wording.ratio(cell.ours))),
        _Part("verdict", lambda cell: Cell(wording.verdict(cell.ours))),
        _Part("authors'", lambda cell: _measured(cell, cell.authors), has_unit=True),
        _Part("ratio", lambda cell: Cell(wording.ratio(cell.authors))),
        _Part("verdict", lambda cell: Cell(wording.verdict(cell.authors))),
    ]


def _measured(cell: cells.Cell, ours: Counterpart | None) -> Cell:
    text = wording.counterpart(cell, ours)
    if not ours or ours.value is None:
        return Cell(text, "badge bad" if ours and ours.absent is Absence.FAILED else "muted")
    href = links.run(ours.runs[0]) if ours.runs else None
    return Cell(text, ours.basis or "", href, wording.margin(cell, ours))


def _judged_ratio(ours: Counterpart | None) -> Cell:
    style = _TONES.get(ours.verdict, "") if ours and ours.verdict else ""
    return Cell(_join([wording.ratio(ours), wording.verdict(ours)]), style)


def _join(words: Iterable[str]) -> str:
    return " ".join(filter(None, words))


class _Notes:
    """A note is marked once, on the table, the row or the column, if it holds for all of that.

    A misprint is always marked on its figure.
    """

    def __init__(self, table: FilledTable) -> None:
        self.of_row: dict[int, str] = {}
        self.of_column: dict[int, str] = {}
        self.of_cell: dict[tuple[int, int], str] = {}
        self._letters: dict[str, str] = {}
        self._alphabet = ("".join(w) for n in count(1) for w in product(ascii_lowercase, repeat=n))
        filled = {
            (row, column): cell
            for row, line in enumerate(table.rows)
            for column, cell in enumerate(line.cells)
            if cell.published is not None
            or any(wording.counterpart(cell, each) for each in cell.counterparts)
        }
        holders: dict[tuple[str, bool], set[tuple[int, int]]] = {}
        for position, cell in filled.items():
            for key in (*((t, True) for t in cell.misprints), *((t, False) for t in cell.notes)):
                holders.setdefault(key, set()).add(position)
        general: list[str] = []
        for (text, is_misprint), positions in holders.items():
            in_rows, in_columns = ({each[axis] for each in positions} for axis in (0, 1))
            if is_misprint:
                self._mark(self.of_cell, text, positions)
            elif positions == set(filled):
                general.append(text)
            elif positions == {each for each in filled if each[0] in in_rows}:
                self._mark(self.of_row, text, in_rows)
            elif positions == {each for each in filled if each[1] in in_columns}:
                self._mark(self.of_column, text, in_columns)
            else:
                self._mark(self.of_cell, text, positions)
        self.listed = [(letter, text) for text, letter in self._letters.items()]
        self.listed += (("", text) for text in (*general, *table.remarks))

    def _mark(self, marks: dict[_Key, str], text: str, keys: Iterable[_Key]) -> None:
        if text not in self._letters:
            self._letters[text] = next(self._alphabet)
        for key in keys:
            marks[key] = ",".join(filter(None, [marks.get(key), self._letters[text]]))


class _Layout:
    def __init__(self, table: FilledTable, on_page: bool) -> None:
        self._table, self._on_page, self.notes = table, on_page, _Notes(table)
        self._parts = every = _parts(table, on_page)
        self._parts = self._parts_in(list(table.cells)) or every[1:2]
        self._is_only_ours = self._parts == every[1:2] and not on_page
        units = [_units(self._column(at)) for at in range(len(table.columns))]
        self._has_mixed_units = [len(each) > 1 for each in units]
        shared = [] if on_page else _units(table.cells)
        self.unit = shared[0] if len(shared) == 1 and shared[0] not in table.columns else ""
        """That of the whole table, for its title."""
        self._column_units = [
            unit[0] if len(unit) == 1 and unit[0] not in (name, self.unit) else ""
            for name, unit in zip(table.columns, units, strict=True)
        ]

    def fit(self, width: int) -> list[Table]:
        """The first layout that fits, or else the one with the fewest columns to a table."""
        every = range(len(self._table.columns))
        shown = [at for at in every if self._parts_in(self._column(at))] or list(every)
        if not self._is_only_ours and text_width(whole := self._side_by_side(shown)) <= width:
            return [whole]
        found: list[Table] = []
        for size in _even_shares(len(shown)):
            for fold_labels in (False,) if self._is_only_ours else (False, True):
                starts = range(0, len(shown), size)
                found = [self.stack(shown[at : at + size], fold_labels) for at in starts]
                if all(text_width(each) <= width for each in found):
                    return found
        return found

    def _side_by_side(self, shown: Sequence[int]) -> Table:
        table = self._table
        parts = {at: self._parts_in(self._column(at)) or self._parts[:1] for at in shown}
        headings = columns(*table.headings)
        for at in shown:
            name, unit = table.columns[at], self._column_units[at]
            group = f"{name} ({unit})" if unit else name
            first, *others = (Column(part.name, group=group) for part in parts[at])
            headings += [replace(first, group_mark=self.notes.of_column.get(at, "")), *others]
        rows = [
            [*self._labels(row), *(self._cell(part, row, at) for at in shown for part in parts[at])]
            for row in range(len(table.rows))
        ]
        return Table(headings, rows, label_columns=len(table.headings))

    def stack(self, shown: Sequence[int], fold_labels: bool = False) -> Table:
        """With `fold_labels`, a row's labels also stand one under the other."""
        table, notes = self._table, self.notes
        names = table.headings[:1] if fold_labels else table.headings
        rows: list[list[Cell]] = []
        groups: list[int] = []
        for number, row in enumerate(table.rows):
            parts = self._parts_in([row.cells[at] for at in shown]) or self._parts[:1]
            labels = [self._labels(number)]
            if fold_labels:
                last = len(parts) - 1
                first, *others = (*row.labels[:last], " ".join(row.labels[last:]))
                labels = [[Cell(first, mark=notes.of_row.get(number, ""))]]
                labels += ([Cell(label)] for label in others)
            labels += [[Cell(None)] * len(names)] * len(parts)
            for part, own in zip(parts, labels, strict=False):
                part_name = [] if self._is_only_ours else [Cell(part.name)]
                rows.append([*own, *part_name, *(self._cell(part, number, at) for at in shown)])
            groups.append(len(parts))
        left = columns(*names) if self._is_only_ours else columns(*names, "")
        right = [
            Column(
                table.columns[at], mark=notes.of_column.get(at, ""), group=self._column_units[at]
            )
            for at in shown
        ]
        return Table([*left, *right], rows, label_columns=len(left), row_groups=groups)

    def _labels(self, number: int) -> list[Cell]:
        """In a document, leading labels that repeat the row above are left out, with their mark."""
        labels, mark = self._table.rows[number].labels, self.notes.of_row.get(number, "")
        shown = list(labels)
        if number and not self._on_page and mark == self.notes.of_row.get(number - 1, ""):
            above = self._table.rows[number - 1].labels
            for at in range(len(labels) - 1):
                if above[: at + 1] == labels[: at + 1]:
                    shown[at] = ""
        return [Cell(shown[0], mark=mark if shown[0] == labels[0] else ""), *map(Cell, shown[1:])]

    def _cell(self, part: _Part, row: int, at: int) -> Cell:
        """The marks of a cell's notes go on its first part."""
        source = self._table.rows[row].cells[at]
        cell = part.show(source)
        words = [cell.text]
        if self._has_mixed_units[at] and part.has_unit and cell.text[-1:].isdigit():
            words.append(wording.unit(source))
        if not self._on_page:
            words.append(cell.note)
        mark = self.notes.of_cell.get((row, at), "")
        is_marked = mark and self._parts_in([source])[:1] == [part]
        return replace(cell, value=_join(words) or None, mark=mark if is_marked else "")

    def _column(self, at: int) -> list[cells.Cell]:
        return [row.cells[at] for row in self._table.rows]

    def _parts_in(self, some: Sequence[cells.Cell]) -> list[_Part]:
        return [part for part in self._parts if any(part.show(cell).value for cell in some)]


def _units(some: Iterable[cells.Cell]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(wording.unit, some))))


def _even_shares(total: int) -> list[int]:
    """How many columns a table has when `total` are divided evenly among one, two, and so on."""
    sizes = {-(-total // parts) for parts in range(1, total + 1)}
    return sorted((size for size in sizes if size <= _MOST_COLUMNS), reverse=True)
