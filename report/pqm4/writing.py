"""From entries to either file, byte for byte as pqm4 lays it out."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from ..table_formats import csv_cell, markdown_text
from .layout import (
    HASHING,
    KINDS,
    NAME_HEADINGS,
    OPERATIONS,
    SECTIONS,
    SPEED,
    SPREAD,
    Entry,
    Section,
)

_CSV_COLUMNS = 11
_PLAIN_NAME = re.compile(r"[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*")
"""Markdown leaves such a name alone, since an underscore inside a word is no emphasis."""


def as_csv(entries: Sequence[Entry]) -> str:
    def rows() -> Iterator[list[str]]:
        for section in SECTIONS:
            yield [section.title]
            for kind, title in KINDS.items():
                yield from ([title], [*NAME_HEADINGS, *section.columns[kind]])
                for entry in _listed(entries, section, kind):
                    scheme = csv_cell(entry.scheme) + _executions(entry, section)
                    yield [scheme, csv_cell(entry.implementation), *_numbers(entry, section, "")]

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows(row + [""] * (_CSV_COLUMNS - len(row)) for row in rows())
    return text.getvalue()


def as_markdown(entries: Sequence[Entry]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def lines() -> Iterator[str]:
        for section in SECTIONS:
            yield f"# {section.title}"
            for kind, title in KINDS.items():
                headings = _markdown_headings(section, kind)
                yield from (f"## {title}", line(headings), line(["-" * len(h) for h in headings]))
                for entry in _listed(entries, section, kind):
                    yield line(_markdown_cells(entry, section))

    return "".join(f"{each}\n" for each in lines())


def _listed(entries: Sequence[Entry], section: Section, kind: str) -> list[Entry]:
    present = (entry for entry in entries if entry.kind == kind and entry.is_in(section))
    return sorted(present, key=lambda entry: (entry.scheme, entry.implementation))


def _executions(entry: Entry, section: Section) -> str:
    return f" ({entry.executions} executions)" if section is SPEED and entry.executions else ""


def _numbers(entry: Entry, section: Section, grouping: str) -> list[str]:
    """pqm4 cuts the fraction off a mean. A figure that is lacking is blank, never zero."""

    def written(value: float) -> str:
        return f"{value:.1f}" if section is HASHING else f"{int(value):{grouping}}"

    return ["" if value is None else written(value) for value in entry.row(section)]


def _markdown_headings(section: Section, kind: str) -> list[str]:
    if section is not SPEED:
        return [*NAME_HEADINGS, *section.columns[kind]]
    timed = (f"{words} [cycles]" for words in OPERATIONS[kind].values())
    return [heading.lower() for heading in (*NAME_HEADINGS, *timed)]


def _markdown_cells(entry: Entry, section: Section) -> list[str]:
    scheme, implementation = (
        name if _PLAIN_NAME.fullmatch(name) else markdown_text(name)
        for name in (entry.scheme, entry.implementation)
    )
    cells = _numbers(entry, section, ",")
    if section is HASHING:
        cells = [cell and f"{cell}%" for cell in cells]
    if section is SPEED:
        spreads = (cells[at : at + len(SPREAD)] for at in range(0, len(cells), len(SPREAD)))
        cells = [
            " <br /> ".join(map("{}: {}".format, SPREAD.values(), spread)) * all(spread)
            for spread in spreads
        ]
    return [scheme + _executions(entry, section), implementation, *cells]
