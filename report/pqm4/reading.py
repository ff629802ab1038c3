"""From either file to results. Columns are known by their headings, wherever they stand."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...core.errors import InputError
from ...core.model import document_text
from ...core.published import FigureKey, PublishedResult
from .. import spreadsheet
from ..spreadsheet import Field, Mark, Row
from .layout import HASHING, KINDS, NAME_HEADINGS, SECTIONS, SIZE, SPEED, SPREAD, Section

_MAX_NAME = 100
_EXECUTIONS = re.compile(r"(.*?) ?\((\d{1,9}) executions?\)", re.IGNORECASE)
_SPREAD_CELL = re.compile(" ?<br ?/?> ?".join(f"{each}: ?([^<]*?)" for each in SPREAD.values()))
_UNSPLIT_FIGURES = re.compile(r"[,; ]\d[\d.]*[,; ]\d[\d.]*[,; ]\d|executions?\)")
_FIGURE = re.compile(r"\d[\d.,' %]*|AVG:.*")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class _Table:
    section: Section
    kind: str
    headings: Sequence[str]
    scheme: int
    implementation: int
    columns: Mapping[int, Sequence[FigureKey]]
    """By position. In Markdown, one has an operation's mean, minimum and maximum."""


@dataclass(frozen=True)
class _Line:
    place: str
    table: _Table
    scheme: str
    implementation: str
    executions: int | None
    fields: Mapping[FigureKey, Field]


def read(data: bytes, name: str, decimal: Mark | None = None) -> list[PublishedResult]:
    """In the order of their names. Raises InputError at anything that could be misread."""
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{name}: it is a workbook or an archive; save its sheet as CSV")
    if not (rows := spreadsheet.rows(document_text(data, name), name, _is_heading)):
        raise InputError(
            f"{name}: neither a file from `pqrig export`, nor pqm4's benchmarks: "
            "no row has the headings Scheme and Implementation"
        )
    if not (lines := list(_lines(rows, name))):
        raise InputError(f"{name}: it has pqm4's headings, but no figures under them")
    if any(len(keys) > 1 for line in lines for keys in line.table.columns.values()):
        decimal = decimal or "point"  # Markdown, which no spreadsheet has saved
    counts = (line.fields.values() for line in lines if line.table.section is not HASHING)
    numbers = spreadsheet.whole_numbers((field for each in counts for field in each), decimal)
    results: dict[tuple[str, str, str], PublishedResult] = {}
    for line in lines:
        figures = {
            key: numbers[field] if field in numbers else spreadsheet.percentage(field)
            for key, field in line.fields.items()
        }
        _require_consistent(line, figures)
        names = line.table.kind, line.scheme, line.implementation
        result = results.setdefault(names, PublishedResult(*names[1:], kind=line.table.kind))
        result.samples = result.samples or line.executions
        if line.executions not in (None, result.samples) or any(
            result.figures.setdefault(key, value) != value for key, value in figures.items()
        ):
            raise InputError(
                f"{line.place}: {line.scheme}/{line.implementation} "
                "has other figures further up; keep one of the two rows"
            )
    return [results[names] for names in sorted(results)]


def _bare(heading: str) -> str:
    return re.sub(r"[^a-z%]", "", heading.lower())


def _is_heading(cells: Sequence[str]) -> bool:
    return set(map(_bare, NAME_HEADINGS)) <= set(map(_bare, cells))


def _lines(rows: Sequence[Row], name: str) -> Iterator[_Line]:
    kinds = {_bare(title): kind for kind, title in KINDS.items()}
    titles = {_bare(section.title): None for section in SECTIONS} | kinds
    table, kind = None, None
    for row in rows:
        place = f"{name}, line {row.line}"
        filled = [cell for cell in row.cells if cell.strip("-:")]
        if _is_heading(filled):
            table = _table(row.cells, kind, place)
            kind = None
        elif titled := [titles[words] for words in map(_bare, filled) if words in titles]:
            table, kind = None, titled[-1]
        elif len(filled) == 1 and table and _UNSPLIT_FIGURES.search(filled[0]):
            raise InputError(f"{place}: the row is cut short, or has another delimiter")
        elif len(filled) > 1 and table:
            yield _line(row.cells, table, place)
        elif sum(bool(_FIGURE.fullmatch(cell)) for cell in filled) > 2:
            raise InputError(f"{place}: these figures have no row of headings above them")


def _table(cells: Sequence[str], titled_kind: str | None, place: str) -> _Table:
    """Of the one section and kind all of whose columns are here."""
    found = [_bare(cell) for cell in cells]
    fitting = [
        (section, kind, columns)
        for section in SECTIONS
        for kind in KINDS
        for columns in _spellings(section, kind)
        if all(found.count(heading) == 1 for heading in columns)
        if section is not SIZE or titled_kind in (None, kind)
    ]
    if [section for section, *_ in fitting] == [SIZE, SIZE]:
        raise InputError(f"{place}: above it, a row must say {' or '.join(KINDS.values())}")
    if len(fitting) != 1:
        given = ", ".join(filter(None, cells))[:300]
        raise InputError(f"{place}: these are not the columns of one of pqm4's tables: {given}")
    ((section, kind, columns),) = fitting
    scheme, implementation = (found.index(_bare(heading)) for heading in NAME_HEADINGS)
    by_position = {found.index(heading): keys for heading, keys in columns.items()}
    return _Table(section, kind, cells, scheme, implementation, by_position)


def _spellings(section: Section, kind: str) -> Iterator[dict[str, list[FigureKey]]]:
    columns = section.columns[kind]
    yield {_bare(heading): [key] for heading, key in columns.items()}
    if section is SPEED:
        shared: dict[str, list[FigureKey]] = {}
        for heading, key in columns.items():
            shared.setdefault(_bare(heading.partition("(")[0]), []).append(key)
        yield shared


def _line(cells: Sequence[str], table: _Table, place: str) -> _Line:
    positions = [table.scheme, table.implementation, *table.columns]
    if len(cells) <= max(positions):
        raise InputError(f"{place}: the row ends before {table.headings[max(positions)]}")
    for at, cell in list(enumerate(cells))[min(positions) :]:
        if cell and not any(table.headings[at : at + 1]):
            raise InputError(
                f"{place}: {cell[:40]} stands under no heading; "
                "a number with a comma in it must be in quotes"
            )
    counted = _EXECUTIONS.fullmatch(cells[table.scheme])
    names = counted[1] if counted else cells[table.scheme], cells[table.implementation]
    for heading, name in zip(NAME_HEADINGS, names, strict=True):
        if not name:
            raise InputError(f"{place}: {heading} is blank; remove any row of totals or units")
        if len(name) > _MAX_NAME or not name.isprintable():
            raise InputError(f"{place}: {heading} must be up to {_MAX_NAME} printable characters")
    fields: dict[FigureKey, Field] = {}
    for at, keys in table.columns.items():
        field = Field(cells[at], f"{place}, {table.headings[at]}")
        if field.text:
            fields |= zip(keys, [field] if len(keys) == 1 else _spread(field), strict=True)
    if not fields:
        raise InputError(f"{place}: {'/'.join(names)} has no figures")
    return _Line(place, table, *names, int(counted[2]) if counted else None, fields)


def _spread(field: Field) -> list[Field]:
    if not (parts := _SPREAD_CELL.fullmatch(field.text[:200])):
        raise field.refused("is not like AVG: 2 <br /> MIN: 1 <br /> MAX: 3")
    return [Field(text, field.place) for text in parts.groups()]


def _require_consistent(line: _Line, figures: Mapping[FigureKey, float]) -> None:
    """What pqm4 writes always meets this, so it shows a cell that was shifted or cut."""
    columns = line.table.section.columns[line.table.kind].values()
    if line.table.section is SIZE and len(figures) == len(columns):
        *parts, total = (figures[key] for key in columns)
        if sum(parts) != total:
            raise InputError(f"{line.place}: the sizes add up to {sum(parts):,}, not {total:,}")
    for key, mean in figures.items():
        low, high = (figures.get(key._replace(statistic=end), mean) for end in ("min", "max"))
        if key.statistic == "mean" and not low <= mean <= high:
            raise line.fields[key].refused(f"is not between the min {low:,} and the max {high:,}")
