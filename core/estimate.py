"""The long-run mean of an operation's cycles, from few samples, with a 95% interval."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .model import Record

Work = tuple[float, ...]
"""Exact counts of what one call did. They depend on its inputs, and not on the target."""

_Vector = NDArray[np.float64]

_Z = 1.96
_NEGLIGIBLE = 0.001
"""Work that varies by less than this share of its mean is not worth a degree of freedom."""
_LEAST_SPREAD = 0.25
"""Of the samples' work, over the long run's. With less, they have missed a rare path."""
_MOST_UNEXPLAINED, _HARMLESS = 0.45, 0.01
"""Bounds on the residuals' deviation, over that of the cycles and over their mean."""
_TAIL = (0.987, 0.993)
_LEAST_FOR_TAIL = 300


@cache
def t_quantile(degrees_of_freedom: int) -> float:
    """Half the width of a 95% interval, in standard errors.

    It solves Abramowitz and Stegun's 26.7.3 and 26.7.4 for the angle. Importing SciPy's would
    take as long as a small comparison does.
    """
    is_odd = degrees_of_freedom % 2
    steps = 2 * np.arange(degrees_of_freedom // 2) + is_odd
    coefficients = np.cumprod([(step - 1) / step if step > 1 else 1.0 for step in steps.tolist()])
    low, high = 0.0, math.pi / 2
    while low < (angle := (low + high) / 2) < high:
        series = math.sin(angle) * float(np.sum(coefficients * math.cos(angle) ** steps))
        share = (angle + series) * 2 / math.pi if is_odd else series
        low, high = (angle, high) if share < 0.95 else (low, angle)
    return math.sqrt(degrees_of_freedom) * math.tan(angle)


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    effective_count: int | None = None
    """If work was counted: how many plain samples would be as precise."""
    p99: float | None = None
    """Likewise: the cycles that the work at the long run's 99th percentile would take."""
    needs_longer_run: bool = False
    """Most of the doubt is about the long run's mean work, so more timings would not help."""

    @property
    def half_width(self) -> float:
        """Of its wider side."""
        return max(self.high - self.mean, self.mean - self.low)

    @property
    def margin(self) -> float:
        return self.half_width / abs(self.mean) if self.mean else 0.0


def plain_mean(samples: ArrayLike) -> Estimate:
    """Of two samples or more.

    A rejection sampler's times are so skewed that Student's interval misses one time in ten.
    This is Hall's ("On the Removal of Skewness by Transformation"), with Student's quantile.
    """
    values = np.asarray(samples, dtype=np.float64)
    count, mean, deviation = len(values), float(values.mean()), float(values.std(ddof=1))
    skew = 0.0
    if deviation and count > 2:
        cubes = float((((values - mean) / deviation) ** 3).sum())
        skew = cubes * count / ((count - 1) * (count - 2))
    a = skew / (6 * math.sqrt(count))

    def bound(quantile: float) -> float:
        if abs(a) > 1e-9:
            quantile = (math.cbrt(1 + 6 * a * (quantile - a)) - 1) / (2 * a)
        return mean - quantile * deviation / math.sqrt(count)

    t = t_quantile(count - 1)
    return Estimate(mean, bound(t), bound(-t))


class LongRun(Record):
    """The work of one operation over many inputs, as counted on the host."""

    count: int
    mean: Work
    covariance: tuple[Work, ...]
    p99: Work | None = None

    @classmethod
    def of(cls, work: Sequence[Work]) -> Self:
        table = np.array(work, dtype=np.float64)
        ordered = table[np.argsort(table[:, 0], kind="stable")]
        tail = ordered[slice(*(round(share * len(work)) for share in _TAIL))]
        return cls(
            count=len(work),
            mean=table.mean(axis=0).tolist(),
            covariance=np.atleast_2d(np.cov(table, rowvar=False)).tolist(),
            p99=tail.mean(axis=0).tolist() if len(work) >= _LEAST_FOR_TAIL else None,
        )

    @property
    def variation(self) -> float:
        """The greatest coefficient of variation among its counts."""
        return float(np.max(np.sqrt(np.diag(self.covariance)) / self._scale))

    def without_variation(self) -> Self:
        """For cycles that do not follow the work."""
        zeros = tuple((0.0,) * len(self.mean) for _ in self.mean)
        return self.model_copy(update={"covariance": zeros, "p99": None})

    @property
    def _scale(self) -> _Vector:
        return np.maximum(self.mean, 1.0)

    def components(self, work: ArrayLike) -> tuple[_Vector, _Vector]:
        """Principal components, each with mean 0 and variance 1 in the long run; and the share
        by which one unit of each raises the work."""
        relative = np.array(self.covariance) / np.outer(self._scale, self._scale)
        variances, axes = np.linalg.eigh(relative)
        kept = variances > _NEGLIGIBLE**2
        deviations, axes = np.sqrt(variances[kept]), axes[:, kept]
        centred = (np.asarray(work, dtype=np.float64) - self.mean) / self._scale
        in_use = max(np.count_nonzero(self.mean), 1)
        return centred @ axes / deviations, axes.sum(axis=0) * deviations / in_use


@dataclass(frozen=True)
class RarePath:
    """Inputs of the long run that reach code which no ordinary sample reached."""

    count: int
    mean: Work
    inputs: tuple[int, ...]
    """The indices of one or two of them, which were timed too."""
    work: tuple[Work, ...]
    cycles: tuple[int, ...]


@dataclass(frozen=True)
class Guide:
    """The work of the inputs that were timed, in their order, and that of a long run."""

    long_run: LongRun
    """Without the rare paths."""
    work: Sequence[Work]
    rare: Sequence[RarePath] = ()

    @property
    def rare_cycles(self) -> list[int]:
        return [each for path in self.rare for each in path.cycles]

    def explains(self, cycles: Sequence[int]) -> bool:
        """It does not for code that takes other rejections than the code that was counted."""
        values = np.array(cycles, dtype=np.float64)
        if len(values) < len(self.long_run.mean) + 3:
            return False
        limit = max(_MOST_UNEXPLAINED * float(values.std(ddof=1)), _HARMLESS * float(values.mean()))
        return _Regression(self, values).residual <= limit

    def mean(self, samples: ArrayLike, of_rare_paths: ArrayLike | None = None) -> Estimate:
        """The regression estimator in double sampling (Cochran, "Sampling Techniques", 12.6), with
        a stratum for each rare path. `of_rare_paths` takes the place of their own cycles."""
        values = np.asarray(samples, dtype=np.float64)
        fit = _Regression(self, values)
        rare = self.rare_cycles if of_rare_paths is None else np.asarray(of_rare_paths).tolist()
        strata = [(fit.mean, fit.half_width), *self._rare_means(fit, iter(rare))]
        counts = np.array([self.long_run.count, *(path.count for path in self.rare)])
        count, shares = int(counts.sum()), counts / counts.sum()
        means, halves = np.array(strata).T
        mean = float(shares @ means)
        variance = float(shares[0] * fit.slopes @ fit.slopes + shares @ (means - mean) ** 2)
        of_long_run = _Z * math.sqrt(variance / count)
        half = math.hypot(*(shares * halves), of_long_run) + fit.assumed
        plain = _Z**2 * (variance + fit.residual**2) / half**2 if half else 0
        return Estimate(
            mean,
            mean - half,
            mean + half,
            effective_count=min(max(round(plain), len(values)), count),
            p99=self._p99(fit, means[1:], shares[1:]),
            needs_longer_run=of_long_run > half / math.sqrt(2),
        )

    def _predicted(self, fit: "_Regression", work: Work) -> float:
        return fit.mean + float(self.long_run.components(work)[0] @ fit.slopes)

    def _rare_means(self, fit: "_Regression", cycles: Iterator[float]) -> list[tuple[float, float]]:
        """Each with half its interval."""
        found: list[tuple[float, float]] = []
        for path in self.rare:
            excess = [next(cycles) - self._predicted(fit, work) for work in path.work]
            mean = self._predicted(fit, path.mean) + sum(excess) / len(excess)
            found.append((mean, _Z * (max(excess) - min(excess)) / 2))
        return found

    def _p99(self, fit: "_Regression", rare_means: _Vector, shares: _Vector) -> float | None:
        """None if rare paths would move it."""
        if not self.long_run.p99 or fit.assumed:
            return None
        p99 = self._predicted(fit, self.long_run.p99)
        return p99 if shares[rare_means > p99].sum() < 1 - _TAIL[1] else None


class _Regression:
    """Of some values on their work. Its intercept is their long-run mean."""

    def __init__(self, guide: Guide, values: _Vector) -> None:
        components, shares = guide.long_run.components(guide.work[: len(values)])
        centre = components.mean(axis=0)
        left, singular, axes = np.linalg.svd(components - centre, full_matrices=False)
        seen = singular > _LEAST_SPREAD * math.sqrt(len(values))
        left, singular, axes, unseen = left[:, seen], singular[seen], axes[seen], axes[~seen]
        average = float(values.mean())
        projected = left.T @ (values - average)
        freedom = len(values) - 1 - len(singular)
        self.residual = float(np.linalg.norm(values - average - left @ projected)) / freedom**0.5
        # Where the samples' work hardly varies, they are assumed to grow in proportion to it.
        assumed_slopes = unseen.T @ unseen @ shares * average
        self.slopes: _Vector = axes.T @ (projected / singular) + assumed_slopes
        self.assumed = abs(float(centre @ assumed_slopes))
        """The part of the correction that rests on that, and so is in doubt."""
        self.mean = average - float(centre @ self.slopes)
        leverage = 1 / len(values) + float(np.sum((axes @ centre / singular) ** 2))
        self.half_width = t_quantile(freedom) * self.residual * math.sqrt(leverage)


def mean_of(cycles: Sequence[int], guide: Guide | None = None) -> Estimate | None:
    """None for one sample."""
    if guide:
        return guide.mean(cycles)
    return plain_mean(cycles) if len(cycles) > 1 else None
