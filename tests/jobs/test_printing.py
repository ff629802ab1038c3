"""What an implementation prints reaches the run's log."""

import pytest
import toy
from driver import pqrig, run_json, spawned
from hil.support import F4
from m4.support import SIM

HEADERS = '#include <stdio.h>\n#include "hal.h"'
TARGETS = ["x86", SIM]


def log_of(run):
    return pqrig("show", run.id, "--log").out


def printing(folder, code):
    return toy.signature(folder, top=HEADERS, keygen=code)


@pytest.mark.parametrize("target", [*TARGETS, pytest.param(F4, marks=pytest.mark.ci)])
def test_each_way_to_print_is_logged_as_plain_text(tmp_path, target):
    code = r'puts("one"); hal_send_str("two"); printf("\x1b[2J%d\a", 3);'
    options = ("--target", target, "--jobs", "speed", "--samples", 2, "--verbose", "--json")
    result = spawned("run", printing(tmp_path, code), *options)
    for text in (log_of(result.run), result.err):
        assert "printed:\n  one\n  two\n  3\\x07" in text
        assert "\x1b" not in text
    findings = result.run.check("speed").findings
    assert [each.operation for each in findings if "it prints" in each.message] == ["keygen"]


@pytest.mark.ci
@pytest.mark.parametrize("target", TARGETS)
def test_the_log_is_bounded(tmp_path, target):
    code = "for (int i = 0; i < 200000; i++) putchar('x');"
    run = run_json(printing(tmp_path, code), "speed", "--samples", 2, target=target).run
    assert run.check("speed").status == "pass"
    assert 65_000 < len(log_of(run)) < 66_000
    assert log_of(run).endswith("past 64 KiB]\n")


@pytest.mark.ci
@pytest.mark.parametrize("target", TARGETS)
def test_what_comes_before_a_crash_is_kept(tmp_path, target):
    code = 'printf("so far"); *(volatile int *)0x70000000 = 1;'
    run = run_json(printing(tmp_path, code), "speed", target=target).run
    assert run.check("speed").status == "fail"
    assert "printed:\n  so far" in log_of(run)


@pytest.mark.ci
def test_a_printf_that_is_never_linked_costs_nothing(tmp_path):
    dead = f'{HEADERS}\nvoid unused(void) {{ printf("%d", 1); }}'
    folders = toy.signature(tmp_path / "a"), toy.signature(tmp_path / "b", top=dead)
    a, b = (run_json(folder, "size,stack", target=SIM).run for folder in folders)
    for figure in (("keygen", "flash", "total"), ("keygen", "ram", "max")):
        assert a.figure(*figure) == b.figure(*figure)
