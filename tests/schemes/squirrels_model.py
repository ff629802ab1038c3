"""Squirrels' parameters and formats, in Python's own integers."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np

TOY = 0


@dataclass(frozen=True)
class Set:
    level: int
    n: int
    m: int
    t: int
    low_bits: int
    bound: int
    sig_bytes: int
    sigma: float
    norms: tuple[float, float]

    @property
    def vk_bytes(self):
        return 4 * self.t * (self.n + 1)


SETS = {
    TOY: Set(TOY, 50, 8, 3, 4, 97_997, 90, 40.2467, (27.898, 31.492)),
    1: Set(1, 1034, 165, 5, 4, 2_026_590, 1019, 40.2467, (27.898, 31.492)),
    3: Set(3, 1556, 262, 8, 5, 4_512_242, 1554, 48.9552, (33.798, 37.948)),
    5: Set(5, 2056, 339, 11, 5, 5_370_115, 2025, 46.4609, (30.698, 35.785)),
}


def words(numbers):
    return np.array(numbers, "<u4").tobytes()


def is_prime(x):
    return x > 2 and bool((x % np.arange(2, math.isqrt(x) + 1)).all())


def secret_primes(p, rng):
    candidates = iter(lambda: int(rng.integers(2**30, 2**31)) | 1, None)
    return [next(filter(is_prime, candidates)) for _ in range(p.t)]


def split_secret_key(p, sk):
    """The basis and its Gram-Schmidt vectors."""
    basis = np.frombuffer(sk, "<i4", p.n**2).astype(np.int64)
    return basis.reshape(p.n, p.n), np.frombuffer(sk[4 * p.n**2 :], "<f8").reshape(p.n, p.n)


def in_lattice(primes, pk, points):
    v = np.frombuffer(pk, "<u4").astype(np.int64).reshape(len(primes), -1)
    points = np.atleast_2d(points)
    return not ((points[:, :-1] @ v.T - points[:, -1:]) % primes).any()


def hashed(p, salt, m):
    pairs = np.frombuffer(hashlib.shake_256(salt + m).digest(2 * p.n), ">u2")
    return np.array([*(pairs[:-1] & 4095), 0], np.int64)


def code_bits(p, s):
    fields = ((int(x < 0), *divmod(abs(int(x)), 1 << p.low_bits)) for x in s)
    return "".join(f"{sign}{low:0{p.low_bits}b}{1:0{high + 1}b}" for sign, high, low in fields)


def as_bytes(bits):
    return np.packbits(np.frombuffer(bits.encode(), np.uint8) & 1).tobytes()


def decoded(p, code):
    """The s of which this is the code, or None."""
    bits, s = "".join(map("{:08b}".format, code)), []
    while len(s) < p.n:
        head, (zeros, one, bits) = bits[: 1 + p.low_bits], bits[1 + p.low_bits :].partition("1")
        if not one or len(zeros) > 15:
            return None
        s.append((-1) ** int(head[0]) * (len(zeros) << p.low_bits | int(head[1:], 2)))
    return s if as_bytes(code_bits(p, s)) == code else None


def signed_message(p, salt, m, s):
    code = as_bytes(code_bits(p, s))
    return (1 + len(code)).to_bytes(2) + salt + m + bytes([0x20 + p.level]) + code
