"""What may be said of a figure of ours beside a published one."""

import re
from collections.abc import Sequence

from .cells import Verdict
from .figures import Figure
from .grid import Keys
from .needs import Need, Reading

_JUDGED = {("cycles", "mean"), ("cycles", "median"), ("stack", "max")}
_SAMPLES_TO_DISAGREE = 30
"""Fewer may all have missed a restart, and so agree with each other on the wrong mean."""


def of_length(ours: float, figure: Figure, per_unit: float, need: Need, keys: Keys) -> Verdict:
    """A paper may round or cut short, so less than one in its last digit is no difference."""
    allowance = 0 if need.statistic == "declared" else keys.get("tolerance", 0) / 100 * figure.value
    distance = abs(ours / per_unit - figure.value)
    if distance < 10**-figure.decimals or distance <= allowance:
        return Verdict.MATCHES
    return Verdict.EXPLAINED if ours in keys.get("expected", ()) else Verdict.DIFFERS


def of_derived_length(
    ours: float, published: float, decimals: int, operands: Sequence[Verdict | None]
) -> Verdict:
    if abs(ours - published) < 10**-decimals:
        return Verdict.MATCHES
    is_explained = Verdict.EXPLAINED in operands and Verdict.DIFFERS not in operands
    return Verdict.EXPLAINED if is_explained else Verdict.DIFFERS


def is_judged(need: Need, reading: Reading, keys: Keys) -> bool:
    """Of the authors' code: whether it ran on the paper's kind of machine."""
    machine = re.escape(keys.get("machine", ""))
    here = reading.run.provenance.environment.machine
    is_same = bool(machine and re.search(rf"(?<!\w){machine}(?!\w)", here))
    return is_same and "tolerance" in keys and (need.metric, need.statistic) in _JUDGED


def within(ratio: float, tolerance: float, need: Need, reading: Reading) -> Verdict:
    """The whole interval must lie inside the tolerance, or the whole of it outside."""
    is_sampled = need.metric == "cycles" and not need.steps
    if is_sampled and reading.margin is None:
        return Verdict.UNDECIDED
    distance, doubt = abs(ratio - 1), ratio * (reading.margin or 0)
    if distance + doubt <= tolerance / 100:
        return Verdict.REPRODUCED
    is_sure = not is_sampled or need.attempts or reading.samples >= _SAMPLES_TO_DISAGREE
    return Verdict.DIFFERS if is_sure and distance - doubt > tolerance / 100 else Verdict.UNDECIDED
