"""A table for Rich to draw, in colour and within the terminal's width."""

import rich.box
import rich.table
from rich.text import Text

from ...core.text import printable
from ..table import Cell, Table

_STYLES = {"good": "green", "bad": "bold red", "wary": "yellow", "plain": "dim", "void": "strike"}


def text(content: object, style: str = "") -> Text:
    return Text(printable(str(content)), style=style)


def cell_text(cell: Cell) -> Text:
    style = " ".join(_STYLES[name] for name in cell.style.split() if name in _STYLES)
    note = text(cell.note and f"\n{cell.note}", "dim")
    return Text.assemble(text(cell.text + cell.mark, style), note)


def as_rich(table: Table) -> rich.table.Table:
    """Columns fold where they do not fit, since a figure must never lose a digit."""
    drawn = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    visible, numeric = table.visible, table.numeric
    for at in visible:
        column = table.columns[at]
        heading = cell_text(Cell(column.heading, note=column.note, mark=column.mark))
        drawn.add_column(heading, justify="right" if numeric[at] else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(cell_text(row[at]) for at in visible))
    return drawn
