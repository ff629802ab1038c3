"""A paper: the description of its tables, and its figures as printed. Five ship with pqrig."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ..core import catalog
from ..core.errors import InputError
from ..core.model import MAX_DOCUMENT_BYTES, Record, document_text, read_file, read_toml
from ..core.published import VAGUE_STATISTICS, FigureKey, PublishedResult
from ..core.text import folded
from ..report import spreadsheet
from ..runner.sources import bundled
from .description import Description, Keys, Method, Rule, Table

UNITS = {"kcycles": 1e3, "Mcycles": 1e6, "KiB": 1024, "MiB": 1024**2}
"""In cycles or bytes."""

_DATA = Path(__file__).parent / "data"
_NAMES = ("qtesla", "haetae", "hawk-m4", "wavelet", "compressed-verification")
_NAMING = ("table", "scheme", "set", "implementation", "operation", "metric", "statistic")
_WORDS = (*_NAMING[:4], "platform", *_NAMING[4:], "unit")
_REQUIRED = ("set", "metric", "value")


class Figure(Record):
    """In the paper's own words. Those that do not apply are empty."""

    table: str
    """Its number, or secN for a figure in the text."""
    scheme: str
    set: str
    implementation: str
    platform: str
    operation: str
    metric: str
    statistic: str
    unit: str
    value: int | float
    decimals: int
    """How many were printed."""
    quoted: bool
    """The authors took it from elsewhere."""

    @property
    def words(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in _WORDS}


@dataclass(frozen=True)
class Translated:
    """A published figure, if there is one, and its keys once every rule has been applied."""

    figure: Figure | None
    keys: Keys
    notes: tuple[str, ...]
    misprints: tuple[str, ...]

    @property
    def per_unit(self) -> float:
        return self.keys.per_unit or UNITS.get(self.keys.unit or "", 1)


class _Common(Record):
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Paper:
    """A description with its published figures, of which a user's own may have none."""

    name: str
    description: Description
    figures: Sequence[Figure] = ()
    folder: Path | None = None
    """What the folders that it names are relative to."""
    files: Mapping[str, bytes] = field(default_factory=dict[str, bytes], repr=False)
    """What it was read from, by name."""

    @property
    def title(self) -> str:
        return self.description.title or self.name

    @property
    def citation(self) -> str:
        about = self.description
        title = f'"{about.title}"' if about.authors else about.title
        return ", ".join(filter(None, [about.authors, title, about.venue]))

    def find_figure(self, keys: Keys) -> Figure | None:
        """A figure that names no table may be in any."""
        wanted = [(name, word) for name, word in keys.coordinates().items() if name in _NAMING[1:]]
        found = [
            figure
            for figure in self.figures
            if figure.table in (keys.table, "")
            and all(getattr(figure, name) == word for name, word in wanted)
        ]
        if len(found) > 1:
            differing = [name for name in _NAMING if len({getattr(f, name) for f in found}) > 1]
            hint = f"say which by its {differing[0]}" if differing else "no word tells them apart"
            raise InputError(f"{len(found)} published figures fit; {hint}")
        return found[0] if found else None

    def translate(self, keys: Keys, figure: Figure | None) -> Translated:
        """Rules match the paper's own names. What a cell says of the method overrides them."""
        words = figure.words.items() if figure else ()
        printed = keys.override((name, word) for name, word in words if word)
        rules = [
            rule for rule in _common_rules() + self.description.rules if _matches(rule, printed)
        ]
        method = ((name, getattr(keys, name)) for name in Method.model_fields)
        return Translated(
            figure,
            printed.override(*rules, method),
            tuple(rule.note for rule in rules if rule.note),
            tuple(rule.misprint for rule in rules if rule.misprint),
        )

    def with_tables(self, names: Sequence[str]) -> "Paper":
        """With the named tables alone, if any are named."""
        tables = tuple(map(self._table, dict.fromkeys(names))) or self.description.tables
        return replace(self, description=self.description.model_copy(update={"tables": tables}))

    def _table(self, name: str) -> Table:
        tables = {table.name.casefold(): table for table in self.description.tables}
        if name.casefold() not in tables:
            known = ", ".join(table.name for table in tables.values())
            raise InputError(f"{self.name} has no table {name}; there are: {known}")
        return tables[name.casefold()]


def _matches(rule: Rule, keys: Keys) -> bool:
    return all(
        any(fnmatchcase(getattr(keys, name) or "", pattern) for pattern in patterns)
        for name, patterns in rule.when.items()
    )


@cache
def papers() -> Mapping[str, Paper]:
    return {name: read(_DATA / f"{name}.toml") for name in _NAMES}


def find_paper(subject: str) -> Paper:
    """A bundled name wins over a file of that name, which can be given as ./name."""
    if subject.casefold() in _NAMES:
        return papers()[subject.casefold()]
    if subject.endswith(".toml") or "/" in subject or Path(subject[:255]).is_file():
        return read(Path(subject))
    near = difflib.get_close_matches(subject.casefold(), _NAMES, 1)
    hint = f"did you mean {near[0]}?" if near else f"there are: {', '.join(_NAMES)}"
    raise InputError(f"{subject} is no paper and no file; {hint}")


def read(path: Path) -> Paper:
    files = {"description.toml": read_file(path, MAX_DOCUMENT_BYTES)}
    description = read_toml(Description, files["description.toml"], str(path))
    figures: list[Figure] = []
    if description.figures:
        listing = path.parent / description.figures
        files["figures.csv"] = read_file(listing, MAX_DOCUMENT_BYTES)
        figures = read_figures(files["figures.csv"], str(listing))
    return Paper(path.stem, description, figures, path.parent, files)


@cache
def _common_rules() -> tuple[Rule, ...]:
    return read_toml(_Common, (_DATA / "common.toml").read_bytes(), "common.toml").rules


def read_figures(data: bytes, name: str) -> list[Figure]:
    """Rows above the heading, and columns other than a Figure's, are ignored."""
    rows = spreadsheet.rows(document_text(data, name), name, _is_heading)
    start = next((at for at, row in enumerate(rows) if _is_heading(row.cells)), None)
    if start is None:
        raise InputError(f"{name}: no row has the headings {', '.join(_REQUIRED)}")
    heading = [cell.casefold() for cell in rows[start].cells]
    if repeated := [word for word in (*_WORDS, "value") if heading.count(word) > 1]:
        raise InputError(f"{name}, line {rows[start].line}: two columns are headed {repeated[0]}")
    records: dict[spreadsheet.Field, dict[str, str]] = {}
    for row in rows[start + 1 :]:
        where = f"{name}, line {row.line}"
        if any(row.cells[len(heading) :]):
            raise InputError(f"{where}: more cells than headings; quote a number that has commas")
        if any(row.cells):
            record = dict(zip(heading, row.cells, strict=False))
            if not (record.get("value") and record.get("metric")):
                raise InputError(f"{where}: a figure needs a metric and a value")
            records[spreadsheet.Field(record["value"], where)] = record
    values = spreadsheet.decimals(records)
    return [_figure(record, values[field]) for field, record in records.items()]


def _is_heading(cells: Sequence[str]) -> bool:
    return {cell.casefold() for cell in cells}.issuperset(_REQUIRED)


def _figure(record: dict[str, str], value: Decimal) -> Figure:
    decimals = min(max(-int(value.as_tuple().exponent), 0), 12)
    return Figure(
        **{name: record.get(name, "") for name in _WORDS},
        value=float(value) if decimals else int(value),
        decimals=decimals,
        quoted=record.get("quoted", "").casefold() in ("yes", "true", "1"),
    )


def published_results(paper: Paper, cpu: catalog.Cpu) -> list[PublishedResult]:
    """Each implementation that it timed on this CPU, in pqrig's names and units, for a chart.

    It has its own sizes, or else its set's.
    """
    every = ((figure, paper.translate(Keys(), figure)) for figure in paper.figures)
    figures = [(figure, each) for figure, each in every if _is_whole(figure, each.keys)]
    results: dict[tuple[str, str, str, str], PublishedResult] = {}
    for figure, translated in figures:
        target = translated.keys.target
        if figure.operation and (catalog.target(target).cpu if target else catalog.X86) == cpu:
            names = figure.scheme, figure.set, figure.implementation, figure.platform
            _add(results.setdefault(names, _result(figure, translated.keys)), figure, translated)
    for (scheme, parameter_set, implementation, _), result in results.items():
        for owner in (implementation, ""):
            for figure, translated in figures:
                names = figure.scheme, figure.set, figure.implementation
                if not figure.operation and names == (scheme, parameter_set, owner):
                    _add(result, figure, translated)
    return list(results.values())


def _is_whole(figure: Figure, keys: Keys) -> bool:
    """The cycles or the stack of a whole operation, or a size."""
    is_part = keys.unmeasured or keys.steps or keys.attempts or keys.per_unit
    return figure.unit in ("cycles", "bytes", *UNITS) and not (is_part or "/" in figure.operation)


def _result(figure: Figure, keys: Keys) -> PublishedResult:
    found = [] if keys.checkout is not None else bundled.of_set(keys.set or "")
    ours = found[0].scheme if found else None
    is_named = folded(figure.set).startswith(folded(figure.scheme))
    # A paper's Dilithium compares with ML-DSA, but is no standard.
    is_same_family = ours and folded(ours.family) == folded(figure.scheme)
    return PublishedResult(
        figure.set if is_named else f"{figure.scheme} {figure.set}".strip(),
        figure.implementation,
        machine=figure.platform,
        parameter_set=ours.name if ours else None,
        scheme_status=ours.standing if ours and is_same_family else None,
        origin=figure.table,
    )


def _add(result: PublishedResult, figure: Figure, translated: Translated) -> None:
    """Where a paper prints a figure twice, the first counts."""
    keys = translated.keys
    is_vague = figure.unit.endswith("cycles") and figure.statistic in VAGUE_STATISTICS
    statistic = figure.statistic if is_vague else keys.statistic
    key = FigureKey(keys.operation, keys.metric or "", statistic or "")
    if key not in result.figures:
        result.figures[key] = round(figure.value * translated.per_unit * (keys.divide_by or 1), 2)
        result.notes[key] = (*translated.misprints, *translated.notes)
