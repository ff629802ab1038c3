"""Squirrels' primes with their factors for the explicit CRT, and the signer's Gaussian table."""

import decimal
import itertools
import math
import tomllib
from decimal import Decimal
from pathlib import Path

from .layout import array, by_set, source

TOY_N, TOY_PRIME_COUNT, TOY_MEAN_NORM = 50, 8, Decimal("29.1")
BASE_SIGMA = Decimal("1.8205")
GAUSS_BITS = 72


def _toy_primes() -> list[int]:
    """Consecutive, and such that the Gram-Schmidt norms have the wanted geometric mean."""
    start = int(TOY_MEAN_NORM ** (Decimal(TOY_N) / TOY_PRIME_COUNT)) | 1
    odd = itertools.count(start, 2)
    found = (p for p in odd if all(p % d for d in range(3, math.isqrt(p) + 1, 2)))
    return list(itertools.islice(found, TOY_PRIME_COUNT))


def primes() -> dict[int, list[int]]:
    """By level; the toy set is level 0."""
    listed = tomllib.loads(Path(__file__).with_name("squirrels_primes.toml").read_text())
    return {0: _toy_primes()} | {int(level): values for level, values in listed.items()}


def _prime_table(moduli: list[int]) -> str:
    delta = math.prod(moduli)
    rows = (f"{{{p}, {-pow(p, -1, 2**32) % 2**32:#010x}}}" for p in moduli)
    factors = ((pow(delta // p, -1, p) << 64) % p for p in moduli)
    return "\n\n".join(
        [
            array("const modulus public_primes[PRIME_COUNT]", rows),
            array("const uint32_t crt_factors[PRIME_COUNT]", factors),
        ]
    )


def _gauss_tails() -> list[int]:
    """Entry k is 2^72 Pr(z > k), for z >= 0 with the weights of a Gaussian."""
    with decimal.localcontext(prec=60):
        weights = [(-z * z / (2 * BASE_SIGMA**2)).exp() for z in range(40)]
        tails = (int(2**GAUSS_BITS * sum(weights[k + 1 :]) / sum(weights)) for k in range(39))
        return [tail for tail in tails if tail]


def files() -> dict[str, str]:
    tables = {level: _prime_table(moduli) for level, moduli in primes().items()}
    tails = (f"{{{tail >> 36:#011x}, {tail % 2**36:#011x}}}" for tail in _gauss_tails())
    return {
        "squirrels/ref/prime_table.c": source(
            "squirrels", "prime_table.h", by_set("SQUIRRELS_LEVEL", tables)
        ),
        "squirrels/ref/gauss_table.c": source(
            "squirrels", "gauss.h", array("const uint64_t gauss_tails[][2]", tails)
        ),
    }
