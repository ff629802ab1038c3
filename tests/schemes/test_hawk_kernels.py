"""HAWK's kernels against their definitions, at the bounds that their headers state."""

import itertools
import math
import random

import numpy as np
import pytest
from schemes.driver import Buffer, builds, load
from schemes.hawk_model import PRIMES, SETS, gauss_tables, product

Q = 12289


@pytest.fixture(scope="module", params=builds("hawk", ["hawk-256", "hawk-1024"], x86="slow"))
def build(request):
    return request.param


@pytest.fixture(scope="module")
def code(build):
    return load(f"{build[1]}/{build[0]}")


@pytest.fixture
def p(build):
    return SETS[build[1]]


@pytest.fixture
def rng():
    return np.random.default_rng(2023)


def buffer(values, dtype):
    return Buffer(np.asarray(values).astype(dtype))


def wrap(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def extremes(rng, low, high, count):
    yield from (np.full(count, low), np.full(count, high), np.resize([low, high], count))
    yield from (rng.choice([low, high], count), rng.integers(low, high + 1, count))


def test_sampler_on_both_sides_of_every_threshold(code, p):
    """Known answers never reach the tail, nor a tie in the top word."""
    tables, chance = gauss_tables(p), random.Random(1)
    steps = (0, -1, 1, -(2**32), 2**32, -(2**63), 2**63)
    edges = [t + step for t in (*tables[0], *tables[1], 2**78 - 1) for step in steps]
    cases = [(r, c) for r in dict.fromkeys(edges) if 0 <= r < 2**78 for c in (0, 1)]
    chance.shuffle(cases)
    for start in range(0, len(cases), 16):
        words, parities, expected = [0] * 20, 0, []
        for at, (r, c) in enumerate((cases * 2)[start : start + 16]):
            (j, k), negative, unused = divmod(at, 4), chance.getrandbits(1), chance.getrandbits(1)
            words[4 * k + j] = r % 2**63 | negative << 63
            words[16 + j] |= (r >> 63 | unused << 15) << 16 * k
            parities |= c << at
            expected.append((c + 2 * sum(r < t for t in tables[c])) * (-1) ** negative)
        out = Buffer(bytes(16))
        code.call("probe_sampler", out, Buffer(np.array(words, np.uint64)), parities)
        assert list(out.numbers(np.int8)) == expected


def test_binary_products_are_cyclic(code, p, rng):
    def packed(bits):
        return Buffer(np.packbits(bits.astype(np.uint8), bitorder="little"))

    for h in extremes(rng, 0, 1, p.n):
        t, a = rng.integers(0, 2, (2, 2, p.n))
        result = packed(t)
        code.call("add_binary_products", result, packed(a), packed(h))
        assert result.data == packed((t + [product(half, h) for half in a]) % 2).data


def w_of(code, fg, x):
    w = Buffer(bytes(2 * len(x[0])))
    code.call("probe_w", w, buffer(fg, np.int8), buffer(x, np.int8))
    return list(w.numbers(np.int16))


def test_w_is_right_modulo_q_for_any_bytes(code, p, rng):
    for fg, x in itertools.permutations(extremes(rng, -128, 127, (2, p.n)), 2):
        w = (product(fg[0], x[1]) - product(fg[1], x[0]) + Q // 2) % Q - Q // 2
        assert w_of(code, fg, x) == list(w * np.sign(next((c for c in w if c), 0)))


def test_the_first_nonzero_coefficient_of_w_is_made_positive(code, p):
    for first, sign in itertools.product((0, 1, 15, 16, 17, p.n - 2, p.n - 1), (1, -1)):
        fg, x = np.zeros((2, 2, p.n), np.int64)
        fg[0, 0], x[1, first], x[1, first + 1 :] = 48, sign, -127 * sign
        assert w_of(code, fg, x) == list(48 * sign * x[1])


def test_s1_is_refused_just_out_of_range(code, p):
    limit = 2**p.s1_bits
    for at, s1 in itertools.product((0, p.n - 1), (-limit - 1, -limit, limit - 1, limit)):
        for h1 in (0, 1):
            w = buffer((np.arange(p.n) == at) * (h1 - 2 * s1), np.int16)
            assert code.holds("compress_w", w) == (-limit <= s1 < limit)
            assert w.numbers(np.int16)[at] == s1


@pytest.mark.parametrize("prime", [0, 1])
def test_ntt_modulo_a_large_prime(code, p, rng, prime):
    modulus = PRIMES[prime]

    def transformed(values, inverse=0):
        a = buffer(values, np.int32)
        code.call("probe_modp", a, len(values).bit_length() - 1, prime, inverse)
        assert max(abs(a.numbers())) <= (modulus // 2 if inverse else modulus - 1)
        return a.numbers()

    for size in (p.n // 2, p.n):
        roots = transformed(np.arange(size) == 1) % modulus
        assert len(set(roots)) == size and {pow(int(r), size, modulus) for r in roots} == {
            modulus - 1
        }
        assert set(roots * roots[::-1] % modulus) == {1}
        assert set(roots[::2] + roots[1::2]) == {modulus}
        halves = extremes(rng, -(2**30), 2**30, size)
        for a in (*extremes(rng, 1 - modulus, modulus - 1, size), *halves):
            values = np.zeros(size, np.int64)
            for coefficient in a[::-1]:
                values = (values * roots + coefficient) % modulus
            assert list(transformed(a) % modulus) == list(values)
            again = transformed(transformed(a, inverse=1))
            assert not any((again - a * (2**32 % modulus)) % modulus)


def test_fixed_point_division_rounds_and_wraps(code):
    chance = random.Random(2)
    edges = [1, -1, 2, 3, 2**32, 2**33, -(2**33), 3 << 33, 2**63 - 1, -(2**63)]
    pairs = [*itertools.product([0, *edges], edges)]
    pairs += [
        (wrap(chance.getrandbits(64), a), wrap(chance.getrandbits(64), b) or 1)
        for a in range(4, 65, 6)
        for b in range(4, 65, 6)
    ]
    a, b = (Buffer(np.array(side, np.int64)) for side in zip(*pairs, strict=True))
    assert code.call("fixed_divide", a, b, len(pairs)) == 0
    sizes = [((abs(x) << 33) // abs(y) + 1 >> 1) * (1 if x * y > 0 else -1) for x, y in pairs]
    assert list(a.numbers(np.int64)) == [wrap(size, 64) for size in sizes]
    for divisors in ([0], [5, 0, -5]):
        assert code.call("fixed_divide", a, buffer(divisors, np.int64), len(divisors)) != 0


def test_bezout_at_the_largest_size(code, build, p):
    bits, digit_bytes = 31 * p.resultant_limbs, 3 if build[0] == "m4" else 7
    size, chance = math.ceil((bits + 2) / 8 / digit_bytes) * digit_bytes, random.Random(3)
    top, other = 2**bits - 1, chance.getrandbits(bits - 2) | 1
    for f, g in [
        (1, top),
        (top, 7),
        (top, top - 2),
        (other, top - 2),
        (other, other),
        (3 * other, 15),
    ]:
        numbers = Buffer(f.to_bytes(size, "little") + g.to_bytes(size, "little"))
        assert code.holds("probe_bottom", numbers, size) == (math.gcd(f, g) == 1)
        if math.gcd(f, g) == 1:
            got = [int.from_bytes(numbers.data[at : at + size], "little") for at in (0, size)]
            G = pow(f, -1, g)
            assert [value % 2**bits for value in got] == [(f * G - 1) // g, G]


def test_solver_gives_up_on_norms_past_its_schedule(code, p, rng):
    fg = rng.choice([-p.n // 128, p.n // 128], (2, p.n))
    fg[:, 0] = 1
    assert not code.holds(
        "solve_ntru", Buffer(bytes(2 * p.n)), buffer(fg, np.int8), Buffer(bytes(p.n))
    )


def rice_bits(values, low):
    folded = [int(v if v >= 0 else ~v) for v in values]
    bits = [int(v < 0) for v in values] + [v >> i & 1 for v in folded for i in range(low)]
    return bits + [bit for v in folded for bit in [0] * (v >> low) + [1]]


def to_bytes(bits, size):
    return np.packbits(np.array(bits, np.uint8), bitorder="little").tobytes().ljust(size, b"\0")


@pytest.mark.parametrize(("low", "bits"), [(5, 9), (6, 10), (8, 11), (9, 12), (10, 14)])
def test_rice_code_to_the_last_byte(code, p, rng, low, bits):
    for values in (*extremes(rng, -(2**bits), 2**bits - 1, p.n), np.zeros(p.n, np.int64)):
        expected = rice_bits(values, low)
        needed = math.ceil(len(expected) / 8)
        for size in (needed + 9, needed, needed - 1, 20):
            length = len(expected) * (size >= needed)
            out, back = Buffer(b"\xff" * size, 1), Buffer(bytes(2 * p.n))
            assert code.call("rice_encode", out, size, buffer(values, np.int16), p.n, low) == length
            # What follows the end would complete any code.
            coded = Buffer(to_bytes(expected, size)[:size] + b"\xff" * 8, 1)
            assert code.call("rice_decode", back, p.n, coded, size, low, bits) == length
            if length:
                assert out.data == to_bytes(expected, size)
                assert list(back.numbers(np.int16)) == list(values)
    for at, value in itertools.product((0, p.n - 1), (2**bits, -(2**bits) - 1, 2**16, 2**17)):
        coded = to_bytes(rice_bits((np.arange(p.n) == at) * value, low), 0)
        arguments = Buffer(bytes(2 * p.n)), p.n, Buffer(coded), len(coded), low, bits
        assert code.call("rice_decode", *arguments) == 0


@pytest.mark.parametrize("constant", [-(2**16), -1, 0, 2**15 - 1, 2**15, 2**16 - 1])
def test_the_constant_term_of_q00_is_decoded_only_in_range(code, p, constant):
    extra, low00, low01, size = {256: (7, 5, 8, 450), 1024: (6, 6, 10, 2440)}[p.n]
    q00 = rice_bits((np.arange(p.n // 2) == 0) * (constant >> extra), low00)
    bits = [*q00, *(constant >> at & 1 for at in range(extra))]
    pk = to_bytes([*bits, *[0] * (-len(bits) % 8), *rice_bits(np.zeros(p.n, int), low01)], size)
    key = Buffer(bytes(3 * p.n))
    in_range = 0 <= constant < 2**15
    assert code.holds("decode_public_key", key, Buffer(pk)) == in_range
    assert not in_range or key.numbers(np.int16)[0] == constant


def fft32(z, inverse=False):
    """Two rows of Python's integers."""
    z, layers = z.reshape(2, -1), range(z.size.bit_length() - 2)
    for blocks in (2**layer for layer in (reversed(layers) if inverse else layers)):
        turns = [int(f"{2 * blocks + b:010b}"[::-1], 2) * math.pi / 1024 for b in range(blocks)]
        c, s = (
            np.array([[round(2**31 * f(t))] for t in turns], object) for f in (math.cos, math.sin)
        )
        x, y = z.reshape(2, blocks, 2, -1).transpose(2, 0, 1, 3)
        if inverse:
            re, im = wrap(x - y, 32)
            pair = wrap(x + y, 32) >> 1, np.array([c * re + s * im, c * im - s * re]) >> 32
        else:
            turned = np.array([c * y[0] - s * y[1], c * y[1] + s * y[0]])
            pair = (x << 31) + turned >> 32, (x << 31) - turned >> 32
        z = wrap(np.stack(pair, axis=2).reshape(2, -1), 32)
    return z


def rebuilt_s0(p, q00, q01, w1, h0):
    """Or why it is refused."""
    q00, q01, w1, h0 = (a.astype(object) for a in (q00, q01, w1, h0))
    c00, c01, cw, layers = 29 - p.q00_bits, 29 - p.q01_bits, 28 - p.s1_bits, p.n.bit_length() - 2
    rest = np.array([0, *q00[1:], 0, *-q00[:0:-1]], object)
    d = fft32(rest << c00)[0] + (q00[0] << c00 - layers)
    a, b = fft32(q01 << c01), fft32(w1 << cw)
    top = np.array([a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]])
    if not ((d > 0) & (d < 2**30) & (abs(top) >> 32 < d)).all():
        return "division"
    quotient = fft32(wrap(np.where(top < 0, -(-top // d), top // d), 32), inverse=True).ravel()
    point = cw + c01 - c00 - layers
    s0 = wrap(quotient + (h0 + 1 << point), 32) >> point + 1
    return list(s0) if -(2**p.s0_bits) <= min(s0) and max(s0) < 2**p.s0_bits else "range"


def test_s0_is_rebuilt_to_the_bit_under_hostile_keys(code, p, rng):
    outcomes = set()
    for constant, spread, q01_bits in itertools.product((1, 200, 32767), (0, 300), (2, p.q01_bits)):
        q00 = np.array([constant, *rng.integers(-spread, spread + 1, p.n // 2 - 1)])
        q01 = rng.choice([-(2**q01_bits), 2**q01_bits - 1], p.n)
        w1, h0 = (
            rng.integers(2 - 2 * 2**p.s1_bits, 2 * 2**p.s1_bits + 2, p.n),
            rng.integers(0, 2, p.n),
        )
        expected, s0 = rebuilt_s0(p, q00, q01, w1, h0), Buffer(bytes(2 * p.n))
        inputs = buffer([*q00, *q01], np.int16), buffer(w1, np.int16), buffer(h0, np.int8)
        accepted = code.holds("rebuild_s0", s0, *inputs)
        assert accepted == isinstance(expected, list)
        assert not accepted or list(s0.numbers(np.int16)) == expected
        outcomes.add("accepted" if accepted else expected)
    assert outcomes == {"accepted", "division", "range"}


def test_the_verifiers_division_at_its_limits(code, p, rng):
    def divided(z, y, d):
        z = buffer(z, np.int32)
        fits = code.holds("multiply_and_divide", z, buffer(y, np.int32), buffer(d, np.int32))
        return list(z.numbers()) if fits else None

    half = p.n // 2
    d = rng.integers(2**29, 2**30, half) >> rng.integers(0, 30, half)
    d[:4] = 1, 2**30 - 1, 2**29, 2**29 + 2**14 - 1
    y = np.array([*np.minimum(2 * d - 1, 2**30 - 1), *[0] * half])
    for z in extremes(rng, -(2**31), 2**31 - 1, p.n):
        top = z * np.tile(y[:half], 2)
        assert divided(z, y, d) == list(wrap(np.sign(top) * (abs(top) // np.tile(d, 2)), 32))
    for last, z in ((0, 0), (-1, 0), (2**30, 0), (1, -(2**31))):
        assert divided([z] * p.n, [2] * half + [0] * half, [*[3] * (half - 1), last]) is None


def test_one_prime_alone_does_not_pass_a_long_vector(code, p):
    def is_short(norm, q00=1):
        w0 = []
        while norm:
            w0.append(min(math.isqrt(norm), 2 ** (p.s0_bits + 1)))
            norm -= w0[-1] ** 2
        w0 = np.array(w0 + [0] * (p.n - len(w0)))
        key = buffer([q00] + [0] * (3 * p.n // 2 - 1), np.int16)
        s0, h0 = buffer(-(w0 // 2), np.int16), buffer(w0 % 2, np.int8)
        return code.holds("is_short", key, s0, h0, Buffer(bytes(2 * p.n)))

    assert is_short(p.max_norm)
    assert not any(is_short(norm) for norm in (p.max_norm + 1, PRIMES[0] + 1, PRIMES[1] + 1))
    assert not is_short(1, q00=0)
