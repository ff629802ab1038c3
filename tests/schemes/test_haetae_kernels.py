"""HAETAE-260's kernels against their definitions, at the bounds that their headers state."""

import hashlib
import math
import random
import re

import numpy as np
import pytest
from pqrig.runner.sources import bundled
from schemes.driver import Buffer, load

N, Q, L, SECRET_POLYS = 256, 64513, 7, 10
ON_HOST = ["ref", pytest.param("avx2", marks=pytest.mark.ci)]
REVERSED = np.array([int(f"{i:08b}"[::-1], 2) for i in range(N)])
POWERS = np.array([pow(426, e, Q) for e in range(2 * N)])
TRANSFORM = POWERS[np.outer(range(N), 2 * REVERSED + 1) % (2 * N)]
CDT = [round(65535 * math.erf(i / 512**0.5) / math.erf(65 / 512**0.5)) for i in range(1, 65)]
_STEPS = (bundled.ROOT / "haetae/ref/exp_steps.h").read_text()
EXP_START = int(re.search(r"EXP_START \((-\d+)\)", _STEPS)[1])
EXP_STEPS = [(int(s), int(c)) for s, c in re.findall(r"STEP\((\d), (-?\d+)\)", _STEPS)]


@pytest.fixture(params=[*ON_HOST, pytest.param("m4", marks=pytest.mark.ci)])
def name(request):
    return request.param


@pytest.fixture
def code(name):
    return load(f"haetae-260/{name}")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def of(values, dtype=np.int32):
    return Buffer(np.array(values, dtype))


def rounded(x, shift):
    return (x + (1 << shift >> 1)) >> shift


def extremes(rng, bound, shape=(N,)):
    yield from (np.full(shape, bound), np.full(shape, -bound))
    for bit in range(8):
        yield np.broadcast_to(bound * (1 - 2 * (np.arange(N) >> bit & 1)), shape)
    for _ in range(4):
        yield bound * rng.choice([-1, 1], shape)
        yield rng.integers(-bound, bound + 1, shape)


def test_ntt(code, rng):
    for f in extremes(rng, 2**15):
        code.call("poly_ntt", result := of(f))
        assert np.array_equal(result.numbers() % Q, f @ TRANSFORM % Q)
        assert abs(result.numbers()).max() < 2**20


def test_inverse_ntt(code, rng):
    for f in extremes(rng, 2**19 - 1):
        code.call("poly_inverse_ntt", result := of(f))
        assert np.array_equal(result.numbers() @ TRANSFORM % Q, f * 2**32 % Q)
        assert abs(result.numbers()).max() < 3 * Q / 4


@pytest.mark.parametrize("count", [1, L - 1, L])
def test_dot(code, rng, count):
    for v in extremes(rng, 2**20 - 1, (count, N)):
        a = np.where(rng.random(N) < 0.5, 2**16 - 1, rng.integers(0, 2**16, (count, N)))
        code.call("poly_dot", result := of([0] * N), of(a, np.uint16), of(v), count)
        assert np.array_equal(result.numbers() * 2**32 % Q, (a * v).sum(axis=0) % Q)
        assert abs(result.numbers()).max() < Q


@pytest.mark.parametrize("kept", [0, 171, 172, 173, 200, 249, 250, 251, 255])
def test_uniform_values_stop_where_the_room_does(code, rng, kept):
    for choices in ([0, Q - 1], [Q, 65535], [1, Q - 1, Q], [2, *[Q] * 20]):
        block = rng.choice(choices, 84)
        out = of([7] * N, np.uint16)
        expected = ([7] * kept + block[block < Q].tolist())[:N]
        assert code.call("keep_uniform", out, kept, of(block, np.uint16)) == len(expected)
        assert out.numbers(np.uint16).tolist() == expected + [7] * (N - len(expected))


def spectrum(polys):
    """As the authors have it: 512 points in bit-reversed order, of which the odd ones count."""
    x = np.zeros((len(polys), 2 * N), np.int64)
    x[:, 2 * REVERSED] = polys << 16
    real, imag = x, np.zeros_like(x)
    for half in (1 << layer for layer in range(9)):
        root = 2**16 * np.exp(-1j * np.pi * np.arange(half) / half)
        w_re, w_im = np.rint([root.real, root.imag]).astype(np.int64)
        real, imag = (part.reshape(-1, 2, half) for part in (real, imag))
        t_re = rounded(w_re * real[:, 1], 16) - rounded(w_im * imag[:, 1], 16)
        t_im = rounded(w_re * imag[:, 1], 16) + rounded(w_im * real[:, 1], 16)
        real = np.stack([real[:, 0] + t_re, real[:, 0] - t_re], axis=1)
        imag = np.stack([imag[:, 0] + t_im, imag[:, 0] - t_im], axis=1)
    energy = rounded(real**2, 16) + rounded(imag**2, 16)
    return energy.reshape(-1, 2 * N).sum(axis=0)[1::2]


def test_spectrum_keeps_every_rounding(code, rng):
    shape = (SECRET_POLYS, N)
    ties = 0
    for s in [*extremes(rng, 2, shape), *rng.integers(-1, 2, (20, *shape))]:
        code.call("key_spectrum", energy := of([-1] * N), of(s, np.int8))
        expected = spectrum(s)
        assert np.array_equal(energy.numbers(np.uint32)[REVERSED], expected % 2**32)
        ties += not np.array_equal(expected, expected[::-1])
    assert ties, "only a tie in some rounding breaks the symmetry"


@pytest.mark.parametrize(
    ("peaks", "counted"),
    [
        ([9, 8, 7], [9, 8]),
        ([7, 8, 1, 9], [9, 8]),
        ([8, 2, 1, 9], [9, 2]),  # 9 overwrites 8, which is then lost
        ([9, 5, 5], [9]),  # both fives are the least
        ([0] * 255 + [2**15 - 2], [2**15 - 2]),
    ],
)
def test_score_is_the_authors(peaks, counted):
    energy = np.pad(peaks, (0, N - len(peaks))) << 16
    assert load("haetae-260/ref").call("key_score", of(energy[REVERSED])) == sum(
        128 * (e + 1) for e in counted
    )


def test_table_sampler_around_every_entry(code):
    g = np.resize([0, 1, 32767, 32768, *(e + step for e in CDT for step in (-1, 0, 1))], N)
    code.call("haetae_table_sampler", x := of([0] * N, np.uint16), of(g, np.uint16))
    assert np.array_equal(x.numbers(np.uint16), np.searchsorted(CDT, g))


def exp_minus(e):
    p = EXP_START
    for shift, c in EXP_STEPS:
        p = rounded(rounded(p * e, 48), shift) + c
    return p


def test_exp(code, rng):
    """Exponents with few bits set make ties in the roundings."""
    sparse = [0, *(high << low for low in range(43) for high in range(1, 16, 2))]
    exponents = [*sparse, *(2**47 - 1 - e for e in sparse), *rng.integers(0, 2**47, 78).tolist()]
    for batch in np.reshape(exponents, (-1, N)):
        code.call("haetae_exp", p := of([0] * N, np.uint64), of(batch, np.uint64))
        assert p.numbers(np.uint64).tolist() == [exp_minus(e) for e in batch.tolist()]
    assert exp_minus(2**46) == pytest.approx(2**48 * math.exp(-1 / 4), rel=1e-9)


def candidate(g, u):
    """The magnitude, the square, and the bound on v."""
    x = sum(entry < g for entry in CDT)
    y = x << 72 | u
    return rounded(y, 16), y * y >> 76, exp_minus(rounded((y * y >> 76) - (x * x << 68), 29))


def try_candidates(code, name, data):
    """(magnitude, square, accepted) for eight candidates."""
    if name != "avx2":
        accepted = code.call("try_candidates", out := Buffer(bytes(160)), Buffer(data, 2))
        words = [int.from_bytes(out.data[at : at + 20], "little") for at in range(0, 160, 20)]
        return [(w % 2**64, w >> 64, bool(accepted >> i & 1)) for i, w in enumerate(words)]
    words = np.frombuffer(bytes(6) + data + b"\xff" * 66, np.uint64).repeat(4)
    code.call("try_candidates", out := Buffer(bytes(1024)), Buffer(words[4:]), Buffer(words[:4]))
    parts = np.frombuffer(out.data, np.uint64).reshape(4, 8, 4)[:, :, 3].T.tolist()
    return [(r, low + (high << 28), bool(accepted)) for r, low, high, accepted in parts]


def test_candidates_on_both_sides_of_acceptance(code, name):
    draw = random.Random(1)
    fractions = [0, 2**15 - 1, 2**15, 2**32 - 1, 2**48, 2**52 - 1, 2**64 - 1, 2**72 - 1]
    fractions += [draw.getrandbits(72) for _ in range(24)]
    for g in (0, CDT[0] + 1, 40000, 65534, 65535):
        for u in fractions:
            r, square, bound = candidate(g, u)
            coins = [0, 1, 2**32, 2**48 - 1, bound - 2, bound - 1, bound, bound + 1]
            draw.shuffle(coins)
            data = b"".join((g | v << 16 | u << 64).to_bytes(17, "little") for v in coins)
            expected = [(r, square, v - v % 2 < bound and (r > 0 or v % 2 == 1)) for v in coins]
            assert try_candidates(code, name, data) == expected


def test_scaling_rounds_twice(code):
    draw = random.Random(2)
    for factor in (2**88 - 1, 2**64 + 1, *(draw.getrandbits(86) | 2**85 for _ in range(6))):
        # The least magnitudes that round up to each of some results, and those just below.
        results = (draw.randrange(1 + (factor >> 61)) for _ in range(126))
        edges = [-(-((2 * y + 1 << 122) - 2**59 - 2**31) // factor) for y in results]
        r = [0, 1, 2**32 - 1, 2**63 - 1, *edges, *(edge - 1 for edge in edges)]
        y, low = (of([x >> shift & 2**32 - 1 for x in r], np.uint32) for shift in (32, 0))
        signs = draw.randbytes(32)
        code.call("scale_poly", y, low, Buffer(signs, 1), Buffer(factor.to_bytes(12, "little")))
        expected = [rounded((x * factor << 16) + 2**75 + 2**47 >> 76, 63) for x in r]
        negative = np.unpackbits(np.frombuffer(signs, np.uint8), bitorder="little")
        assert np.array_equal(y.numbers(), np.where(negative, -1, 1) * expected)


@pytest.mark.parametrize("name", ON_HOST)
def test_ternary_digits_of_every_byte_across_the_nonces_wrap(name):
    sigma, seen = bytes(range(64)), set()
    for first in range(65500, 65560, SECRET_POLYS):
        s = Buffer(bytes(SECRET_POLYS * N))
        load(f"haetae-260/{name}").call("sample_ternary", s, Buffer(sigma), first % 2**16)
        for nonce, f in enumerate(s.numbers(np.int8).reshape(-1, N), first):
            stream = hashlib.shake_256(sigma + (nonce % 2**16).to_bytes(2, "little")).digest(136)
            kept = [t for t in stream if t < 243]
            assert f.tolist() == [(0, 1, -1)[t // 3**i % 3] for t in kept for i in range(5)][:N]
            seen |= set(kept[:51])
    assert len(seen) == 243
