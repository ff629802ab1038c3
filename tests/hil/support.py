"""Virtual boards in a lab of the test's own."""

import uuid
from contextlib import ExitStack, contextmanager

import psutil
import toy
from pqrig.runner.engine.rig import open_rig
from pqrig.runner.hil import openocd
from pqrig.runner.sim.virtual_board import VirtualBoard

F4, L4, NRF = "virtual:stm32f4discovery", "virtual:nucleo-l4r5zi", "virtual:nrf52840-dk"
UNPROTECT = '*(volatile uint32_t *)0xe000ed94 = 0; __asm__ volatile("dsb; isb");'
"""C that switches the MPU off, as only code that means to would."""


def write_lab(home, emulate=(), target=F4, entry=None, **settings):
    """Boards `board0` and on, each taken for the target's kind. Returns their serials."""
    kind = target.removeprefix("virtual:")
    emulate = emulate or [kind]
    serials = [uuid.uuid4().hex for _ in emulate]  # locks hold for the whole machine
    entries = (
        f"[boards.board{index}]\n" + toy.toml(kind=kind, serial=serial, emulate=chip, **entry or {})
        for index, (serial, chip) in enumerate(zip(serials, emulate, strict=True))
    )
    (home / "lab.toml").write_text(toy.toml(**settings) + "".join(entries))
    return serials


def started(setup=(), seconds=30):
    return openocd.start(setup, openocd.new_log(), seconds)


@contextmanager
def held(name):
    """The station of a board of this target."""
    with open_rig([]) as rig, ExitStack() as afterwards:
        target = rig.target(name)
        afterwards.callback(target.release, None)
        yield target.connection(None)


@contextmanager
def attached(name):
    with held(name) as connection:
        yield connection.attempt(lambda debug: debug.debugger)


def with_defects(monkeypatch, overlays=None, **defects):
    """Of every virtual board from now on."""
    make = VirtualBoard.__init__

    def made(self, *arguments):
        make(self, *arguments)
        self.set_defects(**defects)
        for address, word in (overlays or {}).items():
            self.overlay(address, word)

    monkeypatch.setattr(VirtualBoard, "__init__", made)


def connection_of(bench):
    """That of a bench which has made a call, and so holds its board until it is closed."""
    connection = bench.target.connection(None)
    bench.target.release(None)
    return connection


EARLIER = []


def own_processes(name):
    """Those of this name that the test has started, and that are still alive."""
    children = set(psutil.Process().children(recursive=True)) - set(EARLIER)
    return [child for child in children if child.name() == name and child.status() != "zombie"]


def verdicts(run):
    return {check.job: check.status for check in run.checks}


def by_message(folder, cases, top=""):
    """A toy whose `sign` runs the case that the first byte of its message numbers, from 1."""
    lines = [f"case {number}: {{ {code} }} break;" for number, code in enumerate(cases, 1)]
    switch = "\n".join(["switch (mlen == 1 ? m[0] : 0) {", *lines, "}"])
    return toy.signature(folder, top=top, sign=switch)


def line_of(folder, code):
    lines = (folder / "sign.c").read_text().splitlines()
    (number,) = (number for number, text in enumerate(lines, 1) if f"{{ {code} }}" in text)
    return f"crypto_sign_signature (sign.c:{number})"
