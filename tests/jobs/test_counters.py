"""The x86 counter: where it is opened, and whose time it counts.

Few test machines show a hardware counter, so a library that stands in for libcpucycles reads the
calling thread's processor time, which leaves out the same work.
"""

import os
import subprocess
import sys

import pytest
import toy
from driver import QUICK, pqrig, run_json
from pqrig.runner.host import machine

pytestmark = pytest.mark.ci

PER_THREAD_COUNTER = """
#define _GNU_SOURCE
#include <sched.h>
#include <time.h>
static long long own_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}
long long (*cpucycles)(void) = own_time;
const char *cpucycles_version(void) { return "0"; }
const char *cpucycles_implementation(void) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores) == 1 ? "amd64-pmc" : "unpinned";
}"""
TOP = """
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static volatile int done;
static void *work(void *unused) {
    struct timespec from, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - from.tv_sec) * 1000000000 + now.tv_nsec - from.tv_nsec < 5000000);
    done = 1;
    return unused;
}"""
ELSEWHERE = {
    "a joined thread": "pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0);",
    "a thread that it yields to": """
        pthread_t t; done = 0; pthread_create(&t, 0, work, 0); pthread_detach(t);
        while (!done) sched_yield();""",
    "a child process": "if (!fork()) { work(0); _exit(0); } wait(0);",
    "a worker process": """
        static int to[2], from[2]; char bell = 0;
        if (!to[1] && !pipe(to) && !pipe(from) && !fork())
            while (read(to[0], &bell, 1) == 1) { work(0); if (write(from[1], &bell, 1) < 0) break; }
        if (write(to[1], &bell, 1) < 0 || read(from[0], &bell, 1) < 0) abort();""",
}
each_way = pytest.mark.parametrize("code", ELSEWHERE.values(), ids=ELSEWHERE)


@pytest.fixture
def per_thread_counter(tmp_path_factory, monkeypatch):
    library = tmp_path_factory.mktemp("counter") / "libcpucycles.so"
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=PER_THREAD_COUNTER, text=True, check=True)
    monkeypatch.setenv("PQRIG_CPUCYCLES", str(library))


def signer(folder, code):
    """Its keygen does on one thread what `code` has done elsewhere."""
    return toy.signature(folder, top=TOP, keygen="work(0);", sign=code)


def test_the_counter_is_chosen_on_the_core_where_it_is_read(tmp_path, per_thread_counter):
    run = run_json(signer(tmp_path, ""), "speed,stack,hashing", "--samples", 3).run
    assert run.provenance.environment.counter == "libcpucycles 0 amd64-pmc"
    assert {check.status for check in run.checks} == {"pass"}


@each_way
def test_a_counter_of_one_thread_gives_no_figure_of_work_done_elsewhere(
    tmp_path, per_thread_counter, code
):
    result = run_json(signer(tmp_path, code), "speed,hashing", "--samples", 3)
    assert (result.status, result.run.metrics) == (4, ())
    for check in result.run.checks[1:]:
        assert check.status == "inconclusive"
        assert "runs with other threads or processes" in check.detail


def test_the_stacks_of_threads_are_measured_and_those_of_processes_are_not(tmp_path):
    statuses = [
        run_json(signer(tmp_path / str(at), code), "stack").run.check("stack").status
        for at, code in enumerate(ELSEWHERE.values())
    ]
    assert statuses == ["pass", "pass", "inconclusive", "inconclusive"]


def test_nor_a_ratio_or_a_verdict_on_its_timing(tmp_path, per_thread_counter):
    threaded = signer(tmp_path / "threaded", ELSEWHERE["a joined thread"])
    options = ("--target", "x86", "--op", "sign", "--samples", 2, *QUICK, "--json")
    result = pqrig("compare", signer(tmp_path / "plain", ""), threaded, *options)
    assert (result.status, result.document["ratios"]) == (4, [])
    assert "PQRIG_CPUCYCLES=rdtsc" in result.runs[1].check("speed").detail
    check = run_json(threaded, "dudect", "--op", "sign", "--samples", 4).run.check("dudect")
    assert (check.status, "other threads" in check.detail) == ("inconclusive", True)


def test_taint_follows_threads_and_gives_no_pass_to_other_processes(tmp_path):
    statuses = [
        run_json(signer(tmp_path / str(at), ELSEWHERE[way]), "taint").run.check("taint").status
        for at, way in enumerate(("a joined thread", "a worker process"))
    ]
    assert statuses == ["pass", "inconclusive"]


def test_the_gate_sees_a_slowdown_where_it_cannot_see_the_stack(tmp_path, monkeypatch):
    monkeypatch.setenv("PQRIG_CPUCYCLES", "rdtsc")
    base = toy.signature(tmp_path / "base")
    new = toy.signature(tmp_path / "new", top=TOP, sign=ELSEWHERE["a child process"])
    options = ("--target", "x86", "--jobs", "size", "--max-growth", 1000, "--samples", 10, *QUICK)
    check = pqrig("gate", base, new, *options, "--json").run.check("regression")
    assert ("slowdown", "sign") in {(each.kind, each.operation) for each in check.findings}
    assert "lost operation" not in {each.kind for each in check.findings}


@each_way
def test_the_time_stamp_counter_counts_all_of_it(tmp_path, monkeypatch, code):
    monkeypatch.setenv("PQRIG_CPUCYCLES", "rdtsc")
    run = run_json(signer(tmp_path, code), "speed", "--samples", 3).run
    assert run.provenance.environment.counter == "rdtsc"
    assert run.figure("sign", "cycles", "min") > 0.5 * run.figure("keygen", "cycles", "min")
    assert any("sign: it runs with other threads" in f.message for f in run.check("speed").findings)


@pytest.fixture
def rival(monkeypatch):
    """Another process spins on the core that the code is timed on."""
    core = max(os.sched_getaffinity(0))
    monkeypatch.setattr(machine, "quietest_core", lambda: core)
    monkeypatch.setenv("PQRIG_CPUCYCLES", "rdtsc")
    spin = "import signal; signal.alarm(120)\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", spin]) as process:
        os.sched_setaffinity(process.pid, {core})
        yield
        process.kill()


def test_time_given_to_another_process_is_not_counted(tmp_path, rival):
    yield_for_50_ms = """
        struct timespec from, now;
        clock_gettime(CLOCK_MONOTONIC, &from);
        do {
            sched_yield();
            clock_gettime(CLOCK_MONOTONIC, &now);
        } while (now.tv_sec - from.tv_sec + (now.tv_nsec - from.tv_nsec) / 1e9 < 0.05);"""
    folder = toy.signature(tmp_path, top=TOP, sign=yield_for_50_ms, keygen="usleep(50000);")
    run = run_json(folder, "speed", "--samples", "3").run
    assert any("interrupted 3 of 3" in note.message for note in run.check("speed").findings)
    assert run.figure("sign", "cycles", "min") < 0.8 * run.figure("keygen", "cycles", "min")


def test_time_lost_outside_the_timed_region_is_not_taken_off(tmp_path, rival):
    # The rival gets its turns while the generator runs, which is not timed.
    top, draw = "static uint8_t coins[1 << 20];", "randombytes(coins, sizeof coins);"
    run = run_json(toy.signature(tmp_path, top=top, sign=draw), "speed", "--samples", "3").run
    notes = [note.message for note in run.check("speed").findings]
    assert not any(note.startswith("sign: other processes") for note in notes)


def test_efficiency_cores_are_used_only_when_there_are_no_others(tmp_path, monkeypatch):
    (listing := tmp_path / "cpus").write_text("1,4-7\n")
    monkeypatch.setattr(machine, "_EFFICIENCY_CORES", listing)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 4, 7})
    assert (machine.quietest_core(), "efficiency" in machine.description()) == (0, False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {5})
    assert (machine.quietest_core(), "efficiency" in machine.description()) == (5, True)
