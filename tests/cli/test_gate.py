"""Comparing a revision with its base, and the commands that CI calls."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import toy
import yaml
from driver import PROGRAM, QUICK, pqrig
from families import family
from service.support import Processes, until

pytestmark = pytest.mark.ci

CI = Path(__file__).parents[2] / "ci"
SLOWER = '__asm__ volatile(".rept 3000; nop; .endr");'
LOOSE = ("--max-growth", 1000, "--fail-above", 1000)
LEAK = {"top": "volatile uint8_t table[16];", "sign": "(void)table[sk[0] & 15];"}
WAIVER = '[[accepted]]\nfunction = "{}"\nkind = "address"\nreason = "r"\n'


def gate(base, new, *more, jobs="size", target="m4-sim"):
    options = ("--target", target, "--jobs", jobs, "--samples", 4, *QUICK)
    return pqrig("gate", base, new, *options, *more, "--json")


def waived(folder, function="crypto_sign_signature"):
    with (folder / "pqrig.toml").open("a") as file:
        file.write(WAIVER.format(function))
    return folder


def objections(result):
    findings = result.run.check("regression").findings
    return [finding for finding in findings if finding.severity != "note"]


def names(result):
    """As --accept takes them."""
    return {finding.message.rpartition("--accept ")[2] for finding in objections(result)}


def test_a_slowdown_and_growth_each_fail_past_their_threshold(tmp_path):
    base, new = toy.signature(tmp_path / "base"), toy.signature(tmp_path / "new", verify=SLOWER)
    assert gate(base, base).status == gate(new, base).status == 0
    result = gate(base, new)
    assert (result.status, names(result)) == (1, {"verify.cycles", "verify.flash", "code"})
    assert result.run.figure("verify", "cycles_over_base", "low") > 1.05
    blamed = {f.kind: f.location for f in reversed(result.run.check("regression").findings)}
    assert (
        blamed["slower function"].function
        == blamed["larger function"].function
        == "crypto_sign_open"
    )
    assert names(gate(base, new, "--fail-above", 50)) == {"verify.flash", "code"}
    assert gate(base, new, "--fail-above", 50, "--max-growth", 5000).status == 0
    assert names(gate(base, new, "--accept", "sign.cycles,flash")) == {"verify.cycles"}


def test_the_lines_that_a_failure_names_allow_it_only_from_the_base(tmp_path):
    base, new = toy.signature(tmp_path / "base"), toy.signature(tmp_path / "new", verify=SLOWER)
    lines = re.findall(
        r'budgets\.\S+ = "\S+"', "".join(f.message for f in objections(gate(base, new)))
    )
    settings = (base / "pqrig.toml").read_text() + "\n".join(lines)
    assert gate(base, toy.write(new, {"pqrig.toml": settings})).status == 1
    assert gate(toy.write(base, {"pqrig.toml": settings}), new).status == 0


@pytest.mark.parametrize(("ceiling", "refused"), [("8 KiB", set()), ("4 KiB", {"verify.ram"})])
def test_a_ceiling_for_one_operation(tmp_path, ceiling, refused):
    budgets = {"m4.verify.ram": ceiling, "x86.ram": 1, "code": "+64", "cycles": "+50%"}
    base = toy.signature(
        tmp_path / "base", settings={f"budgets.{k}": v for k, v in budgets.items()}
    )
    new = toy.signature(tmp_path / "new", verify="volatile char big[5000]; big[0] = 1;")
    assert names(gate(base, new)) == refused


def test_allowing_growth_does_not_let_a_key_grow(tmp_path):
    wider = {"define CRYPTO_SECRETKEYBYTES ": "define CRYPTO_SECRETKEYBYTES 1 + "}
    base, new = toy.signature(tmp_path / "base"), toy.signature(tmp_path / "new", wider)
    assert names(gate(base, new, "--max-growth", 50, "--accept", "outputs")) == {"secret_key"}


def rejecting(folder, test, **places):
    loop = (
        "uint8_t r[8]; do { randombytes(r, 8); for (int i = 0; i < 20; i++) shake256(r, 8, r, 8); }"
    )
    return toy.signature(folder, sign=f"{loop} while ({test}); {places.pop('sign', '')}", **places)


def test_a_constant_in_a_signer_that_rejects_is_decided(tmp_path):
    """The mean is about 750,000 cycles."""
    base = rejecting(tmp_path / "base", "r[0] & 3")
    new = rejecting(
        tmp_path / "new", "r[0] & 3", sign='__asm__ volatile(".rept 2250; nop; .endr");'
    )
    options = ("--target", "m4-sim", "--jobs", "size", "--accept", "flash", "--json")
    result = pqrig("gate", base, new, *options, "--fail-above", 0.2)
    assert (result.status, names(result)) == (1, {"sign.cycles"})
    assert "exactly" in objections(result)[0].message
    assert pqrig("gate", base, new, *options, "--fail-above", 0.45).status == 0


def test_an_interval_that_holds_the_limit_is_no_pass(tmp_path):
    base, new = rejecting(tmp_path / "base", "r[0] & 3"), rejecting(tmp_path / "new", "r[1] & 7")
    result = gate(base, new, "--accept", "flash,ram,outputs")
    assert (result.status, [f.severity for f in objections(result)]) == (4, ["review"])


@pytest.mark.parametrize("condition", ["1", "mlen == 0", "mlen > 3000"])
def test_other_outputs_must_be_declared(tmp_path, condition):
    base = toy.signature(tmp_path / "base")
    new = toy.signature(tmp_path / "new", sign=f"sig[0] ^= {condition};")
    assert names(gate(base, new, *LOOSE)) == {"outputs"}
    assert gate(base, new, *LOOSE, "--accept", "outputs").status == 0


@pytest.mark.parametrize(
    ("planted", "name", "case"),
    [
        ("for (volatile size_t i = 100; i < mlen; i++) {}", "verify.cycles", "3,300-byte"),
        (
            "volatile char copy[mlen + 1]; copy[0] = 1;",
            "verify.ram",
            "3,300-byte",
        ),
        (f"if (sig + siglen != m) {{ {SLOWER} }}", "verify.cycles", "as verify_detached"),
    ],
)
def test_long_messages_and_detached_forms_are_compared(tmp_path, planted, name, case):
    settings = {"operations": [*toy.ATTACHED, "sign_detached", "verify_detached"]}
    settings |= {"budgets.ram": "+2000", "budgets.flash": "+9000"}
    base = toy.signature(tmp_path / "base", settings=settings)
    result = gate(
        base,
        toy.signature(tmp_path / "new", settings=settings, verify=planted),
        "--accept",
        "stack_bound",
    )
    assert (names(result), case in objections(result)[0].message) == ({name}, True)


def test_our_hash_library_cannot_come_to_stand_in(tmp_path):
    own = {"hash.c": "void sha3_256(char *out, const void *in, long n) { *out = 1; }"}
    call = "sha3_256((uint8_t[32]){0}, pk, 1);"
    base = toy.signature(tmp_path / "base", files=own, keygen=call)
    result = gate(base, toy.signature(tmp_path / "new", keygen=call), *LOOSE)
    assert (names(result), "its own sha3_256" in objections(result)[0].message) == (
        {"checks"},
        True,
    )


@pytest.mark.parametrize("called", ["look", "look_twice"])
def test_an_old_waiver_does_not_cover_a_new_caller(tmp_path, called):
    top = "volatile uint8_t table[16]; static void look(uint8_t x) { (void)table[x & 15];\n}"
    top += "\nstatic void look_twice(uint8_t x) { look(x); look(x);\n}"
    base = toy.signature(tmp_path / "base", top=top, sign="look_twice(sig[0]);")
    new = toy.signature(tmp_path / "new", top=top, sign=f"look_twice(sig[0]); {called}(sk[0]);")
    assert names(gate(waived(base, "look"), waived(new, "look"), *LOOSE)) == {"waivers"}


def test_only_may_select_what_is_new_but_follows_a_rename(tmp_path):
    base = collection(tmp_path / "base", one={}, two={})
    new = collection(tmp_path / "new", one={}, two={}, fast={"verify": SLOWER})
    assert gate(base, new, "--only", "fast").run.check("regression").status == "skipped"
    shutil.rmtree(new / "two")
    assert "verify.cycles" in names(gate(base, new, "--only", "fast"))


def test_known_answers_are_the_bases(tmp_path):
    base = toy.signature(tmp_path / "base", files={"toy.rsp": toy.rsp(1)})
    wrong = gate(base, toy.signature(tmp_path / "wrong", keygen="pk[0] ^= 1;"), jobs="kat")
    assert wrong.run.check("kat").status == "fail"
    assert wrong.run.check("kat").repeat.startswith("pqrig gate ")
    assert names(gate(base, toy.signature(tmp_path / "without"), jobs="kat")) == {"outputs"}


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"architecture": "x86"}, "checks"),
        ({"constant_time": ["keygen"]}, "waivers"),
        ({"constant_time_builds": ["-O0"]}, "waivers"),
        ({"in_place": False}, "waivers"),
        ({"alignment": 8}, "waivers"),
        ({"defines": ["BENCH"]}, "settings"),
        ({"padding.signature": [[0, 1]]}, "waivers"),
    ],
)
def test_a_revision_cannot_establish_less(tmp_path, settings, name):
    claim = {"constant_time": True}
    base = toy.signature(tmp_path / "base", settings=claim)
    assert names(gate(base, toy.signature(tmp_path / "new", settings=claim | settings))) == {name}


def collection(folder, **implementations):
    for name, places in implementations.items():
        toy.signature(folder / name, **places)
    return folder


def test_renames_are_followed_and_what_vanished_fails(tmp_path):
    slow = {"verify": SLOWER}
    base = collection(tmp_path / "base", one={}, two=slow, three={"sign": SLOWER})
    result = gate(base, collection(tmp_path / "new", fast={}, deux=slow))
    verdicts = {run.implementation: run.check("regression").status for run in result.runs}
    assert (result.status, verdicts) == (1, {"deux": "pass", "fast": "pass", "three": "fail"})
    assert gate(base, tmp_path / "new", "--accept", "removal").status == 0


def test_common_code_counts(tmp_path):
    def checkout(name, planted):
        common = (path for path in (CI.parent / "schemes/common/ref").glob("*.[ch]"))
        files = {f"common/{path.name}": path.read_text() for path in common}
        opening = "void KeccakF1600_StatePermute(uint64_t *state) {"
        source = files["common/keccakf1600.c"].replace(opening, opening + planted)
        files["common/keccakf1600.c"] = f'#include "crypto_declassify.h"\n{source}'
        files["crypto_sign/toy/META.yml"] = "name: toy\ntype: signature\n"
        files |= {f"crypto_sign/toy/clean/{n}": t for n, t in toy.signature_files().items()}
        return toy.write(tmp_path / name, files)

    planted = "static volatile char big[4000]; big[9] = 1; crypto_declassify(state, 4);"
    result = gate(checkout("base", ""), checkout("new", planted), "--fail-above", 1000)
    assert names(result) >= {"keygen.ram", "keygen.flash", "waivers"}


@pytest.mark.parametrize("command", [("gate", "base"), ("submit", "--wait")])
@pytest.mark.parametrize("option", ["--junit", "--summary"])
def test_a_report_that_cannot_be_written_is_refused_before_any_work(tmp_path, command, option):
    result = pqrig(*command, "new", option, tmp_path / "missing" / "report")
    assert result.status == 2
    assert "there is no folder" in result.err


def test_moving_a_buffer_off_the_stack_hides_no_growth(tmp_path):
    new = toy.signature(tmp_path / "new", top="volatile char big[4000];", keygen="big[1] = 1;")
    result = gate(toy.signature(tmp_path / "base"), new, "--fail-above", 1000, target="x86")
    assert "keygen.ram" in names(result)


def test_dropping_an_operation_is_no_way_past_the_gate(tmp_path):
    base = family(tmp_path / "base") / "fast"
    new = family(tmp_path / "new", folder_keys='operations = ["keygen", "verify"]') / "fast"
    result = gate(base, new, "--fail-above", 1000, target="x86")
    assert names(result) == {"removal"}


def test_a_change_cannot_waive_its_own_leak(tmp_path):
    def status(base, new, *more):
        return gate(base, new, *LOOSE, *more, jobs="taint").status

    clean, leaky = toy.signature(tmp_path / "clean"), waived(toy.signature(tmp_path / "a", **LEAK))
    assert (status(clean, leaky), status(clean, leaky, "--new-waivers")) == (1, 0)
    assert "--accept waivers" in gate(clean, leaky, *LOOSE, jobs="taint").out
    assert status(leaky, leaky) == 0
    disclaimed = toy.signature(tmp_path / "b", settings={"constant_time": False}, **LEAK)
    assert status(clean, disclaimed) == 1
    declassified = toy.signature(
        tmp_path / "c",
        top=f'#include "crypto_declassify.h"\n{LEAK["top"]}',
        sign=f"crypto_declassify(sk, 1); {LEAK['sign']}",
    )
    assert (status(clean, declassified), status(declassified, declassified)) == (1, 0)


@pytest.mark.parametrize(
    "helper",
    [
        "#define reveal(p) crypto_declassify(p, 1)",
        "static void reveal(const void *p) { crypto_declassify(p, 1); }",
    ],
)
def test_a_new_use_of_a_wrapper_is_a_new_declassification(tmp_path, helper):
    top = f'#include "crypto_declassify.h"\n{helper}'
    base = toy.signature(tmp_path / "base", top=top, keygen="reveal(pk);")
    new = toy.signature(tmp_path / "new", top=top, keygen="reveal( pk );", sign="reveal(sk);")
    (finding,) = objections(gate(base, new, *LOOSE))
    assert "reveal(sk)" in finding.message


def test_a_leak_that_the_base_has_too_is_not_called_new(tmp_path):
    leaky = toy.signature(tmp_path, **LEAK)
    result = gate(leaky, leaky, jobs="taint")
    assert (result.status, objections(result)) == (4, [])


def test_a_base_that_does_not_build_gives_no_verdict(tmp_path):
    result = gate(toy.signature(tmp_path / "base", top="#error"), toy.signature(tmp_path / "new"))
    assert (result.status, result.run.check("regression").status) == (4, "inconclusive")


def test_reports_keep_users_text_as_text(tmp_path):
    hostile = "<b>|[x](y) @all `"
    new = toy.signature(
        tmp_path / "new", top=f'int x = y("]]> \x01 {hostile}") z;', settings={"name": hostile}
    )
    junit, summary = tmp_path / "junit.xml", tmp_path / "summary.md"
    assert gate(new, new, "--junit", junit, "--summary", summary).status == 1
    (suite,) = ElementTree.parse(junit).getroot()
    assert (hostile in suite.get("name"), suite.get("failures")) == (True, "1")
    assert hostile in suite.find("testcase/failure").text
    ours = ("    ", "<!-- pqrig", "<details", "<summary>", "</details>")
    outside_code = [row for row in summary.read_text().splitlines() if not row.startswith(ours)]
    assert not re.search(r"(?<!\\)[<\[`]|@all", "\n".join(outside_code))


GIT = 'git() { command git -c user.name=a -c user.email=a@example.org "$@"; }\n'


def commit(folder, script=":"):
    done = shell(f"{GIT}git init -qb main; {script}; git add -A; git commit -qm change", folder)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def repository(tmp_path):
    """With a base commit, and a slower one that is checked out."""
    folder = tmp_path / "my repository"
    for places in ({}, {"verify": SLOWER}):
        toy.signature(folder / "impl", **places)
        commit(folder)
    return folder


def shell(script, folder, **variables):
    path = os.pathsep.join([str(Path(PROGRAM).parent), str(folder.parent), os.environ["PATH"]])
    environment = os.environ | variables | {"PATH": path}
    return subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, text=True, capture_output=True
    )


OPTIONS = "--target m4-sim --jobs size --samples 4 --budget 0.05"


def action(folder, **given):
    definition = yaml.safe_load((CI / "action.yml").read_text())
    step, inputs = definition["runs"]["steps"][-1], definition["inputs"]
    variables = {name: inputs.get(name.lower(), {}).get("default", "") for name in step["env"]}
    variables |= {"SUBJECT": "impl", "OPTIONS": OPTIONS, "GITHUB_ACTION_PATH": str(CI)}
    variables |= {"GITHUB_EVENT_NAME": "push", "GITHUB_STEP_SUMMARY": str(folder.parent / "s.md")}
    return shell(step["run"], folder, **variables | given)


def test_the_github_action(repository, tmp_path):
    done = action(repository, EVENT_BASE="HEAD~")
    assert (done.returncode, "verify is" in done.stdout) == (1, True), done.stderr
    summary = (tmp_path / "s.md").read_text()
    assert re.search(r"\| verify mean, cycles \|.*\| \+\d+\.\d%", summary)
    assert "crypto_sign_open takes" in summary
    assert ElementTree.parse(repository / "pqrig.xml").find("*/*[@name='regression']/failure").text
    results = json.loads((repository / "pqrig.sarif").read_text())["runs"][0]["results"]
    places = {
        each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in results
    }
    assert places == {"impl/sign.c"}
    figures = {
        each["name"].rpartition(": ")[2]: each
        for each in json.loads((repository / "pqrig.json").read_text())
    }
    assert (figures["public key"]["value"], figures["verify flash"]["unit"]) == (32, "bytes")
    assert shell(re.search(r"to repeat: (.*)", summary)[1], repository).returncode == 1
    labels = "bug\npqrig: accept verify.cycles\npqrig: accept flash"
    assert action(repository, EVENT_BASE="HEAD~", LABELS=labels).returncode == 0


def test_a_pull_request_is_not_blamed_for_what_main_has_gained(repository, tmp_path):
    script = """git checkout -qb topic HEAD~; echo words >README; git add -A; git commit -qm words
        git checkout -qb merge main; git merge -q --no-ff topic -m merge
        git clone -q --depth=1 "file://$PWD" ../clone; git rev-parse main~ HEAD"""
    stale, merged = shell(GIT + script, repository).stdout.split()
    event = {"GITHUB_EVENT_NAME": "pull_request", "EVENT_BASE": stale}
    done = action(tmp_path / "clone", **event, GITHUB_SHA=merged)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "event",
    [{"EVENT_BASE": "0" * 40}, {"EVENT_BASE": "HEAD", "PQRIG_SERVER": "http://127.0.0.1:9"}],
)
def test_a_first_push_and_a_fork_get_checks_and_a_summary(repository, event):
    done = action(repository, **event)
    assert done.returncode == 0, done.stderr
    assert "## pqrig: 1 pass" in (repository / "pqrig.md").read_text()


def test_a_folder_that_was_renamed_keeps_its_base(repository):
    commit(repository, "mkdir code; git mv impl code/fast")
    done = action(repository, BASE="HEAD~2", SUBJECT="code/fast")
    assert (done.returncode, "verify is" in done.stdout) == (1, True), done.stderr


def test_a_description_in_the_repository_is_read_from_the_base(repository):
    commit(toy.write(repository, {"ci.toml": "stack_mib = 8"}), "git checkout HEAD~ impl")
    toy.write(repository, {"ci.toml": 'budgets = { cycles = "+99%", code = "+99999" }'})
    commit(repository, "git checkout HEAD~ impl")
    assert (
        action(repository, BASE="HEAD~", OPTIONS=f"{OPTIONS} --description ci.toml").returncode == 1
    )


def test_the_gitlab_example_against_a_server(repository, tmp_path):
    job = yaml.safe_load((CI / "gitlab-ci.yml").read_text())["pqrig"]
    (tmp_path / "pqrig-ci").symlink_to(CI / "gate.sh")  # as in the image
    with Processes(tmp_path) as processes:
        server = processes.serve()
        server.stdout.readline()
        variables = dict(word.split("=") for word in server.stdout.readline().split()[1:])
        variables |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~", "PQRIG_BRANCH": "topic"}
        variables |= {"PQRIG_RECORD": "yes"}
        done = shell(
            "\n".join(job["script"]), repository, **variables, SUBJECT="impl", OPTIONS=OPTIONS
        )
        recorded, run = until(
            lambda: (
                (runs := processes.http.get("/api/v1/runs?branch=topic").json()["runs"])[1:]
                and runs
            )
        )
        (entry,) = processes.http.get("/api/v1/leaderboard?target=m4-sim").json()["rows"]
        elsewhere = variables | {"PQRIG_HOME": str(tmp_path / "elsewhere")}
        assert shell(f"pqrig delete {run['id'][:8]}", repository, **elsewhere).returncode == 0
        assert processes.http.get(f"/api/v1/runs/{run['id']}").status_code == 404
    assert (done.returncode, "verify is" in done.stdout) == (1, True), done.stderr
    assert entry["standing"]["checks"]["size"]["run"] == recorded["id"]
    assert f"{processes.address}/runs/{run['id']}" in (repository / "pqrig.md").read_text()
    assert len(run["provenance"]["revision"]["commit"]) == 40
    assert (repository / job["artifacts"]["reports"]["junit"]).exists()
