"""The crafted cases reach other people's code, and the mutation tester measures them."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest
from driver import check_of, pqrig
from pqrig.runner.sources import bundled

ROOT = Path(__file__).parents[2]
FAMILIES = sorted({each.scheme.family for each in bundled.implementations()})


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("tools.mutants.__main__")


@pytest.mark.unit
def test_every_set_has_cases():
    assert all(bundled.case_list(each.scheme) for each in bundled.implementations())


@pytest.mark.unit
def test_each_kind_of_mutant(tool):
    source = b"""int f(int x) {
        assert(x < 9);
        for (int i = 0; i < 4; i++) x |= g(LIMIT);
        if (x < 2 || memcmp(p, q, 8)) return 1;
    }"""
    assert [
        each.name.removeprefix("f: ") for each in tool.mutants("f.c", source, ["f"], ["LIMIT"])
    ] == [
        "i -> i + 1 in the loop while i < 4",
        "0 -> 0 + 1 in the loop while i < 4",
        "x |= g(LIMIT) -> x = g(LIMIT)",
        "LIMIT -> (LIMIT + 1)",
        "LIMIT -> (LIMIT - 1)",
        "(x < 2 || memcmp(p, q, 8)) -> (0)",
        "x < 2 -> 0",
        "memcmp(p, q, 8) -> 0",
        "x < 2 -> x <= 2",
        "x < 2 -> (x) + 1 < 2",
        "8 -> 8 - 1",
    ]


@pytest.mark.unit
@pytest.mark.parametrize("family", FAMILIES)
def test_what_is_explained_is_still_a_mutant(tool, family):
    scope = tool.read_scope(family)
    names = [each.name for each in tool.mutants_of(scope)]
    assert len(names) == len(set(names))
    assert {*scope.equivalent, *scope.survivors, *scope.memory_faults} <= set(names)


@pytest.mark.ci
def test_the_tool_tells_a_kill_from_a_survivor():
    names = "^(commitment_matches|sample_in_ball: .next == sizeof block)"
    command = [sys.executable, "-m", "tools.mutants", "ml-dsa", "--match", names]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "1 of 2 killed; 0 survivors unexplained" in done.stdout


@pytest.mark.ci
def test_a_verifier_without_the_bound_on_z_fails_at_any_budget(tmp_path):
    assert pqrig("new", tmp_path / "mine", "--from", "ml-dsa-44/ref").status == 0
    source = tmp_path / "mine/reconstruct.c"
    source.write_text(source.read_text().replace("j], GAMMA1 - BETA)", "j], GAMMA1 + 1)"))
    check = check_of(tmp_path / "mine", "kat", "--budget", 1e-9, "--cases", 1, target="m4-sim")
    assert check.detail.startswith("verify accepted an invalid case [crafted: z[0][0] = ")


@pytest.mark.ci
def test_deterministic_ml_dsa_conforms(tmp_path):
    assert pqrig("new", tmp_path / "mine", "--from", "ml-dsa-44/ref").status == 0
    source = tmp_path / "mine/api.c"
    source.write_text(source.read_text().replace("randombytes(rnd, ", "!memset(rnd, 0, "))
    check = check_of(tmp_path / "mine", "kat")
    assert (check.status, check.detail[:32]) == ("pass", "100 of 100 cases (deterministic)")
