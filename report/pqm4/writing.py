"""From results to either file, byte for byte as pqm4 lays it out."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from ...core.published import PublishedResult
from ..writers.csv import csv_cell
from ..writers.markdown import markdown_text
from .layout import HASHING, KINDS, NAME_HEADINGS, OPERATIONS, SECTIONS, SPEED, SPREAD, Section

_CSV_COLUMNS = 11
_PLAIN_NAME = re.compile(r"[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*")
"""Markdown leaves such a name alone, since an underscore inside a word is no emphasis."""


def as_csv(results: Sequence[PublishedResult]) -> str:
    def rows() -> Iterator[list[str]]:
        for section in SECTIONS:
            yield [section.title]
            for kind, title in KINDS.items():
                yield from ([title], [*NAME_HEADINGS, *section.columns[kind]])
                for result in _rows_of(results, section, kind):
                    scheme = csv_cell(result.scheme) + _executions(result, section)
                    yield [scheme, csv_cell(result.implementation), *_numbers(result, section, "")]

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows(row + [""] * (_CSV_COLUMNS - len(row)) for row in rows())
    return text.getvalue()


def as_markdown(results: Sequence[PublishedResult]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def lines() -> Iterator[str]:
        for section in SECTIONS:
            yield f"# {section.title}"
            for kind, title in KINDS.items():
                headings = _markdown_headings(section, kind)
                yield from (f"## {title}", line(headings), line(["-" * len(h) for h in headings]))
                for result in _rows_of(results, section, kind):
                    yield line(_markdown_cells(result, section))

    return "".join(f"{each}\n" for each in lines())


def _rows_of(
    results: Sequence[PublishedResult], section: Section, kind: str
) -> list[PublishedResult]:
    present = (result for result in results if result.kind == kind and section.has(result))
    return sorted(present, key=lambda result: (result.scheme, result.implementation))


def _executions(result: PublishedResult, section: Section) -> str:
    return f" ({result.samples} executions)" if section is SPEED and result.samples else ""


def _numbers(result: PublishedResult, section: Section, grouping: str) -> list[str]:
    """pqm4 cuts the fraction off a mean. A figure that is lacking is blank, never zero."""

    def format_number(value: float) -> str:
        return f"{value:.1f}" if section is HASHING else f"{int(value):{grouping}}"

    return ["" if value is None else format_number(value) for value in section.row(result)]


def _markdown_headings(section: Section, kind: str) -> list[str]:
    if section is not SPEED:
        return [*NAME_HEADINGS, *section.columns[kind]]
    timed = (f"{words} [cycles]" for words in OPERATIONS[kind].values())
    return [heading.lower() for heading in (*NAME_HEADINGS, *timed)]


def _markdown_cells(result: PublishedResult, section: Section) -> list[str]:
    scheme, implementation = (
        name if _PLAIN_NAME.fullmatch(name) else markdown_text(name)
        for name in (result.scheme, result.implementation)
    )
    cells = _numbers(result, section, ",")
    if section is HASHING:
        cells = [cell and f"{cell}%" for cell in cells]
    if section is SPEED:
        spreads = (cells[at : at + len(SPREAD)] for at in range(0, len(cells), len(SPREAD)))
        cells = [
            " <br /> ".join(map("{}: {}".format, SPREAD.values(), spread)) if all(spread) else ""
            for spread in spreads
        ]
    return [scheme + _executions(result, section), implementation, *cells]
