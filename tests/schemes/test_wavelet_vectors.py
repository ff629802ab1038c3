"""Every verifier, on keys and signatures from the authors' programs."""

import functools
import hashlib
import json

import pytest
from driver import vectors_folder
from schemes.driver import Buffer
from schemes.wavelet_api import Wavelet, builds

from schemes import wavelet_model as model

FILES = {"wavelet": "supertubos", "wave-822": "wave822"}
VERIFIERS = ("crypto_sign_verify", "wave_verify_loaded", "wave_verify_classic", "wave_cverify")
VK_DIGESTS = {
    "wavelet": "8734cff2b93e0b70a4bd4cfe46d977456a6d00505156c4d7d78f8691fff380d4",
    "wave-822": "a15c99b429698e21a159fd9d2e49ae6f69451509eaf165f0bc2a942e2a20cd30",
}
"""SHA3-256 of the packed verification key, for the seed of zeros."""


def cases_in(name):
    cases = json.loads(vectors_folder("schemes/wavelet/vectors", f"{name}.json").read_text())
    in_hex = ("msg", "sig", "h", "e", "input")
    return [{k: bytes.fromhex(v) if k in in_hex else v for k, v in case.items()} for case in cases]


@functools.cache
def public_key(set_name):
    """As bytes, and as a matrix."""
    p = model.SETS[set_name]
    pk = vectors_folder("schemes/wavelet/vectors", f"{FILES[set_name]}.pk").read_bytes()
    return pk, model.unpacked(pk, p.k * p.r).reshape(p.k, p.r)


def syndrome(code, hash_name, data, count):
    h = Buffer(b"\x5a" * 16 * (model.words(count) + 1))
    code.call(f"expand_{hash_name}", h, hashlib.sha3_512(data).digest(), count)
    return model.unsliced(h.data[:-16], count)[0]


def long_form(code, case, matrix):
    """With the u that the syndrome demands. A malformed signature stays malformed in that way."""
    p, sig = code.p, case["sig"]
    salt = sig[-p.salt_bytes :] if p.format_2023 else sig[: p.salt_bytes]
    body = sig[: -p.salt_bytes] if p.format_2023 else sig[p.salt_bytes :]
    if not (found := model.decoded(p.code, body, p.k)) or found[1] != len(body):
        return sig
    s = model.parts(p, sig, p.k)[1]
    u = syndrome(code, case["hash"], salt + case["msg"], p.r) + model.product(model.hat(s), matrix)
    return model.signature(p, salt, [*u % 3, *s])


@pytest.mark.parametrize("build", builds("wavelet"))
def test_hashes(build):
    code = Wavelet(*build)
    for case in cases_in("hash"):
        h = syndrome(code, case["hash"], case["input"], case["trits"])
        assert model.packed(h) == case["h"]


@pytest.mark.parametrize("build", builds(*FILES))
def test_every_verifier_gives_the_authors_verdicts(build):
    set_name, p = build[1], model.SETS[build[1]]
    pk, matrix = public_key(set_name)
    valid = cases_in(FILES[set_name])
    invalid = [case for case in cases_in("invalid") if case["key"] == FILES[set_name]]
    assert valid and invalid
    code = Wavelet(*build)
    pk, columns = code.kept(pk), p.secret_columns
    vk = code.verification_key(code.kept(code.compression_key(bytes(32), columns)), pk, columns)
    digest = hashlib.sha3_256(model.packed(model.unsliced(vk, p.n).T))
    assert digest.hexdigest() == VK_DIGESTS[set_name]
    keys = [
        pk,
        *map(code.kept, (model.sliced(matrix), model.sliced(-model.hat(matrix) % 3), vk)),
    ]

    def verdicts(case, long_sig):
        sigs = [case["sig"], case["sig"], long_sig, long_sig]
        for number, (name, sig, key) in enumerate(zip(VERIFIERS, sigs, keys, strict=True)):
            name, last = ("verify_2021", number) if case["hash"] == "2021" else (name, columns)
            yield (code.call(name, sig, len(sig), case["msg"], len(case["msg"]), key, last) == 0)

    for case in valid:
        long_sig = long_form(code, case, matrix)
        if "e" in case:
            assert model.packed(model.parts(p, long_sig, p.n)[1]) == case["e"]
        assert all(verdicts(case, long_sig))
    assert not any(verdicts(case | {"msg": case["msg"] + b"x"}, long_sig))
    for case in invalid:
        assert not any(verdicts(case, long_form(code, case, matrix))), case["why"]


@pytest.mark.parametrize("build", builds(*FILES, names=("ref", "avx2")))
def test_keys_and_signatures_are_converted_as_the_model_does(build):
    pk, matrix = public_key(build[1])
    code = Wavelet(*build)
    loaded = code.loaded(pk)
    assert loaded == model.sliced(matrix)
    assert code.classic(loaded) == model.sliced(-model.hat(matrix) % 3)
    case = cases_in(FILES[build[1]])[-1]
    assert code.lengthened(case["sig"], case["msg"], loaded) == long_form(code, case, matrix)
    for case in cases_in("invalid"):
        assert code.lengthened(case["sig"], case["msg"], loaded) is None
