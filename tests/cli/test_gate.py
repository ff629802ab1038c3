"""Comparing a revision with its base, and the commands that CI calls."""

import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import toy
import yaml
from driver import PROGRAM, QUICK, kinds, pqrig
from families import family
from service.support import Processes

pytestmark = pytest.mark.ci

CI = Path(__file__).parents[2] / "ci"
SLOWER = '__asm__ volatile(".rept 3000; nop; .endr");'
LEAK = {"top": "volatile uint8_t table[16];", "sign": "(void)table[sk[0] & 15];"}
WAIVER = '[[accepted]]\nfunction = "crypto_sign_signature"\nkind = "address"\nreason = "r"\n'


def gate(base, new, *more, jobs="size", target="m4-sim"):
    options = ("--target", target, "--jobs", jobs, "--samples", 4, *QUICK)
    return pqrig("gate", base, new, *options, *more, "--json")


def waived(folder):
    with (folder / "pqrig.toml").open("a") as file:
        file.write(WAIVER)
    return folder


def test_a_slowdown_and_growth_each_fail_past_their_threshold(tmp_path):
    base, new = toy.signature(tmp_path / "base"), toy.signature(tmp_path / "new", verify=SLOWER)
    assert gate(base, base).status == gate(new, base).status == 0
    result = gate(base, new)
    messages = [finding.message for finding in result.run.check("regression").findings]
    assert result.status == 1
    assert [message.partition(" ")[0] for message in messages] == ["verify", "code"]
    assert result.run.figure("verify", "cycles_over_base", "low") > 1.05
    assert kinds(gate(base, new, "--fail-above", 50).run.check("regression")) == {"growth"}
    assert gate(base, new, "--fail-above", 50, "--max-growth", 5000).status == 0


@pytest.mark.parametrize("command", [("gate", "base"), ("submit", "--wait")])
@pytest.mark.parametrize("option", ["--junit", "--summary"])
def test_a_report_that_cannot_be_written_is_refused_before_any_work(tmp_path, command, option):
    result = pqrig(*command, "new", option, tmp_path / "missing" / "report")
    assert result.status == 2
    assert "there is no folder" in result.err


def test_moving_a_buffer_off_the_stack_hides_no_growth(tmp_path):
    new = toy.signature(tmp_path / "new", top="volatile char big[4000];", keygen="big[1] = 1;")
    result = gate(toy.signature(tmp_path / "base"), new, "--fail-above", 1000, target="x86")
    assert "keygen memory grew" in result.run.check("regression").findings[0].message


def test_dropping_an_operation_is_no_way_past_the_gate(tmp_path):
    base = family(tmp_path / "base") / "fast"
    new = family(tmp_path / "new", folder_keys='operations = ["keygen", "verify"]') / "fast"
    result = gate(base, new, "--fail-above", 1000, target="x86")
    assert kinds(result.run.check("regression")) == {"lost operation"}


def test_a_change_cannot_waive_its_own_leak(tmp_path):
    def status(base, new, *more):
        loose = ("--max-growth", 1000, "--fail-above", 1000)
        return gate(base, new, *loose, *more, jobs="taint").status

    clean, leaky = toy.signature(tmp_path / "clean"), waived(toy.signature(tmp_path / "a", **LEAK))
    assert (status(clean, leaky), status(clean, leaky, "--new-waivers")) == (1, 0)
    assert status(leaky, leaky) == 0
    disclaimed = toy.signature(tmp_path / "b", settings={"constant_time": False}, **LEAK)
    assert status(clean, disclaimed) == 1
    declassified = toy.signature(
        tmp_path / "c",
        top=f'#include "crypto_declassify.h"\n{LEAK["top"]}',
        sign=f"crypto_declassify(sk, 1); {LEAK['sign']}",
    )
    assert (status(clean, declassified), status(declassified, declassified)) == (1, 0)


def test_a_base_that_does_not_build_gives_no_verdict(tmp_path):
    result = gate(toy.signature(tmp_path / "base", top="#error"), toy.signature(tmp_path / "new"))
    assert (result.status, result.run.check("regression").status) == (4, "inconclusive")


def test_reports_keep_users_text_as_text(tmp_path):
    hostile = "<b>|[x](y) @all `"
    new = toy.signature(
        tmp_path / "new", top=f'#error "]]> \x01 {hostile}"', settings={"name": hostile}
    )
    junit, summary = tmp_path / "junit.xml", tmp_path / "summary.md"
    assert gate(new, new, "--junit", junit, "--summary", summary).status == 1
    (suite,) = ElementTree.parse(junit).getroot()
    assert (hostile in suite.get("name"), suite.get("failures")) == (True, "1")
    assert hostile in suite.find("testcase/failure").text
    outside_code = [row for row in summary.read_text().splitlines() if not row.startswith("    ")]
    assert not re.search(r"(?<!\\)[<\[`]|@all", "\n".join(outside_code))


@pytest.fixture
def repository(tmp_path):
    """With a base commit, and a slower one that is checked out."""
    folder = tmp_path / "my repository"

    def commit(**places):
        toy.signature(folder / "impl", **places)
        for words in (["init"], ["add", "."], ["commit", "-m", "change"]):
            identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
            subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)

    commit()
    commit(verify=SLOWER)
    return folder


def shell(script, folder, **variables):
    path = os.pathsep.join([str(Path(PROGRAM).parent), str(folder.parent), os.environ["PATH"]])
    environment = os.environ | variables | {"PATH": path}
    return subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, text=True, capture_output=True
    )


OPTIONS = "--target m4-sim --jobs size --samples 4 --budget 0.05"


def test_the_github_action(repository, tmp_path):
    step = yaml.safe_load((CI / "action.yml").read_text())["runs"]["steps"][-1]
    variables = dict.fromkeys(step["env"], "") | {"BASE": "HEAD~", "SUBJECT": "impl"}
    variables |= {"OPTIONS": OPTIONS, "JUNIT": "out.xml", "GITHUB_ACTION_PATH": str(CI)}
    done = shell(step["run"], repository, **variables, GITHUB_STEP_SUMMARY=str(tmp_path / "s.md"))
    assert (done.returncode, "verify is" in done.stdout) == (1, True), done.stderr
    assert re.search(r"\| verify mean, cycles \|.*\| \+\d+\.\d%", (tmp_path / "s.md").read_text())
    assert ElementTree.parse(repository / "out.xml").find("*/*[@name='regression']/failure").text


def test_the_gitlab_example_against_a_server(repository, tmp_path):
    job = yaml.safe_load((CI / "gitlab-ci.yml").read_text())["pqrig"]
    (tmp_path / "pqrig-ci").symlink_to(CI / "gate.sh")  # as in the image
    with Processes(tmp_path) as processes:
        server = processes.serve()
        server.stdout.readline()
        variables = dict(word.split("=") for word in server.stdout.readline().split()[1:])
        variables |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~", "PQRIG_BRANCH": "topic"}
        done = shell(
            "\n".join(job["script"]), repository, **variables, SUBJECT="impl", OPTIONS=OPTIONS
        )
        (run,) = processes.http.get("/api/v1/runs?branch=topic").json()["runs"]
    assert (done.returncode, "verify is" in done.stdout) == (1, True), done.stderr
    assert len(run["provenance"]["revision"]["commit"]) == 40
    assert (repository / job["artifacts"]["reports"]["junit"]).exists()
