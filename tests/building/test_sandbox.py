"""Misbehaving code is contained. Each fixture stops by itself, and meets a lower limit first."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import toy
from driver import evaluate_with_limits, pqrig, run_json

HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("arpa/inet", "errno", "fcntl", "stdio", "unistd")
)


def report(folder, code, *more):
    """Runs `code` in keygen, which then fails with the number that it leaves in `seen`."""
    keygen = f"int seen = 0; {code}; return 1000 + seen;"
    run = run_json(toy.signature(folder, top=HEADERS, keygen=keygen), "size", *more).run
    return returned(run)


def returned(run):
    return int(run.check("size").detail.split()[2]) - 1000


@pytest.fixture
def open_folder():
    """One that any user may read and write, so that only the sandbox protects it."""
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    folder.chmod(0o777)
    (folder / "host.h").write_text("#warning HOST SECRET\n")
    (folder / "host.h").chmod(0o644)
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    "top",
    ['#include "{}/host.h"', '__asm__(".incbin \\"{}/host.h\\"");'],
    ids=["include", "incbin"],
)
def test_a_host_file_cannot_be_included(tmp_path, open_folder, top):
    folder = toy.signature(tmp_path, top=top.format(open_folder))
    assert run_json(folder, "build", "--no-sandbox").status == 0
    result = run_json(folder, "build")
    assert (result.status, "SECRET" in result.out) == (2, False)


def test_nothing_can_be_written_outside(tmp_path, open_folder):
    paths = (open_folder / "escaped", "escaped", "image/escaped", "/dev/shm/pqrig-escaped")
    attempts = [f'seen += open("{path}", O_CREAT | O_WRONLY, 0600) >= 0' for path in paths]
    assert report(tmp_path, ";".join(attempts)) == 0
    assert list(open_folder.iterdir()) == [open_folder / "host.h"]
    assert report(tmp_path, attempts[0], "--no-sandbox") == 1


def test_a_listener_on_loopback_is_out_of_reach(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"""
            struct sockaddr_in to = {{AF_INET, htons({listener.getsockname()[1]}),
                                      {{htonl(INADDR_LOOPBACK)}}}};
            seen = !connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to)"""
        assert report(tmp_path, connect) == 0
        assert report(tmp_path, connect, "--no-sandbox") == 1


def test_the_environment_is_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("PQRIG_TOKEN", "secret")
    assert report(tmp_path, 'seen = getenv("PQRIG_TOKEN") || getenv("HOME")') == 0


FORK = """
    int seen = 0;
    for (int i = 0; i < 256; i++) {
        int child = fork();
        if (child == 0) { sleep(10); _exit(0); }
        seen += child > 0;
    }
    return 1000 + seen;"""


def test_processes_are_limited(tmp_path):
    run = evaluate_with_limits(
        toy.signature(tmp_path, top=HEADERS, keygen=FORK), ["size"], processes=16
    )
    assert 0 < returned(run) < 16


@pytest.mark.ci
def test_processes_are_limited_for_a_user_who_is_not_root(tmp_path, open_folder):
    if os.geteuid() != 0:
        return test_processes_are_limited(tmp_path)
    # Root is given up after the imports, since the checkout may lie where only root can read.
    script = f"""
import os, tempfile, encodings.utf_8_sig, importlib.metadata
from driver import evaluate_with_limits as evaluate
evaluate({str(toy.signature(tmp_path))!r}, ["size"])
from pqrig.runner.engine import evaluate as module
module.version = lambda name: "0"
os.setgroups([]); os.setgid(54321); os.setuid(54321)
os.environ["PQRIG_HOME"] = "{open_folder}/home"
print(evaluate("{open_folder}/toy", ["size"], processes=16).check("size").detail)
"""
    toy.signature(open_folder / "toy", top=HEADERS, keygen=FORK)
    subprocess.run(["chmod", "-R", "a+rX", open_folder], check=True)
    tests = Path(__file__).parents[1]
    detail = subprocess.check_output([sys.executable, "-c", script], cwd=tests, text=True)
    assert 1000 < int(detail.split()[2]) < 1016
    return None


def test_a_flood_of_output_ends_the_program(tmp_path):
    flood = "static char line[1 << 16]; for (int i = 0; i < 1024; i++) write(1, line, sizeof line);"
    folder = toy.signature(tmp_path, top=HEADERS, keygen=flood)
    check = evaluate_with_limits(folder, ["size"], output=1 << 20).check("size")
    assert check.detail.startswith("keygen printed more than 1 MiB")


def test_a_little_output_does_no_harm(tmp_path):
    folder = toy.signature(tmp_path, top=HEADERS, sign='puts("signing");')
    assert run_json(folder, "speed", "--samples", "20").status == 0


def test_memory_is_limited(tmp_path):
    hog = "static volatile char a[64 << 20]; for (int i = 0; i < 1 << 14; i++) a[i << 12] = 1;"
    hog += "sleep(10);"
    folder = toy.signature(tmp_path, top=HEADERS, keygen=hog)
    assert run_json(folder, "build").status == 0  # the compiler needs more than this limit
    check = evaluate_with_limits(folder, ["size"], memory=48 << 20).check("size")
    assert check.detail.startswith("keygen used more than 48 MiB of memory")


def test_temporary_files_are_limited(tmp_path):
    fill = """
        static char block[1 << 20]; int seen = 0;
        for (int i = 0; i < 64; i++) {
            char name[20]; sprintf(name, "/tmp/%d", i);
            int file = open(name, O_CREAT | O_WRONLY, 0600);
            seen += write(file, block, sizeof block) == sizeof block;
            close(file);
        }
        return 1000 + seen;"""
    folder = toy.signature(tmp_path, top=HEADERS, keygen=fill)
    assert returned(evaluate_with_limits(folder, ["size"], disk=8 << 20)) == 8


def test_the_compiler_is_limited_in_time_and_in_what_it_writes(tmp_path):
    large = toy.signature(tmp_path / "large", files={"big.s": ".data\n.fill 1 << 26, 1, 1\n"})
    assert evaluate_with_limits(large, ["build"], disk=8 << 20).check("build").status == "fail"
    slow = toy.signature(tmp_path / "slow", top="int never_cached;")  # unlike the empty program
    check = evaluate_with_limits(slow, ["build"], compile_seconds=0.001).check("build")
    assert check.detail == "error: the compiler ran for over 0.001 s"


@pytest.mark.ci
def test_where_the_sandbox_cannot_work_only_bundled_code_runs(tmp_path, open_folder, monkeypatch):
    (open_folder / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n")
    (open_folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{open_folder}:{os.environ['PATH']}")
    refused = run_json(toy.signature(tmp_path), "build")
    assert refused.status == 3
    assert "no namespaces" in refused.err
    assert "--no-sandbox" in refused.err
    assert run_json(tmp_path, "size", "--no-sandbox").status == 0
    run = run_json("qtesla-p-I/ref", "size").run
    assert (run.passed, run.provenance.conditions["sandbox"]) == (True, False)
    assert "no namespaces" in pqrig("doctor").out
