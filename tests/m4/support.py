"""Toys on the simulator, called one operation at a time."""

from contextlib import closing, contextmanager

import pytest
from pqrig.core.request import Request
from pqrig.runner.engine.rig import RunSpec, open_rig
from pqrig.runner.harness.mailbox import Exchange
from pqrig.runner.harness.target import Fault
from pqrig.runner.jobs.inputs import InputGenerator, sample_ids
from pqrig.runner.sources.subjects import resolve_one

SIM, F407, LARGE = "m4-sim", "m4-sim:stm32f407", "m4-sim:large"
HERE = "/* here */"
"""Marks the line that a fault must be reported at."""


@contextmanager
def bench_of(subject, target=SIM, **settings):
    implementation = resolve_one(str(subject), [], None)
    with open_rig([implementation]) as rig:
        entry = RunSpec(implementation, rig.target(target))
        with closing(rig.context(entry, Request(**settings), lambda *_: None)) as bench:
            yield bench


def reply_of(bench, operation, **manner):
    (trial,) = InputGenerator(bench).run(operation, sample_ids(range(1)), **manner)
    return trial.reply


def fault_of(subject, operation, target=SIM, timeout=60, **manner):
    with bench_of(subject, target, timeout=timeout) as bench, pytest.raises(Fault) as raised:
        reply_of(bench, operation, **manner)
    return raised.value


def placed(bench, call):
    """What it takes to make a call on a chip of the test's own."""
    program = bench.target.open(bench.image(), 60).program
    return program, program.placer.place(Exchange(bench.image(), call))


def assert_at_mark(fault, folder, function, file="sign.c"):
    lines = (folder / file).read_text().splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if HERE in text)
    assert str(fault.location) == f"{function} ({file}:{line})"


def assembly(**functions):
    """A file that defines each of these, as a global function."""
    bodies = (
        f".balign 4\n.globl {name}\n.type {name}, %function\n{name}:\n{body}\n"
        f".size {name}, . - {name}\n"
        for name, body in functions.items()
    )
    return {"extra.S": ".syntax unified\n.thumb\n.text\n" + "".join(bodies)}


def keygen_of(body, **more):
    """Arguments for a toy whose whole key generation is this assembly, which must return zero."""
    return {
        "replace": {"int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {": _SET_ASIDE},
        "files": assembly(crypto_sign_keypair=body, **more),
    }


_SET_ASIDE = "int unused_keypair(uint8_t *pk, uint8_t *sk) {"
