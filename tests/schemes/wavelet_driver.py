"""Calls Wavelet's functions alike on the host and on the simulated Cortex-M4."""

import ctypes
import functools
import runpy
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import asdict, replace
from unittest import mock

import numpy as np
import pytest
from pqrig.runner.firmware.memory_map import Region
from pqrig.runner.host import machine
from schemes.m4_driver import HERE, Buffer, Chip, overlay
from schemes.ml_dsa_driver import Host as SharedLibrary
from schemes.wavelet_model import SETS, sliced, unsliced, words

from schemes import m4_driver

PROBES = HERE / "wavelet_probes"
AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
WRAPPED = ["accepts_t", "accepts_z", "draw_sample", "aligned_alloc", "malloc", "free"]
SIGNER = {"keygen", "sign", "preimage", "solver", "eliminate", "matrix"}
"""The files that need a heap."""
FASTEST = "avx2" if "avx2" in machine.features() else "ref"
QUICK = {("ref", "toy"), (FASTEST, "wavelet")}
EXTERNAL = Region("external flash", 0x9000_0000, 32 << 20, read_only=True)


def builds(*sets, names=("ref", "avx2", "m4")):
    return [
        pytest.param(
            (name, set_name),
            id=f"{set_name}/{name}",
            marks=() if (name, set_name) in QUICK else pytest.mark.slow,
        )
        for set_name in sets
        for name in names
        if name != "avx2" or name == FASTEST
    ]


def laws_source(p, **detuning):
    """From the generator, which is not part of the installed package."""
    with mock.patch.object(sys, "path", [str(HERE.parents[1]), *sys.path]):
        generator = runpy.run_module("tools.tables.wavelet_laws")
    shape = generator["Shape"](p.n, p.weight, p.k_u, p.k_v, p.surplus, p.cut, **detuning)
    return '#include "laws.h"\n' + generator["definitions"](shape) + "\n"


def _sources(name, set_name):
    """The folder, with a toy's own numbers in place of the bundled ones."""
    folder, p = overlay("wavelet", ("ref", name)), SETS[set_name]
    if p.number is None:
        numbers = {key.upper(): int(value or 0) for key, value in asdict(p).items()}
        made = {"set.h": "".join(f"#define {key} {value}\n" for key, value in numbers.items())}
        for file, text in (made | {"laws.c": laws_source(p)}).items():
            (folder / file).unlink()
            (folder / file).write_text(text)
    return folder


@functools.cache
def _objects(name, set_name):
    common, folder = overlay("common", ("ref", name)), _sources(name, set_name)
    sources = [*folder.glob("*.c"), *PROBES.iterdir(), *common.glob("keccak*.c")]
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-fPIC", *AVX2 * (name == "avx2")]
    flags += [f"-I{folder}", f"-I{common}", f"-DWAVE_SET={SETS[set_name].number}"]
    subprocess.run(["gcc", *flags, "-c", *sources, common / "fips202.c"], cwd=folder, check=True)
    return folder


@functools.cache
def _library(name, set_name, cut=None, **detuning):
    folder = _objects(name, set_name)
    parts, library = sorted(folder.glob("*.o")), folder / "wavelet.so"
    if cut:
        library = folder / "detuned.so"
        (folder / "detuned.c").write_text(laws_source(replace(SETS[set_name], cut=cut), **detuning))
        parts = [*(part for part in parts if part.stem != "laws"), folder / "detuned.c"]
    flags = ["-shared", "-fPIC", "-Wl,-Bsymbolic", *(f"-Wl,--wrap={each}" for each in WRAPPED)]
    flags.append(f"-DWAVE_SET={SETS[set_name].number}")
    subprocess.run(["gcc", *flags, *parts, "-o", library], check=True)
    return ctypes.CDLL(str(library))


@functools.cache
def _image(set_name):
    common, hashing = m4_driver._common()
    folder = _sources("m4", set_name)
    sources = [path for path in folder.glob("*.[cS]") if path.stem not in SIGNER]
    flags = [f"-I{folder}", f"-I{common}", f"-DWAVE_SET={SETS[set_name].number}"]
    objects = m4_driver._compile(folder, [*sources, PROBES / "probes.c"], *flags)
    return m4_driver.link([*objects, *hashing])


class Calls:
    """The interface, on bytes. A function that fails gives None. A key is bytes, or `kept`."""

    def status(self, name, *arguments):
        return self.call(name, *(Buffer(a) if isinstance(a, bytes) else a for a in arguments))

    def holds(self, name, *arguments):
        """For a function that returns bool, which sets only the low byte."""
        return bool(self.status(name, *arguments) & 0xFF)

    def made(self, name, size, *arguments):
        out = Buffer(b"\x5a" * size)
        return None if self.status(name, out, *arguments) else out.data

    def sized(self, name, capacity, *arguments):
        out, length = Buffer(b"\x5a" * capacity), Buffer(bytes(8))
        if self.status(name, out, length, *arguments):
            return None
        return out.data[: int.from_bytes(length.data, "little")]

    def accepts(self, name, sig, message, key, *more):
        return self.status(name, sig, len(sig), message, len(message), key, *more) == 0

    def encoded(self, code, vector, capacity):
        out = Buffer(b"\x5a" * capacity, 1)
        length = self.status(f"encode_{code}", out, capacity, sliced(vector), len(vector))
        return out.data[:length] if length else None

    def decoded(self, code, data, count):
        """The vector, and how many bytes it took."""
        out = Buffer(b"\x5a" * 16 * (words(count) + 1))
        used = self.status(f"decode_{code}", out, count, Buffer(data, 1), len(data))
        return (unsliced(out.data[:-16], count)[0].tolist(), used) if used else None

    def compression_key(self, seed, columns):
        return self.made("wave_ckeygen_from_seed", 16 * words(self.p.r) * columns, seed, columns)

    def verification_key(self, ck, pk, columns):
        return self.made("wave_vkeygen", 16 * words(self.p.n) * columns, ck, pk, columns)


class Host(Calls, SharedLibrary):
    def __init__(self, name, set_name, **detuning):
        self.p, self.library, self._kept = SETS[set_name], _library(name, set_name, **detuning), []
        for switch in ("random_calls", "always_accept", "biased_samples", "allocations_held"):
            self.variable(switch).value = 0
        self.variable("allocations_left").value = -1

    def variable(self, name):
        return ctypes.c_int64.in_dll(self.library, name)

    def kept(self, data):
        """The address of a copy, for a large input that many calls read."""
        self._kept.append(np.frombuffer(data, np.uint8).copy())
        return self._kept[-1].ctypes.data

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


class Simulated(Calls, Chip):
    def __init__(self, set_name):
        super().__init__(_image(set_name), more_regions=[EXTERNAL])
        self.p, self._free = SETS[set_name], EXTERNAL.base

    def kept(self, data):
        address, self._free = self._free, self._free + (len(data) + 3) // 4 * 4
        self.machine.write(address, data)
        return address


@contextmanager
def opened(name, set_name):
    if name == "m4":
        with Simulated(set_name) as chip:
            yield chip
    else:
        yield Host(name, set_name)
