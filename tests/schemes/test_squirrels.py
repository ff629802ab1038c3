"""Squirrels' keys and signatures, and how the rig sees the family."""

import hashlib
import math
import re
import shutil
import subprocess

import numpy as np
import pytest
from driver import pqrig, run_json
from pqrig.runner.sources import bundled
from schemes.driver import Buffer, Build
from schemes.squirrels_api import FASTEST, ON_HOST, Squirrels, builds
from schemes.squirrels_model import (
    SETS,
    TOY,
    decoded,
    hashed,
    in_lattice,
    split_secret_key,
)
from scipy import stats

TOY_DIGEST = "dc7d8f0b808f5d6ee1c1d61b61fe03ae814f874888e88bc5322096386c7d5aaf"
"""Our own: it shows that builds agree, not that they are right."""
OPTIMISED = Build("O3", ("-DPQRIG_CHECK_BOUNDS",))
UNLIKELY = 1e-4


@pytest.fixture
def code():
    return Squirrels(FASTEST, TOY)


def determinant(matrix):
    """Bareiss's elimination, up to sign."""
    rows, previous = matrix.astype(object), 1
    while len(rows) > 1:
        rows = np.roll(rows, -np.flatnonzero(rows[:, 0])[0], axis=0)
        pivot = rows[0, 0]
        rows = (pivot * rows[1:, 1:] - np.outer(rows[1:, 0], rows[0, 1:])) // previous
        previous = pivot
    return abs(rows[0, 0])


def assert_is_key(code, pk, sk):
    basis, orthogonal = split_secret_key(code.p, sk)
    q, r = np.linalg.qr(basis.T)
    norms = abs(np.diag(r))
    assert np.allclose(orthogonal, (q * np.diag(r)).T, rtol=0, atol=1e-9)
    assert code.p.norms[0] < norms.min() and norms.max() < code.p.norms[1]
    assert np.log(norms).sum() == pytest.approx(math.log(math.prod(code.primes)), abs=1e-6)
    assert in_lattice(code.primes, pk, basis)


def vector_of(code, pk, m, sm):
    """The s of a signed message, which is verified here."""
    p, tail = code.p, sm[42 + len(m) :]
    assert (int.from_bytes(sm[:2]), sm[42:].startswith(m)) == (len(tail), True)
    assert tail[0] == 0x20 + p.level and len(sm) - len(m) <= p.sig_bytes
    s = np.array(decoded(p, tail[1:]))
    assert s @ s <= p.bound and in_lattice(code.primes, pk, s - hashed(p, sm[2:42], m))
    return s


def variances_along(orthogonal, vectors, sigma):
    """The norms, and the variance along each Gram-Schmidt vector over the specified one."""
    norms = np.linalg.norm(orthogonal, axis=1)
    return norms, ((vectors @ orthogonal.T / norms / sigma) ** 2).mean(axis=0)


def digest_of_keys_and_signatures(code):
    digest = hashlib.sha256()
    for seed in range(4):
        pk, sk = code.keygen(seed)
        digest.update(b"".join([pk, sk, *(code.sign(bytes(size), sk) for size in range(10))]))
    return digest.hexdigest()


def test_the_three_sets_are_listed():
    schemes = pqrig("list", "squirrels", "--json").document["schemes"]
    listed = [(scheme["name"], scheme["level"]) for scheme in schemes]
    assert listed == [("squirrels-I", 1), ("squirrels-III", 3), ("squirrels-V", 5)]


@pytest.mark.ci
def test_a_secret_key_is_a_good_basis_of_the_public_lattice(code):
    """Enough keys that some attempts pass the rank screen and fail later."""
    for seed in range(150):
        pk, sk = code.keygen(seed)
        assert_is_key(code, pk, sk)
    assert determinant(split_secret_key(code.p, sk)[0]) == math.prod(code.primes)


def test_signatures_verify_and_count_their_attempts(code):
    pk, sk = code.keygen(0)
    lengths, start = [], code.library["random_calls"]
    for size in range(300):
        m = bytes(range(150)) * 2
        sm = code.sign(m[:size], sk)
        vector_of(code, pk, m[:size], sm)
        assert code.verify(sm, pk) == m[:size]
        lengths.append(len(sm) - size)
    assert max(lengths) == code.p.sig_bytes
    assert 1.7 < (code.library["random_calls"] - start) / 300 < 2.5


def test_signing_with_what_is_no_key_fails_and_does_not_hang(code):
    _, sk = code.keygen(0)
    split = 4 * code.p.n**2
    noise = np.random.default_rng(12).bytes(len(sk))
    halves = [bytes(split) + sk[split:], noise[:split] + sk[split:], sk[:split] + noise[split:]]
    for broken in [bytes(len(sk)), b"\xff" * len(sk), noise, *halves]:
        assert code.sign(b"acorns", broken) is None


@pytest.mark.parametrize(
    ("centre", "width"), [(0, 1.2781), (0.5, 1.4426), (-1000.3, 1.35), (7.99, 1.52), (-3, 1.82)]
)
def test_integers_follow_the_discrete_gaussian(code, centre, width):
    out = Buffer(bytes(8 * 50_000))
    code.call("integer_samples", out, 50_000, Buffer(np.array([centre, width], float)))
    z = round(centre) + np.arange(-20, 21)
    weights = np.exp(-(((z - centre) / width) ** 2) / 2)
    expected = np.bincount(z.clip(z[16], z[24]) - z[16], weights / weights.sum() * 50_000)
    seen = np.bincount(np.frombuffer(out.data).clip(z[16], z[24]).astype(int) - z[16])
    assert stats.chisquare(seen, expected).pvalue > UNLIKELY


def test_the_directions_of_key_generation_are_normal(code):
    out = Buffer(bytes(8 * code.p.n * 1000))
    code.call("normal_samples", out, 1000)
    x = np.frombuffer(out.data)
    assert stats.kstest(x, "norm").pvalue > UNLIKELY
    assert stats.pearsonr(x[::2], x[1::2]).pvalue > UNLIKELY


@pytest.mark.parametrize("build", builds(TOY, 1, names=[FASTEST]))
def test_the_deviation_is_sigma_whatever_the_secret_norms(build):
    """Before the length test, which is public. The authors' deviation goes with the norm squared,
    so that its variance has a slope of 4 here; rounding to the nearest plane would have 2."""
    code = Squirrels(*build) if build[1] == TOY else Squirrels(*build, OPTIMISED)
    p, (pk, sk) = code.p, code.keygen(0)
    count = 4000 if p.level == TOY else 2000
    targets = np.random.default_rng(12).integers(0, 4096, (count, p.n))
    out = Buffer(targets.astype(float))
    assert code.call("coset_samples", out, count, Buffer(sk)) == 0
    s = np.frombuffer(out.data).reshape(count, p.n)
    assert in_lattice(code.primes, pk, (s - targets)[:100].astype(np.int64))

    norms, variances = variances_along(split_secret_key(p, sk)[1], s, p.sigma)
    assert abs(variances.mean() - 1) < 4 * math.sqrt(2 / s.size)
    assert stats.kstest(variances * count, "chi2", (count,)).pvalue > UNLIKELY
    fit = stats.linregress(np.log(norms), variances)
    assert abs(fit.slope) < 4 * fit.stderr < 1


@pytest.mark.slow
def test_level_one_signs_at_full_width_in_the_expected_attempts():
    code = Squirrels(FASTEST, 1, OPTIMISED)
    pk, sk = code.keygen(1)
    assert_is_key(code, pk, sk)
    start, messages = code.library["random_calls"], [b"%d" % index for index in range(400)]
    s = np.array([vector_of(code, pk, m, code.sign(m, sk)) for m in messages])
    # 43% of attempts fit, which is 2.33 +- 0.09 for a signature. They are the shorter ones.
    assert 2.0 < (code.library["random_calls"] - start) / len(messages) < 2.7
    assert 0.97 < s.std() / code.p.sigma < 1
    norms, variances = variances_along(split_secret_key(code.p, sk)[1], s, code.p.sigma)
    fit = stats.linregress(np.log(norms), variances)
    assert abs(fit.slope) < 4 * fit.stderr < 1


@pytest.mark.parametrize("name", ON_HOST)
def test_keys_and_signatures_are_the_known_ones(name):
    assert digest_of_keys_and_signatures(Squirrels(name, TOY)) == TOY_DIGEST


@pytest.mark.slow
@pytest.mark.parametrize("name", ON_HOST)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("level", "flags"), [("O0", ()), ("O3", ("-march=native", "-ffp-contract=fast"))]
)
def test_no_compiler_changes_a_bit(name, compiler, level, flags):
    code = Squirrels(name, TOY, Build(level, flags, compiler))
    assert digest_of_keys_and_signatures(code) == TOY_DIGEST
    listing = subprocess.run(
        ["objdump", "-d", code.library.path], capture_output=True, text=True
    ).stdout
    assert "mulsd" in listing and not re.findall(r"vfn?m(?:add|sub).*|<(?:exp|log|pow)@", listing)


@pytest.mark.parametrize("flag", ["-ffast-math", "-freciprocal-math", "-mfpmath=387"])
def test_flags_that_would_change_results_are_refused(flag):
    command = [
        "gcc",
        flag,
        "-fsyntax-only",
        f"-I{bundled.ROOT}/common/ref",
        bundled.ROOT / "squirrels/ref/real.c",
    ]
    assert "must follow IEEE 754" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"), [*((n, "x86") for n in dict.fromkeys(["ref", FASTEST])), ("m4", "m4-sim")]
)
def test_the_toy_set_passes_the_rig_with_a_fresh_key_for_each_sample(tmp_path, name, target):
    folder = shutil.copytree(bundled.ROOT / "squirrels", tmp_path / "squirrels")
    family = (folder / "scheme.toml").read_text().partition("[sets.")[0]
    toy = '[sets.squirrels-toy]\ndefines = ["SQUIRRELS_LEVEL=0"]\n'
    (folder / "scheme.toml").write_text(family.replace("slow_keys = true", "") + toy)
    run = run_json(folder, "test,taint,size", "--only", name, target=target).run
    assert [(each.job, each.status) for each in run.checks if each.status != "pass"] == []
    assert "in ckeygen, vkeygen, cverify on" in run.check("taint").detail
    assert run.figure(None, "verification_key", "declared") == SETS[TOY].vk_bytes


@pytest.mark.slow
def test_verification_keys_have_the_published_sizes():
    """But for the last, which the slides misprint as 90,598."""
    runs = run_json("squirrels/m4", "size", target="m4-sim").runs
    sizes = [run.figure(None, "verification_key", "declared") for run in runs]
    assert sizes == [20_700, 49_824, 90_508]
