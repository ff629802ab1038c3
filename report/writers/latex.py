"""A table in LaTeX. It needs the package booktabs, and no other font encoding than the default."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pylatexenc import latexencode  # pyright: ignore[reportMissingTypeStubs]

from ...core.text import printable
from ..table import Cell, Table

# Most of pylatexenc's other commands need a package or a font encoding, as do those of _NEEDS_T1.
_SUPPORTED = re.compile(r"[\x20-\u017f\u0391-\u03a9\u03b1-\u03c9\u2012-\u2019\u201c\u201d…≤≥≈→]")
_NEEDS_T1 = re.compile(r"\\(k|dh|dj|ng|th|guillemot[a-z]+|nument)\b", re.IGNORECASE)
_COMMANDS = {
    code: command
    for code, command in latexencode.get_builtin_uni2latex_dict().items()
    if _SUPPORTED.match(chr(code)) and not _NEEDS_T1.match(command)
}
_EXCEPTIONS = {
    # After the \\ that ends a row, these two would be read as its argument.
    r"[\[*]": r"{\g<0>}",
    # These would be set as a dash, or would join in a ligature.
    r"-(?=-)": "-{}",
    r"\|": r"\\textbar",
    "`": r"\\textasciigrave",
    # pylatexenc gives these the wrong accent, and LaTeX reads them as they are.
    "[Űű]": r"\g<0>",
}
_ENCODER: Any = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[
        latexencode.UnicodeToLatexConversionRule(
            latexencode.RULE_REGEX, [(re.compile(old), new) for old, new in _EXCEPTIONS.items()]
        ),
        latexencode.UnicodeToLatexConversionRule(latexencode.RULE_DICT, _COMMANDS),
    ],
    unknown_char_policy="unihex",
    unknown_char_warning=False,
)


def latex_text(text: str) -> str:
    """A character that pdfLaTeX would stop at is given by its code point."""
    return _ENCODER.unicode_to_latex(" ".join(printable(text).split()))


def as_latex(table: Table, small: bool = False) -> str:
    lines = [r"\begin{table}", r"  \centering"]
    if table.caption:
        lines.append(rf"  \caption{{{latex_text(table.caption)}}}")
    if small:
        lines.append(r"  \smallskip\footnotesize\setlength{\tabcolsep}{4pt}")
    lines.append(rf"  \begin{{tabular}}{{{''.join('r' if n else 'l' for n in table.numeric)}}}")
    lines += (f"    {line}" for line in _tabular(table))
    lines.append(r"  \end{tabular}")
    if table.notes:
        lines.append(r"  \par\smallskip\raggedright\scriptsize")
    lines += (rf"  {_superscript(mark)}{latex_text(text)}\par" for mark, text in table.notes)
    return "\n".join([*lines, r"\end{table}"]) + "\n"


def _tabular(table: Table) -> Iterator[str]:
    yield r"\toprule"
    if groups := table.column_groups:
        yield _row(
            rf"\multicolumn{{{len(span)}}}{{c}}{{{latex_text(c.group)}{_superscript(c.group_mark)}}}"
            for c, span in groups
        )
        yield "".join(rf"\cmidrule(lr){{{at.start + 1}-{at.stop}}}" for c, at in groups if c.group)
    yield _row(latex_text(column.heading) + _superscript(column.mark) for column in table.columns)
    yield r"\midrule"
    numeric = table.numeric
    yield from (_row(map(_cell, row, numeric)) for row in table.rows)
    yield r"\bottomrule"


def _row(cells: Iterable[str]) -> str:
    return rf"{' & '.join(cells)} \\"


def _cell(cell: Cell, numeric: bool) -> str:
    mark = _superscript(cell.mark)
    # A mark that takes no room leaves the digits aligned.
    return latex_text(cell.text) + (rf"\rlap{{{mark}}}" if mark and numeric else mark)


def _superscript(mark: str) -> str:
    return mark and rf"\textsuperscript{{{latex_text(mark)}}}"
