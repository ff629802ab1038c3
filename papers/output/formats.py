"""Filled tables as a document: text, Markdown, LaTeX or CSV."""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...core.results import BUNDLED_OWNER
from ...core.text import counted, printable
from ...report.table import Table, Value
from ...report.writers.csv import csv_rows
from ...report.writers.latex import Style, as_latex, comment
from ...report.writers.markdown import as_markdown, markdown_text
from ...report.writers.text import text_lines
from ..cells import Absence, Cell, Counterpart, Filled, FilledTable, Verdict
from ..provenance import of_setups, of_sources
from .tables import for_document

_MARKDOWN_WIDTH = 130
_LATEX_WIDTH = 84
"""What an article's page takes in small type."""
_PROSE_WIDTH = 100

_OF_A_COUNTERPART = ("", "margin", "ratio", "verdict", "code", "target", "basis")


def as_text(filled: Filled, width: int = 100) -> str:
    wrapper = textwrap.TextWrapper(max(min(width, _PROSE_WIDTH), 20), break_on_hyphens=False)

    def wrap(text: str, first: str = "") -> list[str]:
        wrapper.initial_indent, wrapper.subsequent_indent = first, " " * len(first)
        return wrapper.wrap(" ".join(text.split()))

    blocks = [[line for text in _preamble(filled) for line in wrap(text)]]
    blocks.append([line for text in _legend(filled) for line in wrap(text)])
    for table in _tables(filled, width):
        notes = (wrap(text, f"[{mark}] " if mark else "") for mark, text in table.notes)
        blocks += [wrap(table.title), text_lines(table)]
        blocks.append([line for note in notes for line in note])
    if filled.provenance:
        # The release of pqrig says which sources the bundled ones are.
        foreign = of_sources(run for run in filled.runs if run.provenance.owner != BUNDLED_OWNER)
        lines = (line for text in (*filled.provenance, *foreign) for line in wrap(text, "- "))
        blocks.append(["Provenance", *lines])
    blocks.append([line for text in summary(filled) for line in wrap(text)])
    return printable("\n\n".join("\n".join(block) for block in blocks if block)) + "\n"


def as_markdown_page(filled: Filled) -> str:
    paragraphs = filter(None, [*_preamble(filled), " ".join(_legend(filled))])
    blocks = [f"{markdown_text(text)}\n" for text in paragraphs]
    blocks += map(as_markdown, _tables(filled, _MARKDOWN_WIDTH))
    if filled.provenance:
        blocks.append("**Provenance**\n")
        blocks.append("".join(f"- {markdown_text(text)}\n" for text in _provenance(filled)))
    return "\n".join([*blocks, *(f"{markdown_text(text)}\n" for text in summary(filled))])


def as_latex_tables(filled: Filled, style: Style | None = None, caption: str = "") -> str:
    """To be read by \\input. Provenance is in comments, so that nothing needs editing."""
    style = replace(style or Style(), small=True)
    comments = map(comment, (*_preamble(filled), *_provenance(filled)))
    blocks = ["\n".join([r"% It needs \usepackage{booktabs}.", *comments, ""])]
    for table in filled.tables:
        # LaTeX numbers its tables itself, so the paper's number goes with the citation.
        width = sys.maxsize if style.bare else _LATEX_WIDTH
        title = table.title or table.name
        if caption:
            title = f"{caption}: {title}" if len(filled.tables) > 1 else caption
        *first, last = for_document(table, width, title)
        has_published = filled.citation and any(cell.figure for cell in table.cells)
        where = ", ".join(filter(None, [filled.citation, table.number.lower()]))
        credit = [f"Published: {where}."] if has_published else []
        notes = [*last.notes, *(("", text) for text in (*table.legend, *credit))]
        label = style.label or "tab:" + re.sub(r"[^\w.-]", "-", filled.name, flags=re.A)
        if len(filled.tables) > 1 or not style.label:
            label += f"-{table.name}"
        origin = "".join(f"{comment(text)}\n" for text in table.provenance)
        for number, part in enumerate((*first, replace(last, notes=notes)), 1):
            own = replace(style, label=label if number == 1 else f"{label}-{number}")
            blocks.append(origin + as_latex(part, own))
    return "\n".join(blocks)


def summary(filled: Filled) -> list[str]:
    """The count of each verdict on the published figures, for our code and for the authors'."""
    printed = [cell for cell in filled.cells if cell.figure]
    cells = printed or [cell for cell in filled.cells if cell.published is not None]
    noun = "published figure" if printed else "figure"
    ours = Counter(cell.ours and (cell.ours.verdict or cell.ours.absent) for cell in cells)
    theirs = Counter(c.authors.verdict or c.authors.absent for c in cells if c.authors)
    lines = [f"Of {counted(len(cells), noun)}: {_tally(ours)}."] if cells else []
    return [*lines, f"With the authors' code: {_tally(theirs)}."] if theirs else lines


_OUTCOMES: Mapping[Verdict | Absence | None, str] = {
    Verdict.REPRODUCED: "reproduced",
    Verdict.MATCHES: "matching in size",
    Verdict.EXPLAINED: "of another size, as explained",
    Verdict.DIFFERS: "DIFFERING",
    Verdict.UNDECIDED: "undecided",
    Verdict.COMPARED: "only compared",
    Absence.FAILED: "FAILED",
    Absence.NOT_RUN: "not run",
    Absence.NONE: "with no figure of ours",
    Absence.NO_CODE: "of code that is not here",
    None: "of a kind that pqrig does not measure",
}


def _tally(counts: Mapping[Verdict | Absence | None, int]) -> str:
    return "; ".join(
        f"{counts[key]:,} {words}" for key, words in _OUTCOMES.items() if key in counts
    )


def _tables(filled: Filled, width: int) -> Iterator[Table]:
    return (each for table in filled.tables for each in for_document(table, width))


def _preamble(filled: Filled) -> list[str]:
    return list(filter(None, [filled.citation, filled.method]))


def _provenance(filled: Filled) -> list[str]:
    return [*filled.provenance, *of_sources(filled.runs)]


def _legend(filled: Filled) -> list[str]:
    return list(dict.fromkeys(text for table in filled.tables for text in table.legend))


def as_csv(filled: Filled) -> str:
    """With every number in full, and its provenance on its own line.

    Tables of one shape with only our figures keep that shape. Others get a line per figure.
    """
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
    setups = of_setups(run for run in filled.runs if run.id in ids)
    return [" ".join(notes), " ".join(ids), " ".join(setups)]


WRITERS: Mapping[str, Callable[[Filled], str]] = {
    "text": as_text,
    "markdown": as_markdown_page,
    "latex": as_latex_tables,
    "csv": as_csv,
}
SUFFIXES = {"text": "txt", "markdown": "md", "latex": "tex", "csv": "csv"}
