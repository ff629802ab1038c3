"""Squirrels' verifiers and verification keys, on the authors' cases and on keys made to measure."""

import hashlib
import json
import math

import numpy as np
import pytest
from driver import vectors_folder
from schemes.driver import Buffer
from schemes.squirrels_api import ON_HOST, Squirrels, builds
from schemes.squirrels_model import (
    SETS,
    TOY,
    as_bytes,
    code_bits,
    decoded,
    hashed,
    is_prime,
    secret_primes,
    signed_message,
    words,
)

MESSAGE = b"acorns"
EVERY_BUILD = pytest.mark.parametrize("code", builds(*SETS), indirect=True)
WITH_ROOM_FOR_PK = pytest.mark.parametrize(
    "code", [*builds(TOY, 1), *builds(3, 5, names=ON_HOST)], indirect=True
)
ON_TOY = pytest.mark.parametrize("code", builds(TOY), indirect=True)


@pytest.fixture
def code(request):
    return Squirrels(*request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(12)


def short_vector(p, rng):
    return rng.integers(-50, 51, p.n)


def signature(p, rng, s):
    """A signed message with this s, and its point s - h, of which the first coordinate is not 0."""
    while True:
        salt = rng.bytes(40)
        if (point := s - hashed(p, salt, MESSAGE))[0]:
            return signed_message(p, salt, MESSAGE, s), point


def row_giving(rng, point, value, prime, top):
    """Random words below `top` whose product with the point is this value modulo the prime."""
    row = rng.integers(0, top, len(point))
    row[0] = (value - int(row[1:] @ point[1:])) * pow(int(point[0]), -1, prime) % prime
    return row


def key_holding(code, rng, point):
    """Rows of a public key, with words of all 32 bits."""
    return np.array([row_giving(rng, point[:-1], int(point[-1]), q, 2**32) for q in code.primes])


def verification_key(primes, ck, pk):
    """By its definition, with Delta and each v_i in full."""
    delta, moduli = math.prod(primes), np.array(primes, object)
    residues = np.frombuffer(pk, "<u4").reshape(len(primes), -1).T.astype(object)
    y = residues * [pow(delta // q, -1, q) for q in primes] % moduli
    wraps = (((y << 32) // moduli).sum(axis=1) + len(primes)) >> 32
    v = y @ (delta // moduli) - wraps * delta
    assert all(-len(primes) * delta <= x << 32 < delta << 32 for x in v)
    return words([[r, *(np.append(v, -1) % r * pow(delta, -1, r) % r)] for r in ck])


@pytest.mark.parametrize("name", [*ON_HOST, "m4"])
@pytest.mark.slow
def test_both_verifiers_give_the_verdicts_of_the_outside_cases(name):
    folder = vectors_folder("schemes/squirrels/vectors")
    vectors = json.loads((folder / "level1.json").read_text())
    pk = (folder / vectors["public_key"]).read_bytes()
    assert {case["valid"] for case in vectors["cases"]} == {True, False}
    code = Squirrels(name, 1)
    vk = code.vkeygen(vectors["ck"], pk)
    assert hashlib.sha256(vk).hexdigest() == vectors["vk_sha256"]
    for case in vectors["cases"]:
        sm = bytes.fromhex(case["sm"])
        message = sm[42 : -int.from_bytes(sm[:2])] if case["valid"] else None
        assert (code.verify(sm, pk), code.cverify(sm, vk)) == (message, message), case["name"]


@pytest.mark.parametrize("code", builds(1, 3, 5, names=["ref"]), indirect=True)
def test_the_primes_are_the_authors(code):
    sets = json.loads(vectors_folder("schemes/squirrels", "params.json").read_text()).values()
    assert [code.primes] == [each["primes"] for each in sets if each["level"] == code.p.level]


@EVERY_BUILD
def test_decoding_takes_each_code_and_nothing_else(code, rng):
    p, verdicts = code.p, set()
    limit = 16 << p.low_bits
    for trial in range(600 if p.level == TOY else 60):
        s = np.rint(rng.normal(0, rng.choice([1, 40, 120, 400]), p.n)).clip(1 - limit, limit - 1)
        at = rng.choice([0, rng.integers(p.n), p.n - 1])
        parts = [code_bits(p, [x]) for x in s]
        odd = [limit, -limit, limit - 1, 1 - limit, 5 * limit]
        oddities = [*(code_bits(p, [x]) for x in odd), "1" + code_bits(p, [0])[1:]]
        if trial % 3 == 0:
            parts[at] = rng.choice(oddities)
        data = bytearray(as_bytes("".join(parts) + rng.choice([""] * 6 + ["1", "001", "0" * 8])))
        if trial % 5 == 0:
            data[rng.integers(len(data))] ^= 1 << rng.integers(8)
        if trial % 7 == 0:
            del data[rng.choice([0, 1, rng.integers(len(data)), len(data) - 1]) :]

        expected, out = decoded(p, bytes(data)), Buffer(bytes(4 * p.n))
        is_valid = code.call("decode", out, Buffer(data, trial % 4), len(data)) & 0xFF
        assert (out.numbers().tolist() if is_valid else None) == expected, data.hex()
        verdicts.add(is_valid)
    assert verdicts == {0, 1}


@WITH_ROOM_FOR_PK
def test_every_prime_and_every_column_of_a_public_key_counts(code, rng):
    p = code.p
    s = short_vector(p, rng)
    s[1::50] = 200  # over the hash, now and then
    sm, point = signature(p, rng, s)
    while (point[:-1] <= 0).all() or not point.all():
        sm, point = signature(p, rng, s)
    key, ck = key_holding(code, rng, point), secret_primes(p, rng)
    assert code.verify(sm, words(key)) == code.cverify(sm, code.vkeygen(ck, words(key))) == MESSAGE

    ends = [*range(min(p.m, 6)), *range(-6, 0)]
    for row, column in zip(ends, [0, 7, 8, 31, 32, -9, -8, -7, -4, -3, -2, -1], strict=True):
        changed = key.copy()
        changed[row, column] ^= 1 << 31
        assert code.verify(sm, words(changed)) is None
    assert code.cverify(sm, code.vkeygen(ck, words(changed))) is None


@WITH_ROOM_FOR_PK
@pytest.mark.parametrize("excess", [0, 1])
def test_a_vector_may_be_exactly_as_long_as_the_bound(code, rng, excess):
    p = code.p
    s, lacking = np.zeros(p.n, int), p.bound + excess
    for i in range(p.n):
        s[i] = min(math.isqrt(lacking), (16 << p.low_bits) - 1)
        lacking -= s[i] ** 2
    assert lacking == 0
    sm, point = signature(p, rng, s)
    pk = words(key_holding(code, rng, point))
    vk = code.vkeygen(secret_primes(p, rng), pk)
    assert code.verify(sm, pk) == code.cverify(sm, vk) == (None if excess else MESSAGE)


@EVERY_BUILD
def test_cverify_needs_one_quotient_from_all_primes_and_that_in_range(code, rng):
    p = code.p
    ck, (sm, point) = secret_primes(p, rng), signature(p, rng, short_vector(p, rng))

    def accepts(quotients):
        pairs = zip(ck, quotients, strict=True)
        return code.cverify(sm, words([[r, *row_giving(rng, point, k, r, r)] for r, k in pairs]))

    most = math.isqrt(p.n * p.bound)
    least = -most - 4095 * (p.n - 1)
    verdicts = [accepts([k] * p.t) for k in (least - 1, least, 0, most, most + 1)]
    assert verdicts == [None, MESSAGE, MESSAGE, MESSAGE, None]
    for odd in range(p.t):
        assert accepts([-1000 + (each == odd) for each in range(p.t)]) is None


@ON_TOY
@pytest.mark.parametrize("fill", [b"\x00", b"\xff"])
def test_a_blank_verification_key_accepts_nothing(code, rng, fill):
    sm, _ = signature(code.p, rng, short_vector(code.p, rng))
    assert code.cverify(sm, fill * code.p.vk_bytes) is None


@WITH_ROOM_FOR_PK
def test_a_verification_key_is_v_over_delta_even_at_the_ends_of_the_range(code, rng):
    p, primes = code.p, code.primes
    key, delta = rng.integers(0, 2**32, (p.m, p.n - 1)), math.prod(primes)
    near_delta = (delta - (delta * share >> 32) for share in range(1, p.m + 2, p.m // 8))
    for column, v in enumerate([0, 1, delta >> 32, delta - 1, *near_delta]):
        key[:, column] = key[:, -1 - column] = [v % q for q in primes]
    key[:, 20], key[:, 21], key[:, 22] = primes, np.array(primes) * 2, 2**32 - 1
    ck = [2**30 + 3, 2**31 - 1, *secret_primes(p, rng)[2:]]
    assert code.vkeygen(ck, words(key)) == verification_key(primes, ck, words(key))


@EVERY_BUILD
def test_a_public_key_may_come_in_pieces_but_must_come_whole(code, rng):
    p, ck = code.p, secret_primes(code.p, rng)
    count = p.m * (p.n - 1)
    pk = words(np.arange(count, dtype=np.uint32) ** 2 * np.uint32(0x9E3779B1))
    expected, vk = verification_key(code.primes, ck, pk), Buffer(bytes(p.vk_bytes))
    for piece in (1, 13, p.n - 1, 2500) if p.level == TOY else (61, 2500):
        assert code.call("stream_key", vk, Buffer(words(ck)), count, piece) == 0
        assert vk.data == expected
    assert code.call("stream_key", vk, Buffer(words(ck)), count - 1, 100) == -1
    assert vk.data == bytes(p.vk_bytes)


@ON_TOY
def test_vkeygen_refuses_what_ckeygen_would_not_give(code, rng):
    ck, pk = secret_primes(code.p, rng), rng.bytes(4 * code.p.m * (code.p.n - 1))
    assert code.vkeygen(ck, pk)
    for last in (0, ck[0], ck[1], code.primes[-1], ck[2] - 1, ck[2] + 2**31, 2**30 - 35, 32771**2):
        assert code.vkeygen([*ck[:2], last], pk) is None, last


@ON_TOY
def test_primes_are_told_from_composites(code):
    def passes(x, base):
        twos = ((x - 1) & (1 - x)).bit_length() - 1
        powers = [pow(base, (x - 1) >> k, x) for k in range(1, twos + 1)]
        return powers[-1] == 1 or x - 1 in powers

    # Products of this form are often pseudoprimes.
    products = (a * (k * (a - 1) + 1) for k in range(2, 8) for a in range(12_001, 32_768, 2))
    liars = [x for x in products if 2**30 < x < 2**31 and passes(x, 2)]
    assert any(passes(x, 7) for x in liars) and any(passes(x, 61) for x in liars)
    many_twos = [k * 2**24 + 1 for k in range(64, 128)]
    ends = [*range(2**30 + 1, 2**30 + 200), *range(2**31 - 200, 2**31)]
    candidates = Buffer(words(numbers := [*liars, *many_twos, *ends]))
    code.call("are_fresh_primes", candidates, len(numbers))
    assert candidates.numbers().tolist() == list(map(is_prime, numbers))


@pytest.mark.ci
def test_ckeygen_passes_over_composites_repeats_and_the_factors_of_delta(rng):
    code = Squirrels("m4", TOY)
    ck, out = secret_primes(code.p, rng), Buffer(bytes(4 * code.p.t), 1)
    tape = [32771**2, ck[0] ^ 0xC000_0001, ck[0], code.primes[0], *ck[1:]]
    assert code.call("squirrels_ckeygen", out, random=words(tape)) == 0
    assert out.data == words(ck)
