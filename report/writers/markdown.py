"""A table in GitHub's Markdown."""

import re
from collections.abc import Iterable

from ...core.text import one_line
from ..table import Table


def markdown_text(text: str) -> str:
    """Backslashes keep it from being markup, and a word joiner from mentioning anyone."""
    escaped = re.sub(r"[!-$&*:<>@\[-`|~]", r"\\\g<0>", one_line(text))
    return escaped.replace("@", "@&#8288;")


def as_markdown(table: Table) -> str:
    lines = [f"**{markdown_text(table.caption)}**", ""] if table.caption else []
    lines.append(_row(_marked(c.full_heading, c.group_mark, c.mark) for c in table.columns))
    lines.append(_row("---:" if numeric else "---" for numeric in table.numeric))
    lines += (_row(_marked(cell.text, cell.mark) for cell in row) for row in table.rows)
    if table.notes:
        lines.append("")
    for mark, text in table.notes:
        lines.append(" ".join(filter(None, ["-", _marked("", mark), markdown_text(text)])))
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _marked(text: str, *marks: str) -> str:
    return markdown_text(text) + "".join(f"<sup>{markdown_text(m)}</sup>" for m in marks if m)
