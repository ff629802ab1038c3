"""Verdicts are tested on the simulator, where they repeat; x86 gets only a gross leak."""

from dataclasses import replace

import pytest
import toy
from driver import check_of, pqrig, run_json
from pqrig.runner.sim.session import SimSession

pytestmark = pytest.mark.ci

SPIN = "for (volatile unsigned i = 0; i < ({}); i++) {{}}"
REJECTION = "while (sig[0] & 1) { shake256(sig, 16, sig, 16); }"
WEIGHT = "__builtin_popcount(sk[0] | sk[1] << 8 | sk[2] << 16)"


def verdict(folder, samples=600, target="m4-sim"):
    return check_of(folder, "dudect", "--samples", samples, "--budget", "1", target=target)


def test_a_sound_rejection_sampler_passes_with_controls_and_its_sensitivity(tmp_path):
    result = run_json(
        toy.signature(tmp_path, sign=REJECTION), "dudect", "--samples", 600, target="m4-sim"
    )
    assert result.status == 0
    assert result.run.check("dudect").detail.startswith("sign: no leak seen, where it would have")
    figures = {m.statistic: m.value for m in result.run.metrics}
    assert figures["clean_control_z"] < 4.5 < figures["leak_control_z"]
    assert (figures["smallest_effect"], "dudect_t" in figures) == (1, True)
    (run,) = pqrig("show", result.run.id, "--raw").document["runs"]
    assert [len(series["values"]) for series in run["samples"]] == [600] * 3


def test_a_small_leak_shows_through_rejection_sampling(tmp_path):
    check = verdict(toy.signature(tmp_path, sign=REJECTION + SPIN.format("sk[0] & 1")))
    assert check.status == "fail"
    assert "fixed key than with random keys" in check.findings[0].message


def test_a_leak_through_the_number_of_hash_calls(tmp_path):
    leak = "for (int i = 0; i < (sk[0] & 1); i++) shake256(sig + 16, 1, sig, 1);"
    check = verdict(toy.signature(tmp_path, sign=leak))
    assert (check.status, "hashes or draws" in check.findings[0].message) == ("fail", True)


def test_time_that_depends_on_the_public_key_is_no_leak(tmp_path):
    folder = toy.signature(tmp_path, sign=SPIN.format("sk[40] & 31"))
    assert verdict(folder).status == "pass"
    (folder / "pqrig.toml").write_text("[secrets.sk]\npublic = []")
    assert verdict(folder).status == "fail"


def test_an_extreme_key_shows_what_ordinary_ones_do_not(tmp_path):
    folder = toy.signature(tmp_path, sign=f"if (!{WEIGHT}) {{ {SPIN.format(5)} }}")
    assert verdict(folder).status == "pass"
    layout = 'public = [[32, 32]]\nextreme = { name = "zero", span = [0, 32] }'
    (folder / "pqrig.toml").write_text(f"[secrets.sk]\n{layout}")
    assert "slower with the extreme key zero" in verdict(folder).findings[0].message


@pytest.mark.parametrize(("steps", "status"), [(0, "pass"), (3, "fail")])
def test_a_kem_must_not_show_which_ciphertexts_are_valid(tmp_path, steps, status):
    tagged = {"secret_of(ss, pk, ct);\n    return 0;\n}\n\nint crypto_kem_dec": (
        "ct[0] = pk[0]; ct[1] = pk[1]; secret_of(ss, pk, ct); return 0; }\nint crypto_kem_dec"
    )}  # fmt: skip
    leak = SPIN.format(f"{steps} * (ct[0] == pk[0] && ct[1] == pk[1])")
    assert verdict(toy.kem(tmp_path, tagged, decaps=leak)).status == status


def test_too_few_samples_pass_nothing(tmp_path):
    result = run_json(toy.signature(tmp_path), "dudect", "--samples", 12, target="m4-sim")
    assert (result.status, "too few samples" in result.run.check("dudect").detail) == (4, True)


def test_a_coarse_test_passes_nothing(tmp_path):
    check = verdict(toy.signature(tmp_path, sign=SPIN.format("40 * m[0]")), samples=200)
    assert (check.status, "could have seen only" in check.detail) == ("inconclusive", True)


def test_a_counter_that_stands_still_passes_nothing(tmp_path, monkeypatch):
    real = SimSession.run

    def frozen(self, calls):
        return [replace(reply, cycles=7000) for reply in real(self, calls)]

    monkeypatch.setattr(SimSession, "run", frozen)
    check = verdict(toy.signature(tmp_path))
    assert (check.status, "the known leak was not seen" in check.detail) == ("inconclusive", True)


def test_an_alarm_in_the_clean_control_accuses_nobody(tmp_path, monkeypatch):
    monkeypatch.setattr("pqrig.core.leakage.stratified_z", lambda timings: 9.0)
    monkeypatch.setattr("pqrig.core.leakage.smallest_effect", lambda timings: 1)
    check = verdict(toy.signature(tmp_path), samples=50)
    assert (check.status, "the clean control raised" in check.detail) == ("inconclusive", True)


def test_a_gross_leak_on_x86(tmp_path):
    folder = toy.signature(tmp_path, sign=SPIN.format("20000 * (sk[0] & 1)"))
    assert verdict(folder, samples=4000, target="x86").status == "fail"
