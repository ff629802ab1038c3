"""Tools outside /usr, and Python builds that lack parts of `os`.

pytest's folders are closed to other users, as /root is, so under root these tests also show that
the sandbox's `nobody` reaches the tools.
"""

import fcntl
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import toy
from driver import check_of, kinds, pqrig, run_json
from pqrig.runner.hil.lock import ProbeLock

pytestmark = pytest.mark.ci

GCC, VALGRIND = (Path(shutil.which(name) or name).resolve() for name in ("gcc", "valgrind"))
LEAK = "static volatile uint8_t table[256]; (void)table[sk[0]];"


def script(path, text):
    toy.write(path.parent, {path.name: f"#!/bin/sh\n{text}\n"})
    path.chmod(0o755)
    return path


def first_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def leaky(folder):
    return toy.signature(folder, sign=LEAK, settings={"constant_time": True})


def doctor():
    return {item["name"]: item for item in pqrig("doctor", "--json").document["items"]}


def test_a_python_without_memfd_create_makes_calls(tmp_path, monkeypatch):
    for module, prefixes in ((os, ("memfd_", "MFD_")), (fcntl, ("F_ADD_SEALS", "F_SEAL_"))):
        for name in [name for name in vars(module) if name.startswith(prefixes)]:
            monkeypatch.delattr(module, name)
    assert kinds(check_of(leaky(tmp_path), "taint")) == {"address"}


def test_a_valgrind_under_another_prefix_finds_a_leak(tmp_path, monkeypatch):
    prefix = tmp_path / "prefix"
    script(prefix / "libexec/launch", f'exec {VALGRIND} "$@"')
    script(prefix / "bin/valgrind", f'exec {prefix}/libexec/launch "$@"')
    shutil.copytree(VALGRIND.parents[1] / "include/valgrind", prefix / "include/valgrind")
    first_on_path(monkeypatch, prefix / "bin")
    assert kinds(check_of(leaky(tmp_path / "toy"), "taint")) == {"address"}


def test_a_compiler_with_its_own_headers_and_libraries_finds_a_leak(tmp_path, monkeypatch):
    """Its driver loads a library from a second prefix, and its headers hide Valgrind's."""
    prefix, libraries = tmp_path / "prefix", tmp_path / "other/lib"
    driver = f"""
        #include <unistd.h>
        int helper(void);
        int main(int n, char **v) {{ return helper() + execv("{prefix}/libexec/cc", v); }}"""
    toy.write(libraries, {"helper.c": "int helper(void) { return 0; }", "driver.c": driver})
    toy.write(prefix, {"include/valgrind/memcheck.h": "#error not Valgrind's", "bin/cc": ""})
    script(prefix / "libexec/cc", f'exec {GCC} -isystem {prefix}/include "$@"')
    (prefix / "bin/cc").unlink()
    for words in ("-shared helper.c -o libhelper.so", f"driver.c -L. -lhelper -o {prefix}/bin/cc"):
        subprocess.run([GCC, *words.split()], cwd=libraries, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(libraries))
    check = check_of(leaky(tmp_path / "toy"), "taint", "--cc", prefix / "bin/cc")
    assert kinds(check) == {"address"}


def test_the_rest_of_a_prefix_stays_hidden(tmp_path):
    compiler = script(tmp_path / "home/bin/cc", f'exec {GCC} "$@"')
    toy.write(tmp_path / "home", {"private.h": ""})
    folder = toy.signature(tmp_path / "toy", top=f'#include "{tmp_path}/home/private.h"')
    check = run_json(folder, "build", "--cc", compiler).run.check("build")
    assert (check.status, "No such file" in check.detail) == ("inconclusive", True)


def test_a_compiler_that_fails_in_the_sandbox_is_not_the_fault_of_the_code(tmp_path):
    part = script(tmp_path / "elsewhere/cc", f'exec {GCC} "$@"')
    compiler = script(tmp_path / "prefix/bin/cc", f'exec {part} "$@"')
    result = run_json(toy.signature(tmp_path / "toy"), "build", "--cc", compiler)
    check = result.run.check("build")
    assert (result.status, check.status) == (3, "error")
    assert "cannot build even an empty program" in check.detail and str(part) in check.detail


def test_doctor_calls_every_target_and_says_how_to_get_what_is_missing(monkeypatch):
    monkeypatch.setenv("PQRIG_CPUCYCLES", "none")
    items = doctor()
    needed = ("sandbox", "store", "Valgrind", "gcc sanitizers", "clang sanitizers", "OpenOCD")
    targets = [name for name in items if name.startswith("target ")]
    assert [items[name] for name in (*needed, *targets) if not items[name]["works"]] == []
    assert {"target x86", "target m4-sim", "target virtual:nrf52840-dk"} <= {*targets}
    assert not items["libcpucycles"]["works"]
    assert "apt install libcpucycles1" in items["libcpucycles"]["remedy"]


@pytest.mark.parametrize(
    ("tool", "text", "broken", "cause"),
    [
        ("valgrind", f'shift; exec {VALGRIND} --undef-value-errors=no "$@"', "Valgrind", "leak"),
        ("openocd", "echo 'Error: out of order' >&2", "target virtual:nrf52840-dk", "OpenOCD"),
    ],
    ids=["a Valgrind that reports nothing", "an OpenOCD that does not start"],
)
def test_doctor_finds_a_tool_that_is_there_and_does_not_work(
    tmp_path, monkeypatch, tool, text, broken, cause
):
    first_on_path(monkeypatch, script(tmp_path / "bin" / tool, text).parent)
    item = doctor()[broken]
    assert (item["works"], cause in item["detail"]) == (False, True), item


def test_doctor_neither_waits_for_a_board_nor_takes_an_unplugged_one_out(home):
    unplugged = toy.toml(kind="nucleo-l4r5zi", serial="ABSENT")
    busy = toy.toml(kind="nrf52840-dk", serial=home.name, emulate="nrf52840-dk")
    (home / "lab.toml").write_text(f"[boards.unplugged]\n{unplugged}[boards.busy]\n{busy}")
    with closing(ProbeLock.acquire(home.name)):
        items = doctor()
    assert "serial ABSENT is attached" in items["target nucleo-l4r5zi"]["detail"]
    assert "still in use" in items["target virtual:nrf52840-dk"]["detail"]
    assert not any(
        board["out_of_service"] for board in pqrig("boards", "--json").document["boards"]
    )


def test_doctor_finds_a_host_on_which_no_call_works(monkeypatch):
    monkeypatch.setattr("pqrig.runner.host.shared._SIZE", 1 << 12)
    monkeypatch.setattr("pqrig.runner.hil.openocd.PROGRAM", "absent")
    items = doctor()
    assert (items["target x86"]["works"], items["target m4-sim"]["works"]) == (False, True)
