"""qTESLA's kernels against their definitions, at the bounds that their headers state."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from Crypto.Hash import cSHAKE128, cSHAKE256
from schemes.driver import Buffer, load

INT32_MIN, INT32_MAX = -(2**31), 2**31 - 1


@dataclass(frozen=True)
class Set:
    number: int
    n: int
    k: int
    q: int
    psi: int
    h: int
    L: int
    B: int
    d: int
    gen_a_blocks: int
    cdt_shape: tuple[int, int]


SETS = {
    "p-I": Set(1, 1024, 4, 343576577, 249751876, 25, 554, 2**19 - 1, 22, 108, (78, 2)),
    "p-III": Set(3, 2048, 5, 856145921, 89095543, 40, 901, 2**21 - 1, 24, 180, (111, 4)),
}


@pytest.fixture(params=["p-I", pytest.param("p-III", marks=pytest.mark.ci)])
def set_name(request):
    return request.param


@pytest.fixture
def p(set_name):
    return SETS[set_name]


@pytest.fixture(params=["ref", "avx2"])
def variant(request):
    return request.param


@pytest.fixture
def code(set_name, variant):
    return load(f"qtesla-{set_name}/{variant}")


@pytest.fixture
def rng():
    return np.random.default_rng(2020)


class Array(Buffer):
    def __init__(self, values, dtype=np.int32):
        super().__init__(np.asarray(values).astype(dtype))
        self._dtype = dtype

    def read(self):
        return self.numbers(self._dtype)


def extremes(rng, n, low, high):
    """Polynomials in [low, high]: all at one end, at either end by turns or chance, and uniform."""
    yield from (np.full(n, low), np.full(n, high))
    for span in (1, 8, n // 2):
        yield np.where(np.arange(n) & span, low, high)
    for _ in range(3):
        yield rng.choice([low, high], n)
        yield rng.integers(low, high, n, endpoint=True)


def centred(x, modulus):
    return (x + (modulus - 1) // 2) % modulus - (modulus - 1) // 2


@functools.cache
def evaluation_points(p):
    bits = p.n.bit_length() - 1
    return np.array([pow(p.psi, 2 * int(f"{j:0{bits}b}"[::-1], 2) + 1, p.q) for j in range(p.n)])


def transform(p, f):
    """By Horner's rule at each point, which shares nothing with a fast transform."""
    points, values = evaluation_points(p), np.zeros(p.n, np.int64)
    for coefficient in f[::-1]:
        values = (values * points + coefficient) % p.q
    return values


def challenges(rng, p):
    """Each as a C struct and as (position, sign) pairs; some crowd an end with a single sign."""
    ones = np.ones(p.h, int)
    crowded = [(np.arange(p.h), ones), (np.arange(p.h), -ones), (p.n - 1 - np.arange(p.h), ones)]
    while True:
        spread = (rng.choice(p.n, p.h, replace=False), rng.choice([-1, 1], p.h))
        for positions, signs in [*crowded, spread]:
            struct = positions.astype("<u2").tobytes() + signs.astype("i1").tobytes() + b"\0"
            yield struct, list(zip(positions, signs, strict=True))


def times_challenge(f, terms):
    return sum(sign * np.concatenate([-f[len(f) - at :], f[: len(f) - at]]) for at, sign in terms)


def fields(data, width):
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return bits.reshape(-1, width) @ (1 << np.arange(width))


def stream(xof, seed, tag, length):
    return xof.new(seed, custom=(tag % 2**16).to_bytes(2, "little")).read(length)


def test_scalar_reductions(set_name, p, rng):
    code, reach = load(f"qtesla-{set_name}/ref"), p.q + p.q // 2
    xs = [INT32_MIN, INT32_MAX, 0, *rng.integers(INT32_MIN, INT32_MAX, 20).tolist()]
    xs += [m * p.q // 2 + step for m in (-5, -3, -1, 1, 3, 5) for step in range(-5, 6)]
    nears = [sign * x for sign in (1, -1) for x in (0, p.q // 2, p.q // 2 + 1, p.q, reach)]
    for x, y, near in itertools.product(xs, [0, 1, p.q // 2, -(p.q // 2), p.q - 1], nears):
        code.call("test_reductions", results := Buffer(16), x, y, near)
        out = results.numbers().tolist()
        assert (out[0] * 2**32 - x * y) % p.q == 0 and 2 * abs(out[0]) <= abs(y) + p.q
        assert (out[1] - x) % p.q == 0 and abs(out[1]) <= p.q / 2 + 4
        assert out[2:] == [centred(near, p.q), abs(near)]


def test_ntt(code, p, variant, rng):
    inputs, outputs = {
        "ref": ((INT32_MIN, INT32_MAX), (-1.25 * p.q - 4, 1.25 * p.q + 4)),
        "avx2": ((-p.q, 3 * p.q - 1), (0, 4 * p.q - 1)),
    }[variant]
    for f in extremes(rng, p.n, *inputs):
        out = Array(np.zeros(p.n), np.uint32 if variant == "avx2" else np.int32)
        code.call("test_ntt", out, Array(f))
        assert outputs[0] <= out.read().min() and out.read().max() <= outputs[1]
        assert np.array_equal(out.read() % p.q, transform(p, f))


def test_products_are_exact_and_centred(code, p, rng):
    a_hats, fs = extremes(rng, p.n, 0, p.q - 1), extremes(rng, p.n, -p.q, 2 * p.q)
    for a_hat, f in zip(a_hats, reversed(list(fs)), strict=True):
        out = Array(a_hat)
        code.call("test_multiply", out, Array(f))
        assert abs(out.read()).max() <= p.q // 2
        assert np.array_equal(transform(p, out.read()), a_hat * transform(p, f) % p.q)

    half = p.q // 2
    f, out = rng.choice([-half - 1, -half, -1, 0, half, half + 1], p.n), Array(np.ones(p.n))
    code.call("test_multiply", out, Array(f))
    assert np.array_equal(out.read(), centred(f, p.q))


def test_verifiers_product_with_unreduced_t(code, p, rng):
    ts = extremes(rng, p.n, 0, 2 ** p.q.bit_length() - 1)
    for t, (struct, terms) in zip(ts, challenges(rng, p), strict=False):
        a_hat, z = rng.choice([p.q - 1, p.q - 2, 1], p.n), rng.integers(-p.B - 1, p.B, p.n)
        product, out = Array(a_hat), Array(a_hat)
        code.call("test_multiply", product, Array(z))
        code.call("test_multiply_subtract", out, Array(z), Array(t), struct)
        assert np.array_equal(out.read(), centred(product.read() - times_challenge(t, terms), p.q))


@pytest.mark.parametrize("sign", [1, -1])
def test_short_product(code, p, rng, sign):
    for g, (struct, terms) in zip(extremes(rng, p.n, -128, 127), challenges(rng, p), strict=False):
        f = rng.integers(-p.q, p.q, p.n)
        out = Array(f)
        code.call("poly_add_short_product", out, sign, Array(g, np.int8), struct)
        assert np.array_equal(out.read(), f + sign * times_challenge(g, terms))


def test_high_bits_at_every_tie(code, p, rng):
    ties = np.arange(-64, 64) * 2**p.d + 2 ** (p.d - 1)
    v = np.concatenate([ties - 1, ties, ties + 1]).clip(-(p.q // 2), p.q // 2)
    v, out = rng.permutation(np.resize(v, p.n)), Array(np.zeros(p.n), np.int8)
    code.call("poly_high_bits", out, Array(v))
    assert np.array_equal(out.read(), (v - centred(v, 2**p.d)) >> p.d)


def alone(rng, p, values):
    """Each value and its negative as the one nonzero coefficient: first, last and anywhere."""
    for value, sign in itertools.product(values, [1, -1]):
        for place in (0, p.n - 1, rng.integers(p.n)):
            yield sign * value, Array(sign * value * (np.arange(p.n) == place))


def test_z_rejection(code, p, rng):
    for value, z in alone(rng, p, [0, p.B - p.L, p.B - p.L + 1, p.B + 1, 2**30 - 1]):
        assert code.call("z_is_rejected", z) == (abs(value) > p.B - p.L)


def test_w_rejection(code, p, rng):
    half = 2 ** (p.d - 1)
    edges = [half, 7 * half, p.q // 2, p.q - half]
    values = [
        edge + gap + step for edge in edges for gap in (-p.L, 0, p.L) for step in range(-2, 3)
    ]
    for value, w in alone(rng, p, [0, p.q, *values]):
        x = centred(value, p.q)
        expected = abs(x) >= p.q // 2 - p.L or abs(centred(x, 2**p.d)) >= half - p.L
        assert code.call("w_is_rejected", w) == expected


@pytest.mark.parametrize("name", ["t", "z"])
def test_packing(code, p, rng, name):
    low, high = (0, 2 ** p.q.bit_length() - 1) if name == "t" else (-p.B - 1, p.B)
    width = (high - low).bit_length()
    for f in extremes(rng, p.n, low, high):
        packed, back = Array(np.ones(p.n * width // 8), np.uint8), Array(np.ones(p.n))
        code.call(f"pack_{name}", packed, Array(f))
        assert np.array_equal(fields(packed.read().astype(np.uint8), width), f % 2**width)
        code.call(f"unpack_{name}", back, packed)
        assert np.array_equal(back.read(), f)


def test_gauss_beside_every_row_of_the_table(code, p, rng):
    rows, limbs = p.cdt_shape
    table = code.table("gauss_cdt", np.uint32, rows, limbs)[1:]
    assert table.min() > 0
    for _ in range(10):
        u = table[rng.integers(rows - 1, size=p.n)] + rng.choice([-2, -1, 0, 0, 1], (p.n, limbs))
        u = np.where(rng.random(u.shape) < 0.1, rng.choice([0, INT32_MAX], u.shape), u)
        u, spare = u.clip(0, INT32_MAX), rng.integers(2, size=u.shape)
        below = 0
        for limb in reversed(range(limbs)):  # the borrow is added, as the known answers have it
            below = u[:, limb, None] - table[:, limb] + below < 0
        out = Array(np.zeros(p.n), np.int8)
        code.call("test_gauss", out, Array(u + (spare << 31), np.uint32))
        assert np.array_equal(out.read(), (~below).sum(axis=1) * (1 - 2 * spare[:, 0]))


def test_is_small_at_its_bound(code, p, rng):
    largest = p.cdt_shape[0] - 1
    for total, spread in itertools.product([p.L, p.L + 1], [p.h, p.h, 15, 12, 0]):
        if spread:
            top = rng.multinomial(total - spread, np.ones(spread) / spread) + 1
            top = np.pad(top, (0, p.h - spread))
        else:
            top = np.diff(np.minimum(largest * np.arange(p.h + 1), total))
        assert top.max() <= largest and top.sum() == total
        for rest in (0, top.min()):
            f = rng.permutation(np.pad(top, (0, p.n - p.h), constant_values=rest))
            assert code.call("is_small", Array(f * rng.choice([-1, 1], p.n), np.int8)) == (
                total == p.L
            )
    assert code.call("is_small", Array(np.zeros(p.n), np.int8)) == 1
    assert code.call("is_small", Array(np.full(p.n, -largest), np.int8)) == 0


def test_gen_a_with_few_and_many_refills(code, p, rng):
    needed = set()
    for _ in range(40):
        seed, out = rng.bytes(32), Array(np.zeros(p.k * p.n))
        streams = [
            stream(cSHAKE128, seed, t, 160 if t else 168 * p.gen_a_blocks) for t in range(145)
        ]
        words = np.frombuffer(b"".join(streams), "<u4") % 2 ** p.q.bit_length()
        kept = np.flatnonzero(words < p.q)[: p.k * p.n]
        needed.add((kept[-1] - 42 * p.gen_a_blocks) // 40 + 1)
        code.call("test_gen_a", out, seed)
        assert np.array_equal(out.read(), words[kept])
    first_batch = {1: 49, 3: 134}[p.number]  # of avx2, which must go back for more
    assert min(needed) <= first_batch < max(needed)


def test_sample_y_with_and_without_a_dropped_candidate(code, p, rng):
    xof, refill = (cSHAKE128, 168) if p.number == 1 else (cSHAKE256, 135)
    dropped = False
    for nonce in itertools.cycle([1, 2, 255, 256]):
        seed, out = rng.bytes(32), Array(np.zeros(p.n))
        data = stream(xof, seed, 256 * nonce, 3 * p.n) + stream(xof, seed, 256 * nonce + 1, refill)
        y = np.frombuffer(data, np.uint8).reshape(-1, 3) @ [1, 2**8, 2**16] % (2 * p.B + 2) - p.B
        code.call("test_sample_y", out, seed, nonce)
        assert np.array_equal(out.read(), y[y <= p.B][: p.n])
        if dropped:
            break
        dropped = y[: p.n].max() > p.B


def test_a_failing_generator_is_reported(code, p):
    key, length = Buffer(40000), Buffer(b"\xff" * 8)
    code["random_status"] = -1
    assert code.call("crypto_sign_keypair", Buffer(40000), key) == -1
    assert code.call("crypto_sign", Buffer(6000), length, 0, 0, key) == -1
    assert length.data == bytes(8)
