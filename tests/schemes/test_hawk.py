"""HAWK's standing, steps and attempts; and its solver and verifier on files from outside."""

import hashlib
import json

import numpy as np
import pytest
from driver import check_of, pqrig, run_json, vectors_folder
from schemes.driver import Buffer, builds, load
from schemes.hawk_model import SETS, gauss_tables, product
from schemes.support import placements

BOARD = "m4-sim:stm32f407"
STEPS = [
    *("expand_fg", "hash_message", "draw_salt", "hash_to_class", "map_class", "sample_x"),
    *("compute_w", "normalise_w", "break_symmetry", "compress_w", "encode_signature"),
]


def outside(name):
    return json.loads(vectors_folder("schemes/hawk", name).read_text())


def test_it_is_listed_as_broken_and_withdrawn_under_pqm4s_names():
    schemes = pqrig("list", "hawk256", "hawk512", "hawk1024", "--json").document["schemes"]
    listed = [(scheme["name"], scheme["standing"], scheme["level"]) for scheme in schemes]
    assert listed == [(name, "broken and withdrawn", None) for name in SETS]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ref", "m4"])
def test_a_profile_names_the_eleven_steps_of_signing(name):
    options = ("--op", "sign", "--target", BOARD, "--samples", 1, "--json")
    (profile,) = pqrig("profile", f"hawk-256/{name}", *options).document["profiles"]
    shares = {each["name"]: each["inclusive_percent"] for each in profile["functions"]}
    assert 99 < sum(shares[step] for step in STEPS) <= 100


@pytest.mark.slow
def test_restarts_are_told_from_single_attempts():
    run = run_json("hawk-256/m4", "speed", "--samples", 12, target=BOARD).run
    assert run.figure("sign", "attempts", "mean") > 1
    single = [run.figure("sign", "single_attempt_cycles", each) for each in ("min", "max")]
    assert single[1] < 1.01 * single[0] < run.figure("sign", "cycles", "max") / 1.5


def test_the_tests_gaussian_tables_are_the_designers():
    for n, theirs in outside("constants.json")["sets"].items():
        for ours, name in zip(
            gauss_tables(SETS[f"hawk-{n}"]), ("cdt_even", "cdt_odd"), strict=True
        ):
            assert ours == [int(t, 16) for t in theirs[name]] + [0] * (13 - len(theirs[name]))


@pytest.mark.parametrize("build", builds("hawk", SETS, x86="slow", m4="slow"))
def test_solver_succeeds_and_gives_up_as_the_designers_does(build):
    n = SETS[build[1]].n
    cases = outside("kat/solver_cases.json")[f"Hawk-{n}"]
    code = load(f"{build[1]}/{build[0]}")
    for case in cases:
        fg, solution = Buffer(bytes(2 * n)), Buffer(bytes(2 * n))
        code.call("expand_fg", fg, Buffer(bytes.fromhex(case["seed"])))
        q00 = sum(product(a, [a[0], *-a[:0:-1]]) for a in fg.numbers(np.int8).reshape(2, n))
        solved = code.holds("solve_ntru", solution, fg, Buffer(q00.astype(np.int16)))
        digest = hashlib.sha256(solution.data).hexdigest() if solved else None
        assert digest == case.get("FG_sha256"), case


@pytest.mark.parametrize(("implementation", "target"), placements("hawk"))
def test_verifier_gives_the_designers_verdicts(tmp_path, implementation, target):
    parameters = implementation.scheme.parameters
    group = outside("kat/verify_cases.json")[parameters.kat_heading]
    size = 2 * parameters.sizes["sm"]
    (tmp_path / "verify.rsp").write_text(
        "".join(
            f"pk = {case.get('pk', group['pk'])}\nmsg = {case['sm'][:-size]}\n"
            f"sm = {case['sm']}\nvalid = {case['accept']}\n"
            for case in group["cases"]
        )
    )
    count = len(group["cases"])
    options = ("--kat", tmp_path / "verify.rsp", "--cases", count)
    check = check_of(implementation.label, "kat", *options, target=target)
    assert (check.status, check.detail.split(" in ")[0]) == ("pass", f"{count} of {count} cases")
