"""The long integers and the floating point that Squirrels' key generation stands on."""

import math
import random
import struct
from fractions import Fraction

import numpy as np
import pytest
from schemes.driver import Buffer
from schemes.squirrels_api import Squirrels
from schemes.squirrels_model import (
    TOY,
    words,
)

LIMBS = 36
"""BIG_LIMBS of the toy set."""


@pytest.fixture
def code():
    return Squirrels("ref", TOY)


def big(x=0):
    limbs = abs(x).to_bytes((x.bit_length() + 31) // 32 * 4, "little")
    return Buffer(struct.pack("<I?3x", len(limbs) // 4, x < 0) + limbs.ljust(4 * LIMBS, b"\xa5"))


def value(buffer):
    length, negative = struct.unpack_from("<I?", buffer.data)
    magnitude = int.from_bytes(buffer.data[8 : 8 + 4 * length], "little")
    assert length == (magnitude.bit_length() + 31) // 32 and (magnitude or not negative)
    return -magnitude if negative else magnitude


def pairs(count):
    """Limbs at the ends of their range make carries, and wrong estimates of a quotient."""
    rng = random.Random(12)

    def number():
        edges = [0, 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1]
        limbs = [rng.choice([*edges, rng.getrandbits(32)]) for _ in range(rng.randint(0, 6))]
        return rng.choice([1, -1]) * int.from_bytes(words(limbs), "little")

    return [(number(), number()) for _ in range(count)]


def test_sums_and_products_may_replace_either_operand(code):
    for turn, (a, b) in enumerate(pairs(600)):
        for name, expected in {"add": a + b, "subtract": a - b, "multiply": a * b}.items():
            operands = [big(a), big(b)]
            result = [*operands, big()][turn % 3]
            code.call(f"big_{name}", result, *operands)
            assert value(result) == expected, (name, a, b)
        assert code.call("big_exceeds", big(a), big(b)) & 0xFF == (abs(a) > abs(b))


def test_division_rounds_down(code):
    for a, b in pairs(2000):
        dividend, rest = big(a), big()
        code.call("big_divide", dividend, rest, dividend, big(abs(b) or 1))
        assert (value(dividend), value(rest)) == divmod(a, abs(b) or 1)


def test_signed_digits_residues_and_dropped_limbs(code):
    rng, prime = random.Random(12), 2**31 - 19
    powers = Buffer(words([pow(2, 32 * k, prime) for k in range(LIMBS)]))
    for _ in range(300):
        choices = [0, -1, 1 - 2**62, 2**62 - 1, -(2**32), rng.randint(-(2**40), 2**40)]
        digits, x, dropped = rng.choices(choices, k=rng.randint(1, 9)), big(), rng.randrange(12)
        code.call("big_from_digits", x, Buffer(np.array(digits, np.int64)), len(digits))
        number = sum(digit << 32 * k for k, digit in enumerate(digits))
        assert value(x) == number
        assert code.call("big_residue", x, prime, powers) == number % prime
        code.call("big_drop_limbs", x, x, dropped)
        assert value(x) == int(Fraction(number, 1 << 32 * dropped))


def test_euclid_finds_the_gcd_and_the_denominator_of_a_near_fraction(code):
    r, t = big(), big()
    for a, b in pairs(200):
        b = abs(b) + 1
        code.call("big_euclid", r, t, big(a), big(b), big(b))
        assert value(r) == math.gcd(a, b) and (value(t) * a - value(r)) % b == 0

        scale = 3**300
        code.call("big_euclid", r, t, big(a * scale // b + 2), big(scale), big(2**200))
        assert abs(value(t)) == Fraction(a, b).denominator


def applied(code, function, x):
    numbers = Buffer(x)
    code.call(function, numbers, len(x))
    return np.frombuffer(numbers.data)


def test_exponential_and_logarithm_keep_their_bounds(code):
    rng = np.random.default_rng(12)
    x = np.concatenate([[0, -699.9, 699.9], rng.uniform(-2, 2, 5000), rng.uniform(-700, 700, 5000)])
    exact = np.exp(x.astype(np.longdouble))
    assert (abs(applied(code, "exponentials", x) / exact - 1) < (abs(x) + 4) * 2**-52).all()

    x = np.concatenate([np.exp(x), [2**0.5, 0.5**0.5, 1 + 2**-52, 1 - 2**-53, 2, 0.5]])
    exact = np.log(x.astype(np.longdouble))
    assert (abs(applied(code, "logarithms", x) - exact) <= abs(exact) * 2**-50).all()
