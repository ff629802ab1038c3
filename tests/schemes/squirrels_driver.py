"""Calls Squirrels' functions alike on the host and on the simulated Cortex-M4, and says in Python's
own integers what they should give."""

import ctypes
import functools
import hashlib
import math
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pytest
from pqrig.runner.host import machine
from schemes.m4_driver import FLASH, HERE, Buffer, Chip, overlay, scheme_image
from schemes.ml_dsa_driver import Host as SharedLibrary

PROBES = str(HERE / "squirrels_probes")
AVX2 = ("-mavx2", "-mbmi", "-mbmi2", "-mlzcnt", "-mmovbe")
ON_HOST = ["ref", *["avx2"] * ("avx2" in machine.features())]
CHECKED = ("gcc", "-Og", "-fsanitize=undefined", "-fno-sanitize-recover")
KEY_IN_FLASH = FLASH + (256 << 10)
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


def builds(*levels, names=(*ON_HOST, "m4")):
    """Only the toy set is quick."""
    return [
        pytest.param((name, level), id=f"{name}-{level}", marks=[pytest.mark.slow] * (level != TOY))
        for level in levels
        for name in names
    ]


@functools.cache
def library(name, level, compiler):
    common, scheme = overlay("common", ("ref",)), overlay("squirrels", ("ref", name, PROBES))
    sources = [*scheme.glob("*.c"), *common.glob("keccak*.c"), common / "fips202.c"]
    flags = ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-Wl,-Bsymbolic"]
    flags += [f"-I{each}" for each in (scheme, common, HERE.parents[1] / "schemes/common/avx2")]
    flags += [f"-DSQUIRRELS_LEVEL={level}", *AVX2 * (name == "avx2")]
    path = scheme / "squirrels.so"
    command = [*compiler, *flags, *sources, HERE / "squirrels_host.c", "-lm", "-o", path]
    subprocess.run(command, check=True)
    return path


class Calls:
    """The API. Keys get odd addresses, which it allows."""

    p: Set

    @functools.cached_property
    def primes(self):
        out = Buffer(bytes(4 * self.p.m))
        self.call("copy_primes", out)
        return out.numbers().tolist()

    def public_key(self, pk):
        return Buffer(pk, 1)

    def vkeygen(self, ck, pk):
        vk = Buffer(b"\xff" * self.p.vk_bytes, 3)
        status = self.call("squirrels_vkeygen", vk, Buffer(words(ck), 1), self.public_key(pk))
        assert status == 0 or (status, vk.data) == (-1, bytes(self.p.vk_bytes))
        return None if status else vk.data

    def verify(self, sm, pk):
        return self._opened("crypto_sign_open", sm, self.public_key(pk))

    def cverify(self, sm, vk):
        return self._opened("squirrels_cverify", sm, Buffer(vk, 1))

    def _opened(self, function, sm, key):
        m, length = Buffer(bytes(len(sm))), Buffer(b"\xff" * 4 + bytes(4))
        status = self.call(function, m, length, Buffer(sm, 1), len(sm), key)
        assert status == 0 or (status, length.data, m.data) == (-1, bytes(8), bytes(len(sm)))
        return None if status else m.data[: length.numbers()[0]]


class Host(Calls, SharedLibrary):
    def __init__(self, name, level, compiler=CHECKED):
        self.p, self.path = SETS[level], library(name, level, compiler)
        self.library = ctypes.CDLL(str(self.path))

    def keygen(self, seed):
        n = self.p.n
        pk, sk = Buffer(bytes(4 * self.p.m * (n - 1)), 1), Buffer(bytes(12 * n * n), 3)
        self.call("set_random_counter", seed << 16)
        assert self.call("crypto_sign_keypair", pk, sk) == 0
        return pk.data, sk.data

    def sign(self, m, sk):
        sm, length = Buffer(bytes(len(m) + self.p.sig_bytes)), Buffer(bytes(8))
        status = self.call("crypto_sign", sm, length, Buffer(m), len(m), Buffer(sk, 1))
        return None if status else sm.data[: length.numbers()[0]]


class Simulated(Calls, Chip):
    def __init__(self, level):
        Chip.__init__(
            self, scheme_image("squirrels", f"SQUIRRELS_LEVEL={level}", ("ref", "m4", PROBES))
        )
        self.p = SETS[level]

    def public_key(self, pk):
        self.machine.write(KEY_IN_FLASH + 1, pk)
        return KEY_IN_FLASH + 1


@contextmanager
def opened(name, level):
    if name == "m4":
        with Simulated(level) as chip:
            yield chip
    else:
        yield Host(name, level)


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
