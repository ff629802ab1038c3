"""`pqrig reproduce` without a paper: the list of them."""

import json
import textwrap

from ..core.errors import InputError
from ..core.results import FORMAT
from ..papers.paper import papers
from . import terminal
from .table_output import Output


def show(out: Output) -> None:
    if out.bundle or out.format not in ("text", "json"):
        raise InputError(f"name a paper: {', '.join(papers())}")
    out.write(_as_json() if out.format == "json" else _as_text())


def _as_json() -> str:
    listed = [
        {
            "name": paper.name,
            "title": paper.title,
            "citation": paper.citation,
            "figures": len(paper.figures),
            "tables": [
                {"name": each.name, "title": each.title} for each in paper.description.tables
            ],
        }
        for paper in papers().values()
    ]
    return json.dumps({"format": FORMAT, "papers": listed}, indent=1) + "\n"


def _as_text() -> str:
    width, lines = min(terminal.out.width, 100), list[str]()
    for paper in papers().values():
        names = ", ".join(table.name for table in paper.description.tables)
        lines.append(paper.name)
        for text in (paper.citation, f"{len(paper.figures)} figures, in tables {names}"):
            lines += textwrap.wrap(
                text, width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
            )
        lines.append("")
    return "\n".join(
        [*lines, "`pqrig reproduce PAPER [TABLE]...` runs what is missing, and prints.\n"]
    )
