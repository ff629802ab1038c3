"""From a table's description to its rows and columns, each with its words and its labels."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, get_args

from ..core.errors import InputError
from .description import Coordinate, Description, Entry, Place, Table

MAX_CELLS = 20_000

_COORDINATES: tuple[str, ...] = get_args(Coordinate)
_HEADINGS = {"implementation": "code", "statistic": ""}

Keys = Mapping[str, Any]
"""Those that a Place or a Rule gives, with one word in place of each list of choices."""


@dataclass(frozen=True)
class Line:
    """A row or a column."""

    keys: Keys
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    every: Keys
    headings: tuple[str, ...]
    rows: Sequence[Line]
    columns: Sequence[Line]


def grids(description: Description) -> list[Grid]:
    def places(entries: Sequence[Entry]) -> list[Place]:
        return [p for e in entries for p in (description.lists[e] if isinstance(e, str) else [e])]

    def count(entries: Sequence[Entry]) -> int:
        return sum(sizes[e] if isinstance(e, str) else _count(e) for e in entries)

    sizes = {name: sum(map(_count, shared)) for name, shared in description.lists.items()}
    if sum(count(table.rows) * count(table.columns) for table in description.tables) > MAX_CELLS:
        raise InputError(f"the tables have more than the limit of {MAX_CELLS:,} cells")
    return [_grid(each, places(each.rows), places(each.columns)) for each in description.tables]


def filled_in(template: str, keys: Keys) -> str:
    """`{set}` becomes the set, and `{against}` the words of the second figure."""
    words = {name: keys[name] for name in _COORDINATES if name in keys}
    words["against"] = " ".join(keys.get("against", {}).values())
    return re.sub(r"\{(\w+)\}", lambda found: words.get(found[1], found[0]), template)


def _grid(table: Table, rows: Sequence[Place], columns: Sequence[Place]) -> Grid:
    if _count(table.every) > 1:
        raise InputError(f"table {table.name}: `every` takes one word for each key, not a list")
    (every,) = _each(table.every)
    named, row_lines = _lines(rows, every)
    width = max(len(line.labels) for line in row_lines)
    headings = table.headings or [_HEADINGS.get(name, name) for name in named]
    if len(headings) > width:
        raise InputError(f"table {table.name} has more headings than its rows have labels")

    def padded(words: Sequence[str]) -> tuple[str, ...]:
        return (*words, *[""] * (width - len(words)))

    row_lines = [Line(line.keys, padded(line.labels)) for line in row_lines]
    return Grid(every, padded(headings), row_lines, _lines(columns, every)[1])


def _lines(places: Sequence[Place], every: Keys) -> tuple[list[str], list[Line]]:
    """Also the coordinates that label those with no label: the ones that tell them apart."""
    spread = [keys for place in places for keys in _each(place)]
    bare = [keys for keys in spread if "label" not in keys]
    given = [name for name in _COORDINATES if any(name in keys for keys in bare)]
    named = [name for name in given if len({keys.get(name) for keys in bare}) > 1] or given

    def labels(keys: Keys) -> tuple[str, ...]:
        if "label" in keys:
            return tuple(filled_in(label, {**every, **keys}) for label in keys["label"])
        return tuple(keys.get(name, "") for name in named) or ("",)

    return named, [Line(keys, labels(keys)) for keys in spread]


def _count(place: Place) -> int:
    return math.prod(len(getattr(place, name) or [""]) for name in _COORDINATES)


def _each(place: Place) -> list[Keys]:
    keys = place.model_dump(exclude_none=True)
    lists = {name: keys[name] for name in _COORDINATES if name in keys}
    return [keys | dict(zip(lists, words, strict=True)) for words in product(*lists.values())]
