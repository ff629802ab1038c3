"""The constants of Wave's rejection sampling; schemes/wavelet/ref/laws.h describes them.

They are all small integers: rounded means, the edges of a region and the places of maxima. The
signer computes the probabilities from them. So doubles will do here, as long as no choice is close.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .layout import array, by_set, source

Reals = NDArray[np.float64]
Counts = NDArray[np.int64]

CERTAIN = 2**16
LOG_2 = math.log(2)
MARGIN = 1e-9
"""Logarithms of factorials are below 2^18, so a sum of a dozen is right to about 2e-10."""
NEGLIGIBLE = 2.0**-200
_FLOOR = -350.0
"""Probabilities below e^this count as 0, so that no product of two is subnormal."""
_LOG_FACTORIALS = np.array([math.lgamma(i + 1) for i in range(2**15)])


@dataclass(frozen=True)
class Shape:
    n: int
    weight: int
    k_u: int
    k_v: int
    surplus: int
    cut: int = 140
    """Omega is where the probability is at least 2^-cut."""
    shift_t: float = 0
    shift_j: float = 0
    """These move the proposals' means. Signatures must not show it."""

    @property
    def half(self) -> int:
        return self.n // 2

    @property
    def zeros(self) -> int:
        return self.n - self.weight

    @property
    def u_free(self) -> int:
        return self.half - self.k_u + self.surplus

    @property
    def v_fixed(self) -> int:
        return self.k_v - self.surplus


SHAPES = {
    0: Shape(8492, 7980, 3558, 2047, 81),
    822: Shape(8576, 7668, 2966, 1322, 40),
    1249: Shape(12544, 11226, 4335, 1937, 40),
    1644: Shape(16512, 14784, 5704, 2552, 40),
}


def _log_choose(n: Counts | int, k: Counts | int) -> Reals:
    possible = np.logical_and(k >= 0, k <= n)
    logs = _LOG_FACTORIALS[n] - _LOG_FACTORIALS[k] - _LOG_FACTORIALS[n - k]
    return np.where(possible, logs, -np.inf)


def _log_ways(shape: Shape, singles: Counts, doubles: Counts) -> Reals:
    """G, with a row for each pair of counts and a column for each z."""
    z = np.arange(shape.zeros // 2 + 1)
    m = shape.zeros - 2 * z
    return _log_choose(singles[:, None], m) + _log_choose(doubles[:, None], z) + (m - z) * LOG_2


def _normalised(logs: Reals) -> Reals:
    """Each row as probabilities."""
    logs = logs - logs.max(axis=-1, keepdims=True)
    weights = np.exp(logs, where=logs > _FLOOR, out=np.zeros_like(logs))
    return weights / weights.sum(axis=-1, keepdims=True)


def _binomial(trials: int, probability: float) -> Reals:
    successes = np.arange(trials + 1)
    odds = math.log(probability / (1 - probability))
    return _normalised(_log_choose(trials, successes) + successes * odds)


def _require_clear(gaps: Reals, what: str) -> None:
    if np.abs(gaps).min() < MARGIN:
        raise ArithmeticError(f"doubles are too coarse to find {what}")


def _peaks(wanted: Reals, proposed: Reals) -> Counts:
    """Where, in each row, the ratio is greatest."""
    ratios = np.divide(wanted, proposed, where=wanted > 0, out=np.zeros_like(wanted))
    best = np.sort(ratios, axis=-1)
    _require_clear(1 - best[..., -2] / best[..., -1], "a greatest ratio")
    return ratios.argmax(axis=-1)


def _target(shape: Shape) -> tuple[Counts, Reals, NDArray[np.bool_]]:
    """The values of t in Omega; for each, P(t, z); and which z are in Omega."""
    # t is a sum of HALF negatively associated indicators, so Hoeffding's bound holds.
    reach = math.sqrt(shape.half * shape.cut * LOG_2 / 2) + 1
    mean = _mean_t(shape)
    t = np.arange(max(0, int(mean - reach)), min(shape.half, int(mean + reach)) + 1)
    logs = _log_choose(shape.half, t)[:, None] + _log_ways(shape, t, shape.half - t)
    logs += (shape.half - shape.weight) * LOG_2 - _log_choose(shape.n, shape.weight)
    _require_clear(logs + shape.cut * LOG_2, "the edge of Omega")
    inside = logs > -shape.cut * LOG_2
    rows = inside.any(axis=1)
    return t[rows], np.exp(np.maximum(logs[rows], _FLOOR)), inside[rows]


def _mean_t(shape: Shape) -> Fraction:
    n, w = shape.n, shape.weight
    return shape.half * Fraction(4 * w * shape.zeros + w * (w - 1), 2 * n * (n - 1))


def _v_law(shape: Shape, t: Counts, wanted: Reals) -> tuple[int, int]:
    """The bias, and the peak."""
    free = shape.half - shape.v_fixed
    mean = _mean_t(shape) + Fraction(shape.shift_t) - Fraction(2 * free, 3)
    bias = round(CERTAIN * mean / shape.v_fixed)
    proposed = np.convolve(_binomial(shape.v_fixed, bias / CERTAIN), _binomial(free, 2 / 3))
    return bias, int(t[_peaks(wanted.sum(axis=1), proposed[t].astype(np.float64))])


def _u_biases(shape: Shape, joint: Reals) -> Counts:
    mean_z: Reals = (joint * np.arange(len(joint[0]))).sum(axis=1) / joint.sum(axis=1)
    exact = CERTAIN * (3 * mean_z + 1 / 3 + shape.shift_j) / shape.half
    _require_clear((exact % 1 - 0.5) / exact, "a rounded bias")
    return np.rint(exact).astype(np.int64)


def definitions(shape: Shape) -> str:
    """law_of_v and laws_of_u, in C."""
    t, joint, inside = _target(shape)
    wanted = joint * inside
    v_bias, peak_t = _v_law(shape, t, wanted)
    biases = _u_biases(shape, joint)
    first_z = inside.argmax(axis=1)
    last_z = first_z + inside.sum(axis=1) - 1

    j = np.arange(shape.u_free + 1)
    allowed = (j >= shape.u_free - t[:, None]) & (j <= shape.half - t[:, None])
    odds = np.log(biases / (CERTAIN - biases))[:, None]
    j_given_t = _normalised(np.where(allowed, _log_choose(shape.half, j) + j * odds, -np.inf))
    z_given_j = _normalised(_log_ways(shape, shape.u_free - j, j))[:, : last_z.max() + 1]
    peak_z = _peaks(wanted[:, : last_z.max() + 1], j_given_t @ z_given_j)

    # Large j matter most to the largest z.
    tails = (j_given_t * z_given_j.T[last_z])[:, ::-1].cumsum(axis=1)
    last_j = (tails > NEGLIGIBLE * tails[:, -1:]).sum(axis=1).max() - 1

    rows = zip(biases, first_z, last_z, peak_z, strict=True)
    return f"const v_law law_of_v = {{{v_bias}, {t[0]}, {t[-1]}, {peak_t}, {last_j}}};\n" + array(
        "const u_law laws_of_u[]", ("{" + ",".join(map(str, row)) + "}" for row in rows)
    )


def files() -> dict[str, str]:
    bodies = {number: definitions(shape) for number, shape in SHAPES.items()}
    return {"wavelet/ref/laws.c": source("wavelet_laws", "laws.h", by_set("WAVE_SET", bodies))}
