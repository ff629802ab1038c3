"""Published figures in pqrig's words and units, for setting among stored ones in a chart."""

from collections.abc import Iterator, Sequence
from functools import cache

from ..core.model import Record
from ..runner.sources import bundled
from .catalogue import Paper, papers
from .figures import Figure
from .slots import UNITS, translated


class Charted(Record):
    paper: str
    figure: Figure
    """As printed."""
    set: str | None
    """The bundled set that stands beside it, if there is one."""
    target: str | None
    """Where its counterpart is taken. None for a size."""
    operation: str | None
    metric: str
    statistic: str
    """The paper's own word, where that is "unstated" or "approx"."""
    value: float
    unit: str
    """Cycles or bytes."""
    notes: tuple[str, ...]
    """Misprints first."""


@cache
def published() -> Sequence[Charted]:
    """The cycles and stacks of whole operations, and the sizes. Each comes once for each paper."""
    found = [each for paper in papers().values() for each in _of(paper)]
    same = {"figure", "notes"}
    distinct = {
        (e.figure.set, e.figure.implementation, *e.model_dump(exclude=same).values()): e
        for e in reversed(found)
    }
    return list(reversed(distinct.values()))


def _of(paper: Paper) -> Iterator[Charted]:
    for figure in paper.figures:
        operand = translated(paper, {}, figure)
        keys, is_cycles = operand.keys, figure.unit.endswith("cycles")
        is_part = keys.keys() & {"unmeasured", "steps", "attempts", "per_unit"}
        if is_part or figure.unit not in ("cycles", "bytes", *UNITS) or "/" in figure.operation:
            continue
        ours = [] if "checkout" in keys else bundled.of_set(keys.get("set", ""))
        is_vague = is_cycles and figure.statistic in ("unstated", "approx")
        yield Charted(
            paper=paper.name,
            figure=figure,
            set=ours[0].scheme.name if ours else None,
            target=keys.get("target", "x86") if figure.operation else None,
            operation=keys.get("operation"),
            metric=keys["metric"],
            statistic=figure.statistic if is_vague else keys["statistic"],
            value=round(figure.value * operand.per_unit * keys.get("divide_by", 1), 2),
            unit="cycles" if is_cycles else "bytes",
            notes=(*operand.misprints, *operand.notes),
        )
