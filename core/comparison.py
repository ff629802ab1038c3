"""The ratio of two implementations' cycles on the same inputs."""

import math
from collections.abc import Sequence
from typing import Literal

from . import catalog
from .errors import InputError
from .model import Record
from .results import Run
from .statistics import t_quantile


class Ratio(Record):
    """B's cycles over A's, with a 95% interval."""

    operation: str
    ratio: float
    low: float
    high: float
    verdict: Literal["faster", "slower", "no difference"]
    samples: int

    def exceeds(self, percent: float) -> bool:
        """Whether B is slower by more than `percent`, over the whole interval."""
        return self.low > 1 + percent / 100


def paired_ratio(operation: str, groups: Sequence[Sequence[tuple[int, int]]]) -> Ratio:
    """The ratio of totals over (A, B) pairs, which come in two or more independent groups.

    Totals, unlike a median of ratios, show a slowdown that only some inputs reach. Pairs of one
    group may share a bias, such as the memory layout of one process, so the interval is that of
    the ratio estimator over the groups' totals (Cochran, "Sampling Techniques", chapter 6),
    taken on the logarithmic scale so that swapping A and B inverts it.
    """
    totals = [(sum(a for a, _ in group), sum(b for _, b in group)) for group in groups]
    # An operation too short for the counter to see still costs something.
    total_a, total_b = (max(sum(side), 1) for side in zip(*totals, strict=True))
    count = len(totals)
    variance = sum((b / total_b - a / total_a) ** 2 for a, b in totals) * count / (count - 1)
    factor = math.exp(t_quantile(count - 1) * math.sqrt(variance))
    ratio = total_b / total_a
    low, high = round(ratio / factor, 6), round(ratio * factor, 6)
    return Ratio(
        operation=operation,
        ratio=round(ratio, 6),
        low=low,
        high=high,
        verdict="slower" if low > 1 else "faster" if high < 1 else "no difference",
        samples=sum(map(len, groups)),
    )


def stored_ratios(a: Run, b: Run) -> tuple[list[Ratio], str | None]:
    """From two runs' raw samples, input by input; and a caveat, if they were timed apart."""
    ours, theirs = a.provenance.environment, b.provenance.environment
    if differences := [name for name, value in ours if getattr(theirs, name) != value]:
        raise InputError(f"these runs do not compare: they differ in {', '.join(differences)}")
    if a.provenance.seed != b.provenance.seed:
        raise InputError("these runs had different seeds, and so different inputs")
    kinds = {finding.kind for run in (a, b) for check in run.checks for finding in check.findings}
    if catalog.FindingKind.IMPOSSIBLE_SAMPLES in kinds:
        raise InputError("samples were left out of one of these runs, so the rest do not pair")
    first, second = (
        {each.operation: each.values for each in run.samples if each.metric == catalog.CYCLES.name}
        for run in (a, b)
    )
    ratios = [
        paired_ratio(operation, [[pair] for pair in zip(values, second[operation], strict=False)])
        for operation, values in first.items()
        if min(len(values), len(second.get(operation, ()))) > 1
    ]
    if not ratios:
        raise InputError("these runs have no operation in common with two samples or more")
    caveat = (
        "they were timed apart, so the interval leaves out any drift of the machine, "
        "which can be far larger; submit one with the other as its base"
    )
    return ratios, caveat if catalog.target(a.target).noisy else None
