"""HAWK's parameters and definitions, in plain Python."""

import decimal
from dataclasses import dataclass

import numpy as np

PRIMES = (2147473409, 2147389441)


@dataclass(frozen=True)
class Set:
    n: int
    sigma: str
    max_norm: int
    q00_bits: int
    q01_bits: int
    s0_bits: int
    s1_bits: int
    resultant_limbs: int


SETS = {
    "hawk-256": Set(256, "1.010", 2223, 9, 11, 12, 9, 34),
    "hawk-512": Set(512, "1.278", 8317, 9, 12, 13, 9, 82),
    "hawk-1024": Set(1024, "1.299", 20218, 10, 14, 14, 10, 191),
}


def product(a, b):
    """Modulo X^n + 1."""
    full = np.append(np.convolve(np.asarray(a, np.int64), np.asarray(b, np.int64)), 0)
    return full[: len(a)] - full[len(a) :]


def gauss_tables(p):
    """By parity c, entry k is 2^78 Pr(|x| >= 2k + 2 + c)."""
    with decimal.localcontext(prec=60):
        weight = {x: (-x * x / (8 * decimal.Decimal(p.sigma) ** 2)).exp() for x in range(-60, 61)}

        def mass(least):
            return sum(w for x, w in weight.items() if abs(x) >= least and (x - least) % 2 == 0)

        return [[int(2**78 * mass(2 * k + 2 + c) / mass(c)) for k in range(13)] for c in (0, 1)]
