"""A table as CSV, Markdown or LaTeX. Whatever a cell holds stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from ..core.text import printable

Value = str | int | float | None

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "…": r"\dots{}",
        "\N{EN DASH}": r"\textendash{}",
        "\N{EM DASH}": r"\textemdash{}",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        # After the \\ that ends a row, these two would be read as its argument.
        "[": "{[}",
        "*": "{*}",
    }
)
_DASHES = re.compile(r"-(?=-)")
_BEYOND_LATIN = re.compile(r"[^\x00-\xff]")
_ACCENTS = {
    "\u0301": "'",
    "\u030c": "v",
    "\u0306": "u",
    "\u030b": "H",
    "\u0307": ".",
    "\u0327": "c",
}


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Value]]
    title: str = ""
    facts: Mapping[str, str] = field(default_factory=dict[str, str])
    """What holds for every row, such as the machine: columns in CSV, and otherwise the caption."""

    groups: Sequence[str] = ()
    """For each column, a heading above its own. Neighbours with the same one share it."""
    labels: int | None = None
    """How many columns are set to the left, if not those that have no number."""
    marks: Mapping[tuple[int, int], str] = field(default_factory=dict[tuple[int, int], str])
    """Of notes, by row and column. Row -1 is the headings, and row -2 their groups."""
    notes: Sequence[tuple[str, str]] = ()
    """To stand under it, each with its mark if it has one. CSV has no place for them."""

    @property
    def caption(self) -> str:
        facts = "; ".join(f"{name}: {fact}" for name, fact in self.facts.items())
        return ". ".join(filter(None, [self.title, facts]))

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it has a number."""
        if self.labels is not None:
            return [at >= self.labels for at in range(len(self.headings))]
        return [
            any(isinstance(row[at], int | float) for row in self.rows)
            for at in range(len(self.headings))
        ]

    @property
    def spans(self) -> list[tuple[str, range]]:
        """Each group, with its columns."""
        runs = groupby(range(len(self.groups)), key=lambda at: self.groups[at])
        return [(name, range(at[0], at[-1] + 1)) for name, run in runs for at in [list(run)]]

    @property
    def full_headings(self) -> list[str]:
        """Each after its group."""
        pairs = zip_longest(self.groups, self.headings, fillvalue="")
        return [": ".join(filter(None, pair)) for pair in pairs]


def shown(value: Value) -> str:
    """As people read it. Fractions are kept only where they matter."""
    if value is None or isinstance(value, str):
        return value or ""
    if value == int(value) or abs(value) >= 1000:
        return f"{round(value):,}"
    return f"{value:,.3f}".rstrip("0").rstrip(".")


def csv_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking it for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def markdown_text(text: str) -> str:
    """Backslashes keep it from being markup, and a word joiner from mentioning anyone."""
    escaped = re.sub(r"[!-$&*:<>@\[-`|~]", r"\\\g<0>", _one_line(text))
    return escaped.replace("@", "@&#8288;")


def latex_text(text: str) -> str:
    """Letters that pdfLaTeX would stop at are given by their code points."""

    escaped = unicodedata.normalize("NFC", _one_line(text)).translate(_LATEX)
    return _DASHES.sub("-{}", _BEYOND_LATIN.sub(lambda letter: _spelled(letter[0]), escaped))


def _spelled(letter: str) -> str:
    base, *accents = unicodedata.normalize("NFD", letter)
    if base.isascii() and base.isalpha() and (accent := _ACCENTS.get("".join(accents))):
        return f"\\{accent}{{{base}}}"
    return f"(U+{ord(letter):04X})"


def as_csv(table: Table) -> str:
    """Numbers are given in full."""
    writer = csv.writer(text := io.StringIO())
    heading = [*table.full_headings, *table.facts]
    for row in (heading, *([*row, *table.facts.values()] for row in table.rows)):
        writer.writerow(csv_cell(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[Value], *rows: int) -> str:
        texts = (
            markdown_text(shown(cell))
            + "".join(_superscript(table.marks.get((row, at), "")) for row in rows)
            for at, cell in enumerate(cells)
        )
        return f"| {' | '.join(texts)} |\n"

    rule = f"| {' | '.join('---:' if numeric else '---' for numeric in table.numeric)} |\n"
    caption = f"**{markdown_text(table.caption)}**\n\n" if table.caption else ""
    body = "".join(line(row, number) for number, row in enumerate(table.rows))
    notes = "".join(
        f"- {_superscript(mark)}{' ' * bool(mark)}{markdown_text(text)}\n"
        for mark, text in table.notes
    )
    return caption + line(table.full_headings, -2, -1) + rule + body + (notes and f"\n{notes}")


def as_latex(table: Table) -> str:
    """It needs the package booktabs."""

    def marked(cell: Value, row: int, at: int) -> str:
        mark = table.marks.get((row, at))
        raised = rf"\textsuperscript{{{latex_text(mark)}}}" if mark else ""
        # A mark that takes no room leaves the digits in line.
        is_figure = raised and row >= 0 and numeric[at]
        return latex_text(shown(cell)) + (rf"\rlap{{{raised}}}" if is_figure else raised)

    def line(cells: Sequence[Value], row: int) -> str:
        return f"    {' & '.join(marked(cell, row, at) for at, cell in enumerate(cells))} \\\\"

    def groups() -> Iterator[str]:
        spans = table.spans
        cells = (rf"\multicolumn{{{len(at)}}}{{c}}{{{marked(n, -2, at[0])}}}" for n, at in spans)
        yield f"    {' & '.join(cells)} \\\\"
        yield "    " + "".join(rf"\cmidrule(lr){{{at[0] + 1}-{at.stop}}}" for n, at in spans if n)

    def lines() -> Iterator[str]:
        yield from (r"\begin{table}", r"  \centering")
        if table.caption:
            yield rf"  \caption{{{latex_text(table.caption)}}}"
        if table.labels is not None:
            yield r"  \smallskip\footnotesize\setlength{\tabcolsep}{4pt}"
        yield rf"  \begin{{tabular}}{{{''.join('lr'[each] for each in numeric)}}}"
        yield r"    \toprule"
        yield from groups() if table.groups else ()
        yield from (line(table.headings, -1), r"    \midrule")
        yield from (line(row, number) for number, row in enumerate(table.rows))
        yield from (r"    \bottomrule", r"  \end{tabular}")
        if table.notes:
            yield r"  \par\smallskip\raggedright\scriptsize"
        for mark, text in table.notes:
            raised = rf"\textsuperscript{{{latex_text(mark)}}}" if mark else ""
            yield rf"  {raised}{latex_text(text)}\par"
        yield r"\end{table}"

    numeric = table.numeric
    return "\n".join(lines()) + "\n"


WRITERS: Mapping[str, Callable[[Table], str]] = {"csv": as_csv, "md": as_markdown, "tex": as_latex}
"""By file suffix."""


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _superscript(mark: str) -> str:
    return mark and f"<sup>{markdown_text(mark)}</sup>"
