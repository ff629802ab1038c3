"""Squirrels' interface, on bytes."""

import functools

from schemes.driver import Buffer
from schemes.squirrels_model import SETS, TOY, words

from schemes import driver

SET_NAMES = {1: "squirrels-I", 3: "squirrels-III", 5: "squirrels-V"}
ON_HOST = ["ref", "avx2"]
FASTEST = driver.fastest("squirrels")


def builds(*levels, names=None):
    """The toy set is quick, and CI runs the assembly at level 1 too."""
    tiers = {TOY: {"x86": "quick", "m4": "ci"}, 1: {"x86": "slow", "m4": "ci"}}
    slow = {"x86": "slow", "m4": "slow"}
    return [
        build
        for level in levels
        for build in driver.builds("squirrels", [level], names, **tiers.get(level, slow))
    ]


class Squirrels:
    """Keys get odd addresses, which the interface allows."""

    def __init__(self, name, level, build=driver.CHECKED):
        defines = ("SQUIRRELS_LEVEL=0",) if level == TOY else None
        each = driver.implementation(f"{SET_NAMES[level or 1]}/{name}", defines)
        self.p, self.library = SETS[level], driver.load(each, build)
        self.call = self.library.call

    @functools.cached_property
    def primes(self):
        out = Buffer(bytes(4 * self.p.m))
        self.call("copy_primes", out)
        return out.numbers().tolist()

    def public_key(self, pk):
        """The Cortex-M4 has no room for one in RAM."""
        return self.library.kept(pk, 1) if isinstance(self.library, driver.Chip) else Buffer(pk, 1)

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

    def keygen(self, seed):
        n = self.p.n
        pk, sk = Buffer(bytes(4 * self.p.m * (n - 1)), 1), Buffer(bytes(12 * n * n), 3)
        self.library["random_calls"] = seed << 16
        assert self.call("crypto_sign_keypair", pk, sk) == 0
        return pk.data, sk.data

    def sign(self, m, sk):
        sm, length = Buffer(bytes(len(m) + self.p.sig_bytes)), Buffer(bytes(8))
        status = self.call("crypto_sign", sm, length, Buffer(m), len(m), Buffer(sk, 1))
        return None if status else sm.data[: length.numbers()[0]]
