"""The notes of a table, each with its letter and the place where that letter stands."""

from collections.abc import Sequence
from itertools import count, product
from string import ascii_lowercase
from typing import TypeVar

from . import wording
from .cells import FilledTable

Position = tuple[int, int]
"""Row and column."""

_Key = TypeVar("_Key")


class Notes:
    """A note is marked once, on the table, the row or the column, if it holds for all of that.

    A misprint is always marked on its figure.
    """

    def __init__(self, table: FilledTable) -> None:
        self.general: list[str] = []
        self.lettered: dict[str, str] = {}
        self.of_row: dict[int, list[str]] = {}
        self.of_column: dict[int, list[str]] = {}
        self.of_cell: dict[Position, list[str]] = {}
        self._letters = ("".join(w) for n in count(1) for w in product(ascii_lowercase, repeat=n))
        cells = {
            (row, column): cell
            for row, line in enumerate(table.rows)
            for column, cell in enumerate(line.cells)
            if cell.published is not None
            or any(wording.counterpart(cell, c) for c in cell.counterparts)
        }
        holders: dict[tuple[str, bool], set[Position]] = {}
        for position, cell in cells.items():
            for key in (*((t, True) for t in cell.misprints), *((t, False) for t in cell.notes)):
                holders.setdefault(key, set()).add(position)
        for (text, is_misprint), positions in holders.items():
            if is_misprint:
                self._mark(self.of_cell, text, sorted(positions))
            else:
                self._place(text, positions, set(cells))

    def _place(self, text: str, positions: set[Position], every: set[Position]) -> None:
        rows, columns = ({position[axis] for position in positions} for axis in (0, 1))
        if positions == every:
            self.general.append(text)
        elif positions == {each for each in every if each[0] in rows}:
            self._mark(self.of_row, text, sorted(rows))
        elif positions == {each for each in every if each[1] in columns}:
            self._mark(self.of_column, text, sorted(columns))
        else:
            self._mark(self.of_cell, text, sorted(positions))

    def _mark(self, marks: dict[_Key, list[str]], text: str, keys: Sequence[_Key]) -> None:
        if text not in self.lettered:
            self.lettered[text] = next(self._letters)
        for key in keys:
            marks.setdefault(key, []).append(self.lettered[text])
