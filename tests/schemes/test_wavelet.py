"""Wavelet's keys, signer and verifiers, mostly at a toy size."""

import itertools

import numpy as np
import pytest
from driver import run_json
from schemes.driver import Buffer
from schemes.wavelet_api import FASTEST, Wavelet, builds

from schemes import wavelet_model as model

HOSTS = ("ref", "avx2")
MESSAGE = b"abc"
SEED = bytes(range(32))


@pytest.mark.parametrize("build", builds("toy", "toy-2023", "wavelet", names=HOSTS))
def test_the_public_code_is_the_trapdoors(build):
    code, p = Wavelet(*build), model.SETS[build[1]]
    for _ in range(1 if p.number is not None else 20):
        pk, sk = code.keys()
        key = model.Trapdoor(p, code.expanded(sk))
        assert sorted(key.order) == list(range(p.n))
        assert key.a.all() and key.c.all() and ((key.a * key.d - key.b * key.c) % 3 == 1).all()

        matrix = model.unpacked(pk, p.k * p.r).reshape(p.k, p.r)
        s = np.random.default_rng(1).integers(0, 3, (p.k, 30))
        codewords = np.hstack([model.product(model.hat(s).T, matrix), s.T])
        for checks, part in zip(key.checks, key.u_and_v(codewords), strict=True):
            assert part.any() and not model.product(checks, part.T).any()


@pytest.mark.parametrize("build", builds("toy", "wavelet", names=HOSTS))
def test_the_model_accepts_signatures(build):
    code, p = Wavelet(*build), model.SETS[build[1]]
    pk, sk = code.keys()
    matrix = model.unpacked(pk, p.k * p.r).reshape(p.k, p.r)
    for message in (b"", MESSAGE, bytes(2000)):
        signed = code.sized("crypto_sign", p.sig_bytes + len(message), message, len(message), sk)
        assert signed.endswith(message)
        salt, s = model.parts(p, signed[: len(signed) - len(message)], p.k)
        u = (model.paper_hash(salt + message, p.r) + model.product(model.hat(s), matrix)) % 3
        assert np.count_nonzero(u) + np.count_nonzero(s) == p.weight
        assert code.sized("crypto_sign_open", len(signed), signed, len(signed), pk) == message


@pytest.mark.slow
@pytest.mark.skipif(FASTEST == "ref", reason="this processor has no AVX2")
@pytest.mark.parametrize("set_name", model.SETS)
def test_ref_and_avx2_agree_byte_for_byte(set_name):
    def outputs(code):
        pk, sk = code.keys()
        expanded, loaded, ck = code.expanded(sk), code.loaded(pk), code.compression_key(SEED, 97)
        sig = code.signed(MESSAGE, expanded)
        yield from (pk, sk, expanded, loaded, ck, sig, code.lengthened(sig, MESSAGE, loaded))
        yield from (code.classic(loaded), code.verification_key(ck, pk, 97))

    for ref, avx2 in zip(*(outputs(Wavelet(name, set_name)) for name in HOSTS), strict=True):
        assert ref and ref == avx2


@pytest.mark.slow
def test_a_2023_signer_starts_again_rather_than_exceed_its_size():
    code = Wavelet("ref", "toy-2023")
    pk, sk = code.keys()
    key = code.expanded(sk)
    sigs = [code.signed(MESSAGE, key) for _ in range(40)]
    assert all(code.accepts("crypto_sign_verify", sig, MESSAGE, pk) for sig in sigs)
    assert max(map(len, sigs)) == code.p.sig_bytes
    assert code.library["random_calls"] > 50


def test_a_lack_of_memory_is_a_failure_that_leaves_nothing_behind():
    code = Wavelet("ref", "toy")
    sk = code.keys()[1]
    for work in (lambda: code.keys()[0], lambda: code.signed(MESSAGE, sk, "crypto_sign_signature")):
        for allowed in itertools.count():
            code.library["allocations_left"] = allowed
            result = work()
            assert code.library["allocations_held"] == 0
            assert (result is None) == (code.library["allocations_left"] < 0)
            if result:
                break
        assert allowed >= 5


@pytest.fixture(params=builds("toy", m4="ci") + builds("toy-2023"))
def toy(request):
    """The code under test, the host that made its keys, pk, the loaded key and a signature."""
    host = Wavelet("ref", request.param[1])
    pk, sk = host.keys()
    sig = host.signed(MESSAGE, sk, "crypto_sign_signature")
    return Wavelet(*request.param), host, pk, host.loaded(pk), sig


def test_a_key_with_any_bad_byte_is_refused_everywhere(toy):
    code, host, pk, loaded, sig = toy
    p, ck = code.p, code.compression_key(SEED, 2)
    assert code.accepts("crypto_sign_verify", sig, MESSAGE, pk)
    places = [*range(60), *range(60, len(pk) - 60, 41), *range(len(pk) - 60, len(pk))]
    bad = [pk[:at] + bytes([243 + at % 13]) + pk[at + 1 :] for at in places]
    bad.append(pk[:-1] + bytes([pk[-1] + 3 ** (p.k * p.r % 5)]))  # a digit past the last row
    for key in bad:
        for s in ([0] * p.k, [1] * p.k):  # whether or not its row is used
            assert not code.holds(
                "add_key_rows", bytes(16 * model.words(p.r)), model.sliced(s), key
            )
        assert not code.accepts("crypto_sign_verify", sig, MESSAGE, key)
        assert code.made("wave_load_key", len(loaded), key) is None
        assert code.verification_key(ck, key, 2) is None

    spoilt, long_sig = Buffer(bytes(32 * model.words(p.n))), host.lengthened(sig, MESSAGE, loaded)
    assert code.call("wave_vkeygen", spoilt, ck, bad[0], 2) == -1
    assert not code.accepts("wave_cverify", long_sig, MESSAGE, spoilt, 2)


def test_only_the_exact_weight_is_accepted(toy):
    code, host, pk, loaded, _ = toy
    p, matrix = code.p, model.unsliced(loaded, code.p.r)
    vk = code.verification_key(code.compression_key(SEED, 20), pk, 20)
    for weight in (p.weight - 1, p.weight, p.weight + 1):
        rng = np.random.default_rng(weight)
        e = rng.permutation([*rng.integers(1, 3, weight), *[0] * (p.n - weight)])
        h = model.sliced((e[: p.r] - model.product(model.hat(e[p.r :]), matrix)) % 3)
        s, e = model.sliced(e[p.r :]), model.sliced(e) + bytes(16)
        verdicts = {
            code.holds("accepts_compact", h, s, pk),
            code.holds("accepts_loaded", h, s, loaded),
            code.holds("accepts_classic", h, e, host.classic(loaded)),
            code.holds("accepts_compressed", h, e, vk, 20),
        }
        assert verdicts == {weight == p.weight}


@pytest.mark.parametrize("columns", [1, 2, 20, 97, 256])
def test_every_secret_column_is_the_models_and_is_checked(toy, columns):
    code, host, pk, loaded, sig = toy
    p, long_sig = code.p, host.lengthened(sig, MESSAGE, loaded)
    secret = model.uniform_trits(b"WaveCK" + SEED, p.r * columns).reshape(p.r, columns)
    expected = np.vstack([secret, model.product(model.unsliced(loaded, p.r), secret)]).T
    vk = code.verification_key(code.compression_key(SEED, columns), pk, columns)
    assert vk == model.sliced(expected)
    assert code.accepts("wave_cverify", long_sig, MESSAGE, vk, columns)

    used = p.r + np.flatnonzero(model.hat(model.parts(p, sig, p.k)[1]))
    for column in range(columns):
        changed = expected.copy()
        changed[column, used[-1 - column % len(used)]] += 1 + column % 2
        assert not code.accepts(
            "wave_cverify", long_sig, MESSAGE, model.sliced(changed % 3), columns
        )


@pytest.mark.parametrize("columns", [0, 257])
def test_a_number_of_columns_out_of_range_is_refused(toy, columns):
    code, host, pk, loaded, sig = toy
    zeros = bytes(16 * 257 * model.words(code.p.n))
    assert code.compression_key(SEED, columns) is None
    assert code.verification_key(zeros, pk, columns) is None
    long_sig = host.lengthened(sig, MESSAGE, loaded)
    assert not code.accepts("wave_cverify", long_sig, MESSAGE, zeros, columns)


@pytest.mark.slow
@pytest.mark.parametrize("set_name", ["wavelet", "wave-822"])
def test_the_m4_verifies_in_8_kib_and_by_compression_in_a_million_cycles(set_name):
    options = ("--op", "verify,verify_loaded,cverify", "--samples", 2)
    run = run_json(f"{set_name}/m4", "speed,stack", *options, target="m4-sim:large").run
    p = model.SETS[set_name]
    for operation in ("verify", "verify_loaded", "cverify"):
        assert run.figure(operation, "stack", "max") + 2 * (p.sig_bytes + 59) < 8 << 10
    assert run.figure("cverify", "cycles", "max") < 10**6
    assert run.figure("verify_loaded", "flash_read", "mean") < 0.6 * 16 * model.words(p.r) * p.k
    caveats = " ".join(each.message for each in run.check("build").findings)
    assert "not constant-time" in caveats and ("biased" in caveats) == p.format_2023
