"""A table as plain text at its natural width, with column groups, and with digits aligned."""

from collections.abc import Iterable

from rich.cells import cell_len

from ..table import Cell, Table

_GAP = 2


def text_width(table: Table) -> int:
    return sum(_widths(table)) - _GAP


def text_lines(table: Table) -> list[str]:
    """The headings, a rule and the rows, without the title and the notes."""
    widths, numeric = _widths(table), table.numeric
    rows = [list(map(_split, row, numeric)) for row in table.rows]
    overhangs = [max(cell_len(row[at][1]) for row in rows) for at in range(len(widths))]

    def pad(parts: tuple[str, str], at: int) -> str:
        (head, tail), room = parts, widths[at] - _GAP
        text = (" " * (room - overhangs[at] - cell_len(head)) if numeric[at] else "") + head + tail
        # A heading may reach over the overhang, and its mark may push it back.
        text = text[max(cell_len(text) - room, 0) :]
        return text + " " * (room - cell_len(text))

    def group(name: str, span: range) -> str:
        spare = sum(widths[span.start : span.stop]) - _GAP - cell_len(name)
        if not name or spare < 4:
            return " " * spare + name
        return f"{'─' * (spare // 2 - 1)} {name} {'─' * (spare - spare // 2 - 1)}"

    def line(cells: Iterable[str]) -> str:
        return (" " * _GAP).join(cells).rstrip()

    headings = [(column.heading, _mark(column.mark)) for column in table.columns]
    lines = [line(map(pad, row, range(len(row)))) for row in (headings, *rows)]
    lines.insert(1, "─" * (sum(widths) - _GAP))
    if groups := table.column_groups:
        lines.insert(0, line(group(c.group + _mark(c.group_mark), span) for c, span in groups))
    return lines


def _widths(table: Table) -> list[int]:
    """Of each column, with its marks and the gap after it."""
    widths: list[int] = []
    for at, (column, numeric) in enumerate(zip(table.columns, table.numeric, strict=True)):
        pairs = [[*map(cell_len, _split(row[at], numeric))] for row in table.rows]
        body = sum(map(max, zip(*pairs, strict=True))) if numeric else max(map(sum, pairs))
        widths.append(max(cell_len(column.heading + _mark(column.mark)), body) + _GAP)
    for column, span in table.column_groups:
        wanted = cell_len(column.group + _mark(column.group_mark)) + _GAP
        widths[span.start] += max(wanted - sum(widths[span.start : span.stop]), 0)
    return widths


def _split(cell: Cell, numeric: bool) -> tuple[str, str]:
    """A figure, and what hangs to its right so that digits stay aligned: a margin or a mark."""
    text = " ".join(cell.text.split())
    head = text.partition(" ")[0] if numeric and text[:1].isdigit() else text
    return head, text[len(head) :] + _mark(cell.mark)


def _mark(mark: str) -> str:
    return mark and f" [{mark}]"
