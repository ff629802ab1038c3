"""How far each figure of a revision may move from its base's."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, cast

from pydantic import BeforeValidator

from .catalog import CODE, CPUS, CYCLES, FLASH, METRICS
from .errors import InputError
from .text import parse_amount

OF_OPERATIONS = (CYCLES.name, *(k.name for k in METRICS.values() if k.gated and k.per_operation))
"""The figures that each operation has. The others are `code` and the sizes of values."""

_PERCENT = re.compile(r"\+\s*([0-9]{1,6}(?:\.[0-9]{1,6})?)\s*%")

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Change:
    """One figure of the base and of the revision. Only times have bounds that differ."""

    operation: str | None
    figure: str
    unit: str
    base: float
    value: Bounds
    difference: Bounds
    percent: Bounds
    about: str = ""
    """The case that it is of, unless that is the one that a run measures."""

    @classmethod
    def exact(
        cls, operation: str | None, figure: str, unit: str, base: float, new: float
    ) -> "Change":
        rise = new - base
        percent = 100 * rise / base if base else math.inf if new else 0
        return cls(operation, figure, unit, base, (new, new), (rise, rise), (percent, percent))

    @property
    def name(self) -> str:
        return ".".join(filter(None, [self.operation, self.figure]))


@dataclass(frozen=True)
class Limit:
    kind: Literal["percent", "increase", "ceiling"]
    amount: float

    @classmethod
    def parse(cls, text: object) -> "Limit":
        written = str(text).strip()
        if percent := _PERCENT.fullmatch(written):
            return cls("percent", float(percent[1]))
        try:
            amount = parse_amount(written.removeprefix("+").strip())
        except InputError:
            raise ValueError(
                f"cannot read {written[:40]}; "
                'write a rise as "+2%" or "+64", or a ceiling as "8 KiB"'
            ) from None
        return cls("increase" if written.startswith("+") else "ceiling", amount)

    def __str__(self) -> str:
        if self.kind == "percent":
            return f"+{self.amount:f}".rstrip("0").rstrip(".") + "%"
        return f"{'+' * (self.kind == 'increase')}{self.amount:.0f}"

    def excess(self, change: Change) -> Bounds:
        """How far the change lies above it. A base that is over a ceiling may stay as it is."""
        if self.kind == "ceiling":
            pairs = zip(change.value, change.difference, strict=True)
            low, high = (min(value - self.amount, rise) for value, rise in pairs)
            return low, high
        # A ratio is rounded, and might hide a single cycle from a limit of 0%.
        low, high = change.percent if self.kind == "percent" and self.amount else change.difference
        return low - self.amount, high - self.amount

    def widened_for(self, change: Change) -> "Limit":
        """The least round one that admits the change."""
        if self.excess(change)[1] <= 0:
            return self
        if self.kind == "ceiling":
            return Limit(self.kind, math.ceil(change.value[1]))
        if change.figure == CYCLES.name and self.kind == "percent":
            return Limit(self.kind, math.floor(change.percent[1] * 10 + 1) / 10)
        return Limit("increase", math.ceil(change.difference[1]))


def _flattened(table: object) -> dict[str, tuple[Limit, ...]]:
    def entries(key: str, value: object) -> Iterator[tuple[str, tuple[Limit, ...]]]:
        if isinstance(value, dict) and key.count(".") < 3:
            for name, inner in cast(dict[str, object], value).items():
                yield from entries(f"{key}.{name}", inner)
            return
        texts = cast(list[object], value if isinstance(value, list) else [value])
        try:
            yield key[1:], tuple(map(Limit.parse, texts or ["an empty list"]))
        except ValueError as error:
            raise ValueError(f"{key[1:]}: {error}") from None

    if not isinstance(table, dict):
        raise ValueError('write it as a table, such as budgets.verify.ram = "8 KiB"')
    return dict(entries("", cast(object, table)))


Budgets = Annotated[Mapping[str, tuple[Limit, ...]], BeforeValidator(_flattened)]
"""By keys of the form [CPU.][OPERATION.]FIGURE."""


def require_known(
    names: Collection[str], operations: Collection[str], values: Collection[str]
) -> None:
    """A misspelt budget would bind nothing. `values` are the labels of keys and the like."""
    whole = (CODE.name, *values)
    known = {
        *whole,
        *OF_OPERATIONS,
        *(f"{op}.{each}" for op in operations for each in OF_OPERATIONS),
    }
    for name in names:
        cpu, _, rest = name.partition(".")
        if (rest if cpu in CPUS else name) not in known:
            raise InputError(
                f"{name} names no figure. There are {', '.join(whole)}; and, alone or after an "
                f"operation ({', '.join(operations)}), {', '.join(OF_OPERATIONS)}"
            )


def applying(budgets: Budgets, cpu: str, change: Change) -> tuple[str, tuple[Limit, ...]] | None:
    """The most specific one, with its key. A rise of the code is one of the flash too."""
    for name in dict.fromkeys([change.name, change.figure]):
        for key in (f"{cpu}.{name}", name):
            if key in budgets:
                return key, budgets[key]
    for key in (f"{cpu}.{CODE.name}", CODE.name) if change.figure == FLASH.name else ():
        if rises := tuple(each for each in budgets.get(key, ()) if each.kind != "ceiling"):
            return change.name, rises
    return None
