"""The figures by which pages rank and draw implementations, and the order of operations."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, get_args

from pydantic import AfterValidator

from ..core.catalog import CYCLES, METRICS
from ..core.ranking import LeaderboardEntry, Measure

MEASURES: Mapping[Measure, str] = {name: METRICS[name].words for name in get_args(Measure)}
SIZES: Sequence[Measure] = [name for name in MEASURES if not METRICS[name].per_operation]

_USUAL_OPERATIONS = ("keygen", "sign", "verify", "encaps", "decaps")


def _require_size(measure: Measure) -> Measure:
    if measure not in SIZES:
        raise ValueError(f"the sizes are: {', '.join(SIZES)}")
    return measure


Size = Annotated[Measure, AfterValidator(_require_size)]


def measure_heading(measure: Measure, unit_of_time: str) -> str:
    if METRICS[measure] is CYCLES:
        return f"{CYCLES.statistic} {unit_of_time}"
    return f"{MEASURES[measure]}, bytes"


def operations_of(entries: Iterable[LeaderboardEntry]) -> list[str]:
    return in_usual_order(name.rpartition(".")[0] for each in entries for name in each.figures)


def in_usual_order(operations: Iterable[str]) -> list[str]:
    """Each once, with a scheme's own operations after those that all schemes have."""
    found = dict.fromkeys(operations)
    return [name for name in dict.fromkeys([*_USUAL_OPERATIONS, *found]) if name and name in found]


def figure_rows(operations: Sequence[str]) -> list[tuple[Measure, str]]:
    """Every figure that an implementation could have. A size has no operation."""
    return [(m, name) for m in MEASURES for name in ([""] if m in SIZES else operations)]
