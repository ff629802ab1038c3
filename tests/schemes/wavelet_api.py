"""Wavelet's interface, on bytes."""

import functools
import runpy
import sys
from dataclasses import asdict, replace
from unittest import mock

from schemes.driver import Buffer
from schemes.wavelet_model import SETS, sliced, unsliced, words

from schemes import driver

FASTEST = driver.fastest("wavelet")
TIERS = {("ref", "toy"): "quick", (FASTEST, "wavelet"): "ci"}
"""On the host. The rest are slow."""


def builds(*sets, names=("ref", "avx2", "m4"), m4="slow"):
    return [
        build
        for set_name in sets
        for name in names
        for build in driver.builds(
            "wavelet", [set_name], [name], TIERS.get((name, set_name), "slow"), m4
        )
    ]


@functools.cache
def laws_source(p, **detuning):
    """From the generator, which is not part of the installed package."""
    with mock.patch.object(sys, "path", [str(driver.HERE.parents[1]), *sys.path]):
        generator = runpy.run_module("tools.tables.wavelet_laws")
    shape = generator["Shape"](p.n, p.weight, p.k_u, p.k_v, p.surplus, p.cut, **detuning)
    return '#include "laws.h"\n' + generator["definitions"](shape) + "\n"


def _implementation(name, set_name):
    """A toy set has numbers and tables of its own in place of the bundled ones."""
    p = SETS[set_name]
    if p.number is not None:
        return driver.implementation(f"{set_name}/{name}")
    numbers = "".join(f"#define {k.upper()} {int(value or 0)}\n" for k, value in asdict(p).items())
    files = {"set.h": numbers, "laws.c": laws_source(p)}
    return driver.implementation(f"wavelet/{name}", files=files)


class Wavelet:
    """A function that fails gives None. A key is bytes, or an address from `kept`."""

    def __init__(self, name, set_name, cut=None, **detuning):
        self.p = SETS[set_name]
        laws = cut and laws_source(replace(self.p, cut=cut), **detuning)
        self.library = code = driver.load(_implementation(name, set_name), driver.OPTIMISED, laws)
        self.call, self.holds, self.kept = code.call, code.holds, code.kept
        if isinstance(code, driver.Host):
            code["always_accept"] = code["biased_samples"] = code["allocations_held"] = 0
            code["allocations_left"] = -1

    def made(self, name, size, *arguments):
        out = Buffer(b"\x5a" * size)
        return None if self.call(name, out, *arguments) else out.data

    def sized(self, name, capacity, *arguments):
        out, length = Buffer(b"\x5a" * capacity), Buffer(bytes(8))
        if self.call(name, out, length, *arguments):
            return None
        return out.data[: int.from_bytes(length.data, "little")]

    def accepts(self, name, sig, message, key, *more):
        return self.call(name, sig, len(sig), message, len(message), key, *more) == 0

    def encoded(self, code, vector, capacity):
        out = Buffer(b"\x5a" * capacity, 1)
        length = self.call(f"encode_{code}", out, capacity, sliced(vector), len(vector))
        return out.data[:length] if length else None

    def decoded(self, code, data, count):
        """The vector, and how many bytes it took."""
        out = Buffer(b"\x5a" * 16 * (words(count) + 1))
        used = self.call(f"decode_{code}", out, count, Buffer(data, 1), len(data))
        return (unsliced(out.data[:-16], count)[0].tolist(), used) if used else None

    def compression_key(self, seed, columns):
        return self.made("wave_ckeygen_from_seed", 16 * words(self.p.r) * columns, seed, columns)

    def verification_key(self, ck, pk, columns):
        return self.made("wave_vkeygen", 16 * words(self.p.n) * columns, ck, pk, columns)

    def keys(self):
        sk = Buffer(bytes(32))
        return self.made("crypto_sign_keypair", self.p.pk_bytes, sk), sk.data

    def expanded(self, sk):
        return self.made("wave_expand_key", self.p.expanded_bytes, sk)

    def signed(self, message, key, name="wave_sign_expanded"):
        return self.sized(name, self.p.sig_bytes, message, len(message), key)

    def loaded(self, pk):
        return self.made("wave_load_key", 16 * words(self.p.r) * self.p.k, pk)

    def classic(self, loaded):
        return self.made("wave_classic_key", len(loaded), loaded)

    def lengthened(self, sig, message, loaded):
        return self.sized("wave_lengthen", self.p.n, sig, len(sig), message, len(message), loaded)
