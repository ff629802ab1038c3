"""Whether two classes of inputs take different times. One engine serves every target."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

Z_THRESHOLD = 4.5
"""As in TVLA: a normal statistic passes it by chance once in 150,000 tests."""
DUDECT_THRESHOLD = 10
DUDECT_MIN_SAMPLES = 10_000
"""Of the fixed class, before one of dudect's tests counts."""

_CROPS = 100
_POWER_Z = 1.28
"""An effect this far above the threshold is seen nine times in ten."""


@dataclass(frozen=True)
class Timings:
    cycles: Integers
    in_class: Flags
    """Which samples are of the class under test; the rest are its control class."""
    strata: Integers
    """Samples are compared only with those of the same stratum."""


@dataclass(frozen=True)
class DudectFigure:
    t: float
    """The largest |t|."""
    counts: bool
    """False with too few samples for dudect to give a verdict; `t` is then the uncropped one."""


def strata(traces: Integers, window: int | None) -> Integers:
    """One for each public trace value in each window of time, within which drift is slight."""
    _, codes = np.unique(traces, return_inverse=True)
    windows = np.arange(len(traces)) // (window or len(traces))
    return np.unique(windows * len(traces) + codes, return_inverse=True)[1].astype(np.int64)


def welch_t(a: Floats, b: Floats) -> float:
    if min(len(a), len(b)) < 2:
        return 0.0
    difference = float(a.mean() - b.mean())
    error = float(np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b)))
    if not error:  # no noise at all, as on a simulator: count the counter's step as the error
        error = (1 / len(a) + 1 / len(b)) ** 0.5 / 12**0.5
    return difference / error


def dudect(cycles: Integers, fixed: Flags) -> DudectFigure:
    """The tests of Reparaz, Balasch and Verbauwhede, "Dude, is my code constant time?".

    They are Welch's test on all samples, on those below each of 100 quantiles, and on the squared
    deviations.
    """
    times = cycles.astype(np.float64)
    a, b = times[fixed], times[~fixed]
    if len(a) <= DUDECT_MIN_SAMPLES or len(b) < 2:
        return DudectFigure(abs(welch_t(a, b)), counts=False)
    crops: Floats = np.quantile(times, 1 - 0.5 ** (10 * np.arange(1, _CROPS + 1) / _CROPS))
    tests = [(a, b), ((a - a.mean()) ** 2, (b - b.mean()) ** 2)]
    tests += [(a[a < crop], b[b < crop]) for crop in crops]
    eligible = (abs(welch_t(x, y)) for x, y in tests if len(x) > DUDECT_MIN_SAMPLES)
    return DudectFigure(max(eligible), counts=True)


def stratified_z(timings: Timings) -> float:
    """Van Elteren's rank-sum test, with mid-ranks for ties. Positive if the class is slower."""
    if not len(timings.cycles):
        return 0.0
    order = np.lexsort((timings.cycles, timings.strata))
    cycles, group = timings.cycles[order], timings.strata[order]
    in_class = timings.in_class[order]

    size = np.bincount(group).astype(np.float64)
    first_of_group = np.cumsum(size) - size
    run = np.cumsum(np.r_[False, (cycles[1:] != cycles[:-1]) | (group[1:] != group[:-1])])
    run_length = np.bincount(run)
    mid_position = (np.cumsum(run_length) - (run_length - 1) / 2)[run]
    # Dividing by n + 1 is van Elteren's weighting, and puts each stratum's mean score at zero.
    score = (mid_position - first_of_group[group]) / (size[group] + 1) - 0.5

    members = np.bincount(group, in_class)
    sampled_share = members * (size - members) / np.maximum(size * (size - 1), 1)
    variance = float((sampled_share * np.bincount(group, score**2)).sum())
    return float(score[in_class].sum()) / variance**0.5 if variance > 0 else 0.0


def smallest_effect(timings: Timings) -> int | None:
    """The least number of cycles that, added to the class, would be seen nine times in ten.

    None if no effect would be: there are too few samples, or too many strata.
    """
    # Shuffling the classes removes any real effect, and keeps the noise.
    null = replace(timings, in_class=np.random.default_rng(0).permutation(timings.in_class))
    goal = max(stratified_z(null), 0) + Z_THRESHOLD + _POWER_Z

    def is_seen(shift: int) -> bool:
        return stratified_z(replace(null, cycles=null.cycles + shift * null.in_class)) >= goal

    unseen, seen = 0, int(timings.cycles.max(initial=0)) + 1
    if not is_seen(seen):
        return None
    while seen > max(unseen + 1, unseen * 1.02):
        middle = max(round((max(unseen, 1) * seen) ** 0.5), unseen + 1)
        unseen, seen = (unseen, middle) if is_seen(middle) else (middle, seen)
    return seen
