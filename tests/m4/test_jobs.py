"""The jobs, unchanged, on the simulator."""

import tomllib

import pytest
import tomli_w
import toy
from driver import QUICK, check_of, kinds, pqrig, run_json
from m4.support import F407, SIM, assembly

pytestmark = pytest.mark.ci

ALL = "test,kat,speed,stack,size,hashing"


def verdicts(run):
    return {check.job: check.status for check in run.checks}


@pytest.mark.parametrize("length", ["size_t", "unsigned long long"])
def test_both_types_of_length(tmp_path, length):
    """On 32 bits they differ in the registers that they take, in randombytes's arguments too."""
    declaration = f"int randombytes(uint8_t *, {length});"
    folder = toy.signature(
        tmp_path / "toy",
        replace={'#include "randombytes.h"': declaration, "LENGTH size_t": f"LENGTH {length}"},
        settings={"operations": [*toy.ATTACHED, "sign_detached", "verify_detached"]},
    )
    (vectors := tmp_path / "toy.rsp").write_text(toy.rsp(3))
    run = run_json(folder, ALL, "--kat", vectors, target=SIM).run
    assert set(verdicts(run).values()) == {"pass"}, run.checks
    assert 80 < run.figure("sign", "hashing", "mean") < 100
    assert {f.kind for check in run.checks for f in check.findings} == {"stack bound"}


def test_a_kem(tmp_path):
    run = run_json(toy.kem(tmp_path / "sound"), "test,speed,stack", target=SIM).run
    assert set(verdicts(run).values()) == {"pass"}
    assert run.figure("decaps", "cycles", "median") > run.figure("encaps", "cycles", "median")
    blind = toy.kem(tmp_path / "blind", settings={"claim": "IND-CCA2"}, secret="input[32] = 0;")
    assert "malleable" in kinds(check_of(blind, "test", target=SIM))


@pytest.mark.parametrize(("target", "status"), [(F407, "pass"), (SIM, "inconclusive")])
def test_code_can_tell_the_chip(tmp_path, target, status):
    folder = toy.signature(tmp_path, top="#ifndef STM32F4\n#error another chip\n#endif")
    check = run_json(folder, "size", target=target).run.check("build")
    assert (check.status, "another chip" in check.detail) == (status, target == SIM)


def test_code_that_prints(tmp_path):
    folder = toy.signature(tmp_path, top="#include <stdio.h>", sign='printf("%d\\n", sig[0]);')
    run = run_json(folder, "test", target=SIM).run
    assert [(check.status, check.findings) for check in run.checks] == [("pass", ())] * 2


def test_a_verifier_alone_gets_its_keys_from_the_host(tmp_path):
    assert pqrig("new", tmp_path / "v", "--from", "qtesla-p-I/m4").status == 0
    settings = tmp_path / "v" / "pqrig.toml"
    settings.write_text(
        tomli_w.dumps(tomllib.loads(settings.read_text()) | {"operations": ["verify"]})
    )
    run = run_json(tmp_path / "v", "kat,speed", "--cases", 1, "--samples", 2, target=F407).run
    assert set(verdicts(run).values()) == {"pass"}
    assert "by verify alone" in run.check("kat").detail
    assert {m.operation for m in run.metrics if m.metric == "cycles"} == {"verify"}


@pytest.mark.parametrize(
    ("subject", "target"),
    [
        ("qtesla-p-I/m4", SIM),
        ("qtesla-p-I/m4", F407),
        pytest.param("qtesla-p-III/m4", SIM, marks=pytest.mark.slow),
    ],
)
def test_qtesla_known_answers(subject, target):
    check = check_of(subject, "kat", "--cases", 1, target=target)
    assert (check.status, "(official)" in check.detail) == ("pass", True)


def test_only_the_default_board_runs_unasked(tmp_path):
    portable = toy.signature(tmp_path / "portable")
    runs = pqrig("run", portable, "--jobs", "size", *QUICK, "--json").runs
    assert [run.target for run in runs] == ["x86", SIM]
    arm = toy.signature(tmp_path / "arm", files=assembly(helper="bx lr"))
    assert pqrig("run", arm, "--jobs", "size", *QUICK, "--json").run.target == SIM


def test_compare_finds_the_exact_difference(tmp_path):
    a = toy.signature(tmp_path / "a")
    b = toy.signature(tmp_path / "b", verify='__asm__(".rept 1000; nop; .endr");')
    result = pqrig("compare", a, b, "--target", SIM, "--samples", 3, "--json")
    slower = {r["operation"]: r["low"] > 1.02 for r in result.document["ratios"]}
    assert slower == {"keygen": False, "sign": False, "verify": True}
