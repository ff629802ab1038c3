"""qTESLA for the Cortex-M4 on the simulator: kernels at the bounds in their headers, then whole."""

import functools
import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pytest
from Crypto.Hash import cSHAKE128, cSHAKE256
from driver import vectors_folder
from pqrig.core.vectors import drbg
from pqrig.runner.sources import bundled
from schemes.driver import Buffer, load

WORD = (-(2**31), 2**31 - 1)


@dataclass(frozen=True)
class Set:
    name: str
    number: int
    n: int
    q: int
    psi: int
    h: int
    L: int
    z_bits: int
    d: int
    cdt_shape: tuple[int, int]
    stack_limit: int

    @property
    def B(self):
        return 2 ** (self.z_bits - 1) - 1

    @property
    def parameters(self):
        return bundled.of_set(f"qtesla-{self.name}")[0].scheme.parameters


SETS = [
    Set("p-I", 1, 1024, 343576577, 249751876, 25, 554, 20, 22, (78, 2), 44 << 10),
    Set("p-III", 3, 2048, 856145921, 89095543, 40, 901, 22, 24, (111, 4), 102 << 10),
]


@pytest.fixture(
    scope="module",
    params=[SETS[0], pytest.param(SETS[1], marks=pytest.mark.ci)],
    ids=lambda p: p.name,
)
def p(request):
    return request.param


@pytest.fixture(scope="module")
def chip(p):
    return load(f"qtesla-{p.name}/m4")


@pytest.fixture
def rng():
    return np.random.default_rng(2020)


def poly(values):
    return Buffer(np.asarray(values).astype(np.int32))


def inputs(rng, p, low, high):
    """Polynomials with coefficients from low to high: at the ends, then anywhere between."""
    yield np.full(p.n, low)
    yield np.full(p.n, high)
    for _ in range(3):
        yield rng.choice([low, high], p.n)
        yield rng.integers(low, high + 1, p.n)


def centred(x, p):
    return (x + p.q // 2) % p.q - p.q // 2


def low(x, p):
    half = 2 ** (p.d - 1)
    return (x + half - 1) % 2**p.d - half + 1


@functools.cache
def twiddles(p):
    bits = p.n.bit_length() - 1
    return np.array([pow(p.psi, int(f"{i:0{bits}b}"[::-1], 2), p.q) for i in range(p.n)])


def transform(f, p):
    """Splits f modulo x^2m - w^2 into f modulo x^m - w and x^m + w, until m is 1."""
    parts = (f % p.q).reshape(1, p.n)
    while (count := len(parts)) < p.n:
        lower, upper = np.split(parts, 2, axis=1)
        product = upper * twiddles(p)[count : 2 * count, None]
        parts = np.stack([lower + product, lower - product], axis=1).reshape(2 * count, -1) % p.q
    return parts.ravel()


def assert_inverse(p, result, high, f_hat):
    """`result` is N times the inverse transform of f_hat, centred, and `high` its high bits."""
    x = result.numbers()
    assert np.abs(x).max() <= p.q // 2
    assert np.array_equal(transform(x, p), f_hat % p.q * p.n % p.q)
    assert np.array_equal(high.numbers(np.int8), (x - low(x, p)) >> p.d)


def test_ntt(chip, p, rng):
    bound = 2 ** p.q.bit_length()
    for f in inputs(rng, p, -bound, bound):
        source, apart, in_place = poly(f), poly(f * 0), poly(f)
        chip.call("poly_ntt", apart, source)
        chip.call("poly_ntt", in_place, in_place)
        assert np.array_equal(apart.numbers() % p.q, transform(f, p))
        assert in_place.data == apart.data
        assert np.array_equal(source.numbers(), f)


def test_multiplier_is_exactly_centred(chip, p, rng):
    scale = 2**32 * pow(p.n, -1, p.q) % p.q
    edge = p.q // 2 * pow(scale, -1, p.q) % p.q
    edges = [x for k in range(-7, 8) for x in (k * p.q + edge, k * p.q - edge) if abs(x) < 2**31]
    for f in [*inputs(rng, p, *WORD), np.resize(edges, p.n)]:
        f_hat = poly(f)
        chip.call("poly_make_multiplier", f_hat)
        assert np.array_equal(f_hat.numbers(), centred(f * scale, p))


def test_multiply(chip, p, rng):
    multipliers = list(inputs(rng, p, -(p.q // 2), p.q // 2))
    for index, a in enumerate(inputs(rng, p, 0, p.q - 1)):
        for m in (multipliers[1], multipliers[index]):
            operands, high = [poly(a), poly(m), poly(a * 0)], Buffer(p.n)
            product = operands[index % 3]
            chip.call("poly_multiply", product, high, *operands[:2])
            assert_inverse(p, product, high, a * m % p.q * pow(2**32, -1, p.q))


def test_inverse_ntt_of_any_words(chip, p, rng):
    for f_hat in [*inputs(rng, p, *WORD), *inputs(rng, p, -(p.q // 2), p.q // 2)]:
        f, high = poly(f_hat), Buffer(p.n)
        chip.call("poly_inverse_ntt", f, high)
        assert_inverse(p, f, high, f_hat)


def test_results_at_every_tie_and_at_the_ends(chip, p, rng):
    ties = np.arange(-64, 64) * 2**p.d + 2 ** (p.d - 1)
    edges = np.concatenate([ties - 1, ties, ties + 1, [p.q // 2, -(p.q // 2)] * 20])
    wanted = rng.permutation(np.resize(edges[np.abs(edges) <= p.q // 2], p.n))
    f_hat = transform(wanted, p) * pow(p.n, -1, p.q) % p.q
    f, high = poly(f_hat), Buffer(p.n)
    chip.call("poly_inverse_ntt", f, high)
    assert np.array_equal(f.numbers(), wanted)
    assert_inverse(p, f, high, f_hat)


@pytest.mark.parametrize("sign", [1, -1])
def test_short_product(chip, p, rng, sign):
    run = np.arange(p.h)
    around_the_wraps = [run, run + p.n - p.h // 2, 2 * p.n - 1 - run]
    for index, g in enumerate(inputs(rng, p, -127, 127)):
        for exponents in (around_the_wraps[index % 3], rng.choice(2 * p.n, p.h, replace=False)):
            start = rng.integers(-p.q, p.q, p.n)
            f, short = poly(start), Buffer(g.astype(np.int8), index % 4)
            chip.call("poly_add_short_product", f, sign, short, Buffer(exponents.astype(np.uint16)))
            product = sum(np.roll(np.concatenate([g, -g]), e)[: p.n] for e in exponents)
            assert np.array_equal(f.numbers(), start + sign * product)


def verdict(chip, p, rng, function, value):
    f = np.zeros(p.n)
    f[rng.choice([0, p.n - 1, rng.integers(p.n)])] = value
    return chip.call(function, poly(f))


def test_z_rejection(chip, p, rng):
    for size in (0, p.B - p.L, p.B - p.L + 1, 2**30 - 1):
        for z in (size, -size):
            assert verdict(chip, p, rng, "z_is_rejected", z) == (size > p.B - p.L)


def test_w_rejection(chip, p, rng):
    half_q, half_step = p.q // 2, 2 ** (p.d - 1)
    edges = [half_q - p.L, half_q, half_q + p.L - 1]
    edges += [k * half_step + offset for k in (1, 7) for offset in (-p.L, 0, p.L)]
    for w in (sign * (edge + step) for edge in edges for step in (-1, 0, 1) for sign in (1, -1)):
        x = centred(w, p)
        accepted = abs(x) < half_q - p.L and abs(low(x, p)) < half_step - p.L
        assert verdict(chip, p, rng, "w_is_rejected", w) == (not accepted), w


def fields(data, width):
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return bits.reshape(-1, width) @ 2 ** np.arange(width)


@pytest.mark.parametrize("name", ["t", "z"])
def test_packing(chip, p, rng, name):
    width = p.q.bit_length() if name == "t" else p.z_bits
    least = 0 if name == "t" else -p.B - 1
    for index, f in enumerate(inputs(rng, p, least, least + 2**width - 1)):
        packed, unpacked = Buffer(p.n * width // 8, index % 4), poly(f * 0)
        chip.call(f"pack_{name}", packed, poly(f))
        chip.call(f"unpack_{name}", unpacked, packed)
        assert np.array_equal(fields(packed.data, width), f % 2**width)
        assert np.array_equal(unpacked.numbers(), f)


def test_gauss_beside_every_row_of_the_table(chip, p, rng):
    rows, limbs = p.cdt_shape
    table = chip.table("gauss_cdt", np.int32, rows, limbs)
    beside = np.repeat(table, 24, axis=0) + rng.choice([-2, -1, -1, 0, 1], (24 * rows, limbs))
    u = np.concatenate([beside.clip(0, 2**31 - 1), rng.integers(0, 2**31, (64, limbs))])
    spare_bits = rng.integers(0, 2, u.shape)

    below = 0
    for limb in reversed(range(limbs)):
        below = u[:, None, limb] - table[None, 1:, limb] + below < 0
    expected = (~below).sum(axis=1) * (1 - 2 * spare_bits[:, 0])

    f = Buffer(len(u), 1)
    chip.call("gauss_from_words", f, Buffer((u + (spare_bits << 31)).astype(np.uint32)), len(u))
    assert np.array_equal(f.numbers(np.int8), expected)


def test_is_small_at_its_bound(chip, p, rng):
    largest = p.cdt_shape[0] - 1
    for total in (0, p.L - 1, p.L, p.L + 1, p.h * largest):
        even = np.bincount(np.arange(total) % p.h, minlength=p.h)
        lopsided = (total - largest * np.arange(p.h)).clip(0, largest)
        for top in (even, lopsided):
            rest = rng.integers(0, top.min() + 1, p.n - p.h)
            f = rng.permutation(np.concatenate([top, rest])) * rng.choice([-1, 1], p.n)
            assert chip.call("is_small", Buffer(f.astype(np.int8), 3)) == (total <= p.L)


def y_candidates(p, seed, tag, count):
    xof = cSHAKE128 if p.number == 1 else cSHAKE256
    stream = xof.new(seed, custom=tag.to_bytes(2, "little")).read(3 * count)
    triples = np.frombuffer(stream, np.uint8).reshape(count, 3)
    return triples @ [1, 2**8, 2**16] % 2**p.z_bits - p.B


@pytest.mark.parametrize("dropped", [False, True])
def test_sample_y(chip, p, rng, dropped):
    while ((first := y_candidates(p, seed := rng.bytes(32), 256, p.n)).max() > p.B) != dropped:
        pass
    candidates = np.concatenate([first, y_candidates(p, seed, 257, 45)])
    y = poly(first * 0)
    chip.call("sample_y", y, Buffer(seed, 1), 1)
    assert np.array_equal(y.numbers(), candidates[candidates <= p.B][: p.n])


def test_kernels_take_the_same_cycles_on_any_secret(chip, p, rng):
    def cycles(f):
        short, words = Buffer(f.astype(np.int8)), poly(f * 2**24 + f)
        calls = [
            ("poly_ntt", poly(f), poly(f)),
            ("poly_make_multiplier", words),
            ("poly_multiply", poly(f), Buffer(p.n), poly(np.abs(f)), poly(f)),
            ("poly_add_short_product", poly(f), 1, short, Buffer(np.arange(p.h, dtype=np.uint16))),
            ("z_is_rejected", poly(f * p.B)),
            ("w_is_rejected", poly(f * 2 ** (p.d - 1))),
            ("gauss_from_words", Buffer(64), words, 64),
            ("unpack_candidates", poly(f), words, p.n),
            ("is_small", short),
            ("pack_z", Buffer(4 * p.n), poly(f)),
        ]
        for call in calls:
            chip.call(*call)
            yield call[0], chip.cycles

    expected = dict(cycles(np.zeros(p.n, int)))
    for f in inputs(rng, p, -77, 77):
        assert dict(cycles(f)) == expected


def keypair(chip, p, seed):
    sizes = p.parameters.sizes
    pk, sk = Buffer(sizes["pk"], 1), Buffer(sizes["sk"], 3)
    assert chip.call("crypto_sign_keypair", pk, sk, random=drbg.draw(drbg.seeded(seed), 32)[0]) == 0
    return pk.data, sk.data


def sign(chip, p, seed, message, sk):
    """Signs in place, with the second draw from the known-answer generator."""
    coins, _ = drbg.draw(drbg.draw(drbg.seeded(seed), 32)[1], 32)
    sm, length = Buffer(message + bytes(p.parameters.sizes["sm"]), 1), Buffer(4)
    assert chip.call("crypto_sign", sm, length, sm, len(message), Buffer(sk, 3), random=coins) == 0
    assert length.numbers()[0] == len(sm.data)
    assert chip.stack <= p.stack_limit
    return sm.data


def opened(chip, signed, pk):
    sm, length = Buffer(signed, 3), Buffer(4)
    status = chip.call("crypto_sign_open", sm, length, sm, len(signed), Buffer(pk, 1))
    return sm.data[: length.numbers()[0]] if status == 0 else None


def test_first_known_answer(chip, p):
    seed, state = drbg.draw(drbg.seeded(bytes(range(48))), 48)
    message, _ = drbg.draw(state, 33)
    pk, sk = keypair(chip, p, seed)
    sm = sign(chip, p, seed, message, sk)
    case = {"count": 0, "seed": seed, "mlen": 33, "msg": message}
    case |= {"pk": pk, "sk": sk, "smlen": len(sm), "sm": sm}
    text = "".join(
        f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for name, value in case.items()
    )
    assert hashlib.sha256(text.encode()).hexdigest() == p.parameters.kat["official"].nistkat
    assert opened(chip, sm, pk) == message
    assert opened(chip, sm[:-1] + bytes([sm[-1] ^ 1]), pk) is None


@pytest.fixture
def vectors():
    return vectors_folder("schemes/qtesla/kat")


def cases(path):
    for record in path.read_text().split("count = ")[1:]:
        lines = dict(line.split(" = ") for line in record.splitlines() if " = " in line)
        yield [bytes.fromhex(lines[name]) for name in ("seed", "msg", "pk", "sk", "sm")]


def test_signing_at_the_edges_of_rejection(chip, p, vectors):
    edge_cases = list(cases(vectors / f"edge_qTesla-{p.name}.rsp"))
    assert len(edge_cases) == 8
    for seed, message, _, sk, sm in edge_cases[2:]:  # the first two are about keys
        assert sign(chip, p, seed, message, sk) == sm


def test_verifying_at_the_edges(chip, p, vectors):
    groups = json.loads((vectors / "verify.json").read_text())["groups"]
    verdicts = [
        (opened(chip, bytes.fromhex(case["sm"]), bytes.fromhex(group["pk"])), case["valid"])
        for group in groups
        if group["set"] == f"qTesla-{p.name}"
        for case in group["cases"]
    ]
    assert {(message is not None, valid) for message, valid in verdicts} == {
        (True, True),
        (False, False),
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["PQCsignKAT", "edge"])
def test_every_known_answer(chip, p, vectors, kind):
    known = list(cases(vectors / f"{kind}_qTesla-{p.name}.rsp"))
    assert known
    for seed, message, pk, sk, sm in known:
        assert keypair(chip, p, seed) == (pk, sk)
        assert sign(chip, p, seed, message, sk) == sm
        assert opened(chip, sm, pk) == message
