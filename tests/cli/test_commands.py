import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import toy
from driver import PROGRAM, QUICK, pqrig, run_json, spawned
from pages import full_run
from pqrig.cli import run_output, terminal
from pqrig.runner.host import machine

X86 = ("--target", "x86")


def test_help_imports_nothing_heavy():
    heavy = "{'numpy', 'sqlalchemy', 'pydantic'}"
    script = f"import sys, pqrig.cli.main; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
    assert "compare" in spawned("--help").out


def test_list():
    assert "14,880" in pqrig("list").out
    (scheme,) = pqrig("list", "QTESLA-P-III", "--json").document["schemes"]
    assert scheme["sizes"] == {"public_key": 38432, "secret_key": 12392, "signature": 5664}
    assert {"ref", "avx2"} <= set(scheme["implementations"])


def test_the_summary_counts_inconclusive_runs_apart():
    verdicts = ("pass", "pass", "inconclusive", "fail", "error", "skipped")
    runs = [full_run(statuses={"test": "pass", "taint": verdict}) for verdict in verdicts]
    runs.append(runs[0].model_copy(update={"checks": ()}))
    with terminal.out.capture() as output:
        run_output.print_figures(runs)
    assert output.get().endswith("7 runs: 3 passed, 2 failed, 1 inconclusive, 1 skipped\n")


def test_json_is_one_document_of_the_public_shape(tmp_path):
    result = spawned("run", toy.signature(tmp_path), *X86, *QUICK, "--json")
    assert (result.status, result.document["format"]) == (0, 1)
    (run,) = result.document["runs"]
    assert {"id", "scheme", "implementation", "target", "provenance"} <= run.keys()
    assert {"job", "status", "detail", "findings"} <= run["checks"][0].keys()
    assert run["metrics"][0].keys() == {
        "operation",
        "metric",
        "statistic",
        "value",
        "unit",
        "basis",
    }
    provenance = run["provenance"]
    assert len(provenance["revision"]["source_hash"]) == 64
    assert "-O3" in provenance["build"]["flags"]
    assert (provenance["seed"], provenance["environment"]["basis"]) == (1, "measured")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run qtesla-pII", "did you mean qtesla-p-I"),
        ("run qtesla-p-I/avx3", "did you mean qtesla-p-I/avx2?"),
        ("run ./no/such/folder", "no folder or archive"),
        ("run qtesla --jobs tset", "unknown job tset"),
        ("run qtesla --target z80", "unknown target z80"),
        ("run qtesla --cc no-such-cc", "no compiler named no-such-cc"),
        ("run qtesla --cc true", "does not answer as gcc or clang would"),
        ("run qtesla --opt O9", "unknown optimisation"),
        ("run qtesla --samples 0", "--samples: Input should be greater than or equal to 1"),
        ("run qtesla --seed -1", "--seed: Input should be greater"),
        ("run qtesla --timeout nan", "--timeout: Input should be a finite number"),
        ("run qtesla --kat missing.rsp", "cannot read missing.rsp"),
        ("run qtesla --kat /dev/null --jobs speed", "unless --jobs includes kat"),
        ("run qtesla --scheme falcon", "unknown parameter set falcon"),
        ("compare qtesla qtesla-p-I/ref", "choose one of"),
        ("compare qtesla-p-I/ref qtesla-p-I/ref --samples 1", "2 or more"),
        ("show 123", "no run 123"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(arguments, words):
    result = pqrig(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert words in result.err.splitlines()[-1]


def test_a_file_for_another_set_is_bad_input_before_anything_runs(tmp_path):
    (tmp_path / "toy.rsp").write_text(toy.rsp(1))
    result = pqrig("run", "qtesla-p-I", "--kat", tmp_path / "toy.rsp")
    assert result.status == 2
    assert result.err.endswith("case 0: pk has 32 bytes, but qtesla-p-I has 14,880\n")


def test_a_processor_without_avx2_skips(monkeypatch):
    monkeypatch.setattr(machine, "features", lambda: frozenset({"sse2"}))
    result = pqrig("run", "qtesla-p-I/avx2", "--json")
    assert result.status == 4
    assert {check.status for check in result.run.checks} == {"skipped"}
    assert "lacks avx2" in result.run.checks[0].detail
    assert pqrig("compare", "qtesla-p-I/ref", "qtesla-p-I/avx2").status == 4


def test_a_host_that_is_not_x86_skips(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    result = pqrig("run", "qtesla-p-I/ref", *X86)
    assert (result.status, "skipped  this host is Linux on aarch64" in result.out) == (4, True)


def test_users_text_is_shown_as_text(tmp_path):
    top = "#error [bold]\x1b[2J\x1b]0;owned\x07[/red] :smile:"
    folder = toy.signature(tmp_path / "[red]x\x1b[1m", top=top)
    result = spawned("run", folder, *X86, env=os.environ | {"TERM": "dumb"})
    assert result.status == 2
    assert "\x1b" not in result.out + result.err
    assert "[red]x" in result.out
    assert "[/red] :smile:" in result.out


@pytest.mark.ci
def test_a_matrix_marks_the_best_build(tmp_path):
    slow_unless_clang = """
#if !defined(__clang__) || defined(__OPTIMIZE_SIZE__)
    for (volatile int i = 0; i < 3000000; i++) {}
#endif"""
    folder = toy.signature(tmp_path / "m", sign=slow_unless_clang)
    matrix = ("--cc", "gcc", "--cc", "clang", "--opt", "Os", "--opt", "-O2")
    lines = pqrig(
        "run", folder, *X86, "--jobs", "speed", "--samples", "5", *matrix
    ).out.splitlines()
    (at,) = (number for number, line in enumerate(lines) if "(local)*" in line)
    assert lines[at].rstrip().endswith("m (local)*")
    assert " ".join(lines[at + 1].split()) == "figure gcc -Os gcc -O2 clang -Os clang -O2"


def test_show(tmp_path):
    assert "No runs yet" in pqrig("show").out
    run = run_json(
        toy.signature(tmp_path, top="#warning mind this"), "speed", "--samples", "11"
    ).run
    assert run.id[:8] in pqrig("show").out
    shown = pqrig("show", run.id[:8]).out
    for words in ("stabilized quartile", run.provenance.revision.source_hash, "pqrig run"):
        assert words in shown
    assert "mind this" in pqrig("show", run.id, "--log").out


def test_runs_of_different_harness_versions_are_flagged(tmp_path, monkeypatch):
    first = run_json(toy.signature(tmp_path), "stack").run
    monkeypatch.setattr("pqrig.runner.host.target.HARNESS_VERSION", "next")
    second = run_json(tmp_path, "stack").run
    assert "do not compare: they differ in harness" in pqrig("show", first.id, second.id).out
    assert "do not compare" not in pqrig("show", first.id, first.id).out


def test_compare_finds_a_planted_slowdown(tmp_path):
    base = toy.signature(tmp_path / "base")
    slow = toy.signature(tmp_path / "slow", sign="for (volatile int i = 0; i < 1000000; i++) {}")
    options = (*X86, "--samples", "20", "--fail-above", "300")
    result = pqrig("compare", base, slow, *options, "--json")
    ratios = {ratio["operation"]: ratio for ratio in result.document["ratios"]}
    assert (result.status, list(ratios)) == (1, ["keygen", "sign", "verify"])
    assert ratios["sign"]["low"] <= ratios["sign"]["ratio"] <= ratios["sign"]["high"]
    assert (ratios["sign"]["verdict"], ratios["sign"]["samples"]) == ("slower", 20)
    assert len(pqrig("show", "--json").runs) == 2
    backwards = pqrig("compare", slow, base, *options)
    assert (backwards.status, "faster" in backwards.out) == (0, True)


@pytest.mark.parametrize(
    "plant", [{"sign": "oops"}, {"verify": "return -1;"}, {"sign": "abort();"}]
)
def test_compare_gives_no_ratio_for_broken_code(tmp_path, plant):
    folders = toy.signature(tmp_path / "a"), toy.signature(tmp_path / "b", **plant)
    result = pqrig("compare", *folders, *X86, "--samples", "4", "--json")
    assert (result.status, result.document["ratios"]) == (1, [])
    assert [run.passed for run in result.runs] == [True, False]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.ci
def test_stopping_keeps_finished_runs_and_leaves_no_process(tmp_path, stop):
    toy.signature(tmp_path / "a")
    toy.signature(tmp_path / "b", top="#include <unistd.h>", keygen="sleep(10);")
    # A shell's background job, which these tests may be, inherits an ignored SIGINT.
    command = ["env", "--default-signal", PROGRAM, "run", tmp_path, *X86, "--jobs", "size", *QUICK]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert "[1/2]" in process.stderr.readline()
    assert "[2/2]" in process.stderr.readline()
    while not (children := process.children(recursive=True)):
        time.sleep(0.01)
    process.send_signal(stop)
    assert (process.wait(30), "Traceback" in process.stderr.read()) == (128 + stop, False)
    _, alive = psutil.wait_procs(children, timeout=3)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert [run.implementation for run in pqrig("show", "--json").runs] == ["a"]


def test_a_name_that_the_locale_cannot_spell(tmp_path):
    folder = toy.signature(tmp_path, settings={"name": "Zoë"})
    result = spawned("list", folder, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (result.status, "Zo\\xeb" in result.out) == (0, True)


def test_a_folder_with_a_bundled_name_is_not_taken_for_the_bundled_code(tmp_path, monkeypatch):
    monkeypatch.chdir(toy.signature(tmp_path / "qTesla").parent)
    result = pqrig("run", "qTesla")
    assert (result.status, "write ./qTesla" in result.err) == (2, True)
