"""A table as CSV, with every number in full."""

import csv
import io
from collections.abc import Iterable

from ...core.text import printable
from ..table import Table, Value


def csv_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from taking the text for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_rows(rows: Iterable[Iterable[Value]]) -> str:
    csv.writer(text := io.StringIO()).writerows(
        [csv_cell(value) if isinstance(value, str) else value for value in row] for row in rows
    )
    return text.getvalue()


def as_csv(table: Table) -> str:
    def in_order(values: Iterable[Value], facts: Iterable[str]) -> list[Value]:
        pairs = list(zip(table.columns, values, strict=True))
        first = (value for column, value in pairs if not column.after_facts)
        return [*first, *facts, *(value for column, value in pairs if column.after_facts)]

    headings = in_order((column.full_heading for column in table.columns), table.facts)
    rows = (in_order((cell.value for cell in row), table.facts.values()) for row in table.rows)
    return csv_rows([headings, *rows])
