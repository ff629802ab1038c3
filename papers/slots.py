"""What belongs in each cell: its published figure, its notes, and what must be measured for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import get_args

from ..core.errors import InputError
from ..core.request import DEFAULT_OPTIMISATION, optimisation_level
from .catalogue import Paper
from .code import Code, Finder, unknown
from .description import Coordinate, Form, Manner, Table
from .figures import Figure
from .grid import Grid, Keys, filled_in, grids
from .needs import CODE_SIZES, JOBS, Need, statistics_of

UNITS = {"kcycles": 1e3, "Mcycles": 1e6, "KiB": 1024, "MiB": 1024**2}
"""In cycles or bytes."""

_INHERITED = ("scheme", "set", "platform")
_NAMING = ("table", "scheme", "set", "implementation", "operation", "metric", "statistic")


@dataclass(frozen=True)
class Operand:
    figure: Figure | None
    keys: Keys
    """In pqrig's words, once every rule has been applied."""
    notes: tuple[str, ...]
    misprints: tuple[str, ...]
    ours: Need | None = None
    authors: Need | None = None

    @property
    def per_unit(self) -> float:
        return self.keys.get("per_unit") or UNITS.get(self.keys.get("unit", ""), 1)


@dataclass(frozen=True)
class Slot:
    operands: tuple[Operand, ...] = ()
    """None for an empty cell, and two if it has a form."""
    form: Form | None = None
    printed: Operand | None = None
    """The result of the form, if the paper gives it."""

    @property
    def needs(self) -> list[Need]:
        return [need for each in self.operands for need in (each.ours, each.authors) if need]

    def adjusted(self, change: Callable[[Need], Need]) -> "Slot":
        def one(each: Operand) -> Operand:
            ours, authors = (need and change(need) for need in (each.ours, each.authors))
            return replace(each, ours=ours, authors=authors)

        return replace(self, operands=tuple(map(one, self.operands)))


@dataclass(frozen=True)
class Blank:
    """A table before it is filled."""

    table: Table
    grid: Grid
    rows: Sequence[Sequence[Slot]] = field(repr=False)

    @property
    def slots(self) -> Iterator[Slot]:
        return (slot for row in self.rows for slot in row)

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys(need for slot in self.slots for need in slot.needs))

    def adjusted(self, change: Callable[[Need], Need]) -> "Blank":
        return replace(self, rows=[[slot.adjusted(change) for slot in row] for row in self.rows])


def blanks(paper: Paper, finder: Finder) -> list[Blank]:
    found: list[Blank] = []
    for table, grid in zip(paper.description.tables, grids(paper.description), strict=True):
        rows: list[list[Slot]] = []
        for row in grid.rows:
            rows.append([])
            for column in grid.columns:
                layers = grid.every, row.keys, column.keys
                keys = {"table": table.name, **grid.every, **row.keys, **column.keys}
                keys["notes"] = [layer["note"] for layer in layers if "note" in layer]
                try:
                    rows[-1].append(_slot(paper, finder, table, keys))
                except InputError as error:
                    place = ", ".join(filter(None, (*row.labels, *column.labels)))
                    raise InputError(f"table {table.name}, {place}: {error}") from None
        found.append(Blank(table, grid, rows))
    return found


def translated(paper: Paper, keys: Keys, figure: Figure | None) -> Operand:
    """The figure's words, and the cell's, after the rules."""
    words = {
        name: keys[name] for name in (*get_args(Coordinate), "platform", "unit") if name in keys
    }
    words |= {name: word for name, word in (figure.words if figure else {}).items() if word}
    ours, notes, misprints = dict(words), list(keys.get("notes", ())), list[str]()
    for rule in paper.rules:
        if all(
            any(fnmatchcase(words.get(name, ""), pattern) for pattern in patterns)
            for name, patterns in rule.when.items()
        ):
            ours |= rule.model_dump(exclude_none=True, exclude={"when"})
            notes += filter(None, [rule.note])
            misprints += filter(None, [rule.misprint])
    ours |= {name: keys[name] for name in Manner.model_fields if name in keys}
    return Operand(figure, ours, tuple(notes), tuple(misprints))


def _slot(paper: Paper, finder: Finder, table: Table, keys: Keys) -> Slot:
    sides, printed = [keys], None
    if "against" in keys:
        sides.append({**keys, **keys["against"]})
        if "printed" in keys:
            words = {name: filled_in(word, keys) for name, word in keys["printed"].items()}
            result = {name: word for name, word in keys.items() if name != "statistic"} | words
            printed = _figure(paper, result) or _figure(paper, result | {"table": table.name})
    elif "form" in keys or "printed" in keys:
        raise InputError("`form` and `printed` need `against`")
    figures = [_figure(paper, side) for side in sides]
    if paper.description.only_published and not (printed or all(figures)):
        return Slot()
    # A figure that the paper does not print is of the same scheme and machine as the cell's others.
    known = next(filter(None, [*figures, printed]), None)
    inherited = {name: known.words[name] for name in _INHERITED} if known else {}
    operands = [
        _with_needs(
            finder, translated(paper, {**inherited, **side}, figure), bool(figure or printed)
        )
        for side, figure in zip(sides, figures, strict=True)
    ]
    form = keys.get("form", "ratio") if "against" in keys else None
    return Slot(tuple(operands), form, printed and translated(paper, keys, printed))


def _figure(paper: Paper, keys: Keys) -> Figure | None:
    """One that names no table may stand in any."""
    wanted = [(name, keys[name]) for name in _NAMING[1:] if name in keys]
    found = [
        figure
        for figure in paper.figures
        if figure.table in (keys["table"], "")
        and all(getattr(figure, name) == word for name, word in wanted)
    ]
    if len(found) > 1:
        differing = [name for name in _NAMING if len({getattr(f, name) for f in found}) > 1]
        hint = f"say which by its {differing[0]}" if differing else "no word tells them apart"
        raise InputError(f"{len(found)} published figures fit; {hint}")
    return found[0] if found else None


def _with_needs(finder: Finder, operand: Operand, is_published: bool) -> Operand:
    keys = operand.keys
    if keys.get("unmeasured"):
        return operand
    code = finder.ours(keys)
    if not (code or is_published or "checkout" in keys):
        raise InputError(unknown(keys))
    has_known_unit = keys.get("unit", "bytes") in (*UNITS, "bytes", "cycles")
    if not (is_published or has_known_unit or "per_unit" in keys):
        raise InputError(f"give `per_unit`, or a unit of: cycles, bytes, {', '.join(UNITS)}")
    ours = code and _need(code, keys)
    if ours:
        _require_possible(ours)
        if (unit := keys.get("unit")) in UNITS and unit.endswith("B") == (ours.job == "speed"):
            raise InputError(f"{ours.metric} cannot be given in {unit}")
    has_steps = "steps" not in keys or "authors_steps" in keys
    theirs = finder.authors(keys) if has_steps else None
    if theirs:
        keys = {**keys, "steps": keys.get("authors_steps", {})}
    return replace(operand, ours=ours, authors=theirs and _need(theirs, keys))


def _need(code: Code, keys: Keys) -> Need:
    metric = keys.get("metric") or "cycles"
    implementation, steps = code.implementation, tuple(keys.get("steps", {}).items())
    target = "m4-sim" if steps else "x86"
    if implementation and implementation.architecture == "m4":
        target = "m4-sim:large" if implementation.large else "m4-sim"
    need = Need(
        code=code,
        target=keys.get("target", target).lower(),
        optimisation=optimisation_level(keys.get("opt", DEFAULT_OPTIMISATION)),
        operation=keys.get("operation") if metric in JOBS else None,
        metric=metric,
        statistic="mean" if steps else keys.get("statistic") or statistics_of(metric)[0],
        attempts=keys.get("attempts"),
        steps=steps,
        may_be_merged=keys.get("may_be_merged", False),
        divide_by=keys.get("divide_by", 1),
        environment=keys.get("environment", ""),
        build=keys.get("build", ""),
    )
    return replace(need, samples=keys.get("samples")) if need.is_sampled else need


def _require_possible(need: Need) -> None:
    def require(noun: str, word: str | None, known: Sequence[str]) -> None:
        if word not in known:
            problem = f"unknown {noun} {word}" if word else f"it needs an {noun}"
            raise InputError(f"{problem}; there are: {', '.join(known)}")

    if implementation := need.code.implementation:
        interface = implementation.scheme.interface
        labels = [value.label for value in interface.values.values() if value.label]
        require("metric", need.metric, [*JOBS, *labels, *CODE_SIZES])
        if need.metric in JOBS:
            require("operation", need.operation, list(interface.operations))
    require("statistic", need.statistic, statistics_of(need.metric))
    if need.steps and not need.target.startswith("m4-sim"):
        raise InputError("`steps` need a simulated target, since no other gives profiles")
    for key, metric in (("steps", "share"), ("attempts", "share_of_runs")):
        if need.metric == metric and not getattr(need, key):
            raise InputError(f"the metric {metric} needs `{key}`")
        if getattr(need, key) and need.metric not in ("cycles", "share", metric):
            raise InputError(f"`{key}` does not go with the metric {need.metric}")
