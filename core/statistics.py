"""Summaries of cycle counts."""

from collections.abc import Sequence

import numpy as np

from .estimate import Guide, mean_of

_QUANTILES = {"q1": 0.25, "q3": 0.75, "p90": 0.9, "p99": 0.99}


def supports(count: int, share: float) -> bool:
    """Whether so many samples have one beyond this quantile, 19 times in 20."""
    return max(share, 1 - share) ** count <= 0.05


def stabilized_quartiles(samples: Sequence[int]) -> tuple[float, float, float]:
    """SUPERCOP's quartiles: the means of the sorted samples from 1/8 to 3/8, 5/8 and 7/8."""
    # With every sample taken eight times, the cuts fall between elements.
    eighths = np.repeat(np.sort(np.array(samples, dtype=np.float64)), 8).reshape(8, -1)
    first, second, third = (float(eighths[at : at + 2].mean()) for at in (1, 3, 5))
    return first, second, third


def summary(samples: Sequence[int], guide: Guide | None = None) -> dict[str, int | float]:
    """By statistic. A single sample has no deviation and no interval."""
    values, count = np.array(samples, dtype=np.float64), len(samples)
    figures = {"mean": float(values.mean()), "median": float(np.median(values))}
    figures |= {
        name: float(np.quantile(values, share))
        for name, share in _QUANTILES.items()
        if supports(count, share)
    }
    if "q1" in figures:
        figures |= zip(("stq1", "stq2", "stq3"), stabilized_quartiles(samples), strict=True)
    exact = {"min": min(samples), "max": max(samples), "count": count}
    if estimate := mean_of(samples, guide):
        figures |= {"mean": estimate.mean, "stdev": float(values.std(ddof=1))}
        figures |= {"mean_low": max(estimate.low, 0.0), "mean_high": estimate.high}
        if estimate.p99:
            figures["p99_predicted"] = float(f"{estimate.p99:.2g}")
        if estimate.effective_count:
            exact["effective_count"] = estimate.effective_count
    return {name: round(value, 1) for name, value in figures.items()} | exact


def spread(samples: Sequence[int]) -> float:
    """The range of the middle 80% of the samples, relative to their median."""
    low, median, high = np.quantile(np.array(samples, dtype=np.float64), [0.1, 0.5, 0.9])
    return float((high - low) / median) if median else 0.0
