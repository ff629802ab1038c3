"""The lab's own faults: each is retried, or ends as an error with the board out of service."""

import signal
import subprocess
import sys
import time

import pytest
import toy
from driver import check_of, pqrig, run_json
from hil.support import F4, NRF, held, own_processes, verdicts, with_defects, write_lab
from m4.support import F407, bench_of, reply_of
from pqrig.core.errors import RigError
from pqrig.runner.firmware import board
from pqrig.runner.hil.lab import ServiceRecord, board_statuses
from pqrig.runner.hil.probe import VirtualProbe

slow = pytest.mark.slow

STEP_SECONDS = {signal.SIGKILL: 30, signal.SIGSTOP: 4}


@pytest.fixture
def folder(tmp_path):
    return toy.signature(tmp_path / "toy")


def speed(folder, target=F4):
    return run_json(folder, "speed,size", "--samples", 3, "--keys", "fresh", target=target)


def strike(monkeypatch, name, number, from_wait, until_wait):
    """Signals our process of that name in the middle of calls: after these of the host's waits."""
    waits, pass_time = [0], VirtualProbe.pass_time

    def interrupted(self, seconds):
        pass_time(self, seconds)
        waits[0] += 1
        if from_wait <= waits[0] <= until_wait:
            (process,) = own_processes(name)
            process.send_signal(number)

    monkeypatch.setattr(VirtualProbe, "pass_time", interrupted)


@pytest.mark.parametrize(
    ("name", "number"),
    [
        pytest.param("m4sim", signal.SIGKILL, id="killed-probe"),
        pytest.param("m4sim", signal.SIGSTOP, id="frozen-probe", marks=slow),
        pytest.param("openocd", signal.SIGKILL, id="killed-openocd", marks=slow),
        pytest.param("openocd", signal.SIGSTOP, id="frozen-openocd", marks=slow),
    ],
)
def test_a_job_outlives_one_failure(folder, home, monkeypatch, name, number):
    write_lab(home, step_seconds=STEP_SECONDS[number])
    expected = speed(folder, F407).run.metrics
    strike(monkeypatch, name, number, 8, 8)
    run = speed(folder).run
    assert (set(verdicts(run).values()), run.metrics) == ({"pass"}, expected)
    (setback,) = run.provenance.conditions["recovered_from"]
    assert ("no answer in 4 s" in setback) == (number == signal.SIGSTOP)
    assert board_statuses()[0].in_service
    assert own_processes("openocd") == own_processes("m4sim") == []


def test_a_frozen_openocd_is_replaced():
    def freezing_once(debug):
        if not frozen:
            frozen.extend(own_processes("openocd"))
            frozen[0].suspend()
            debug.debugger.openocd.ask("halt", "halt", steps=0.005)
        return debug.debugger.word(0x0800_0000)

    frozen = []
    with held(F4) as connection:
        assert connection.attempt(freezing_once) == 0xFFFF_FFFF
        assert connection.recovered_faults == ["could not halt: no answer in 0.15 s"]
        assert not frozen[0].is_running()


@pytest.mark.ci
@pytest.mark.parametrize(
    "number",
    [signal.SIGKILL, pytest.param(signal.SIGSTOP, marks=slow)],
    ids=["killed", "frozen"],
)
def test_a_probe_that_keeps_failing_is_taken_out_and_the_next_job_gets_another(
    folder, home, monkeypatch, number
):
    serials = write_lab(home, ["stm32f4discovery"] * 2, step_seconds=STEP_SECONDS[number])
    with monkeypatch.context() as patch:
        strike(patch, "m4sim", number, 8, 10**6)
        result = speed(folder)
    assert (result.status, verdicts(result.run)) == (
        3,
        {"build": "pass", "speed": "error", "size": "error"},
    )
    assert "board board0 was taken out of service" in result.run.check("speed").detail
    assert [status.in_service for status in board_statuses()] == [False, True]
    assert "> init" in ServiceRecord(serials[0]).path.read_text()

    result = speed(folder)
    assert (result.status, result.run.provenance.conditions["board"]) == (0, "board1")


@pytest.mark.ci
@pytest.mark.parametrize(
    ("found", "words"),
    [
        ("nucleo-l4r5zi", "DBGMCU_IDCODE is 0x470, not 0x413"),
        pytest.param("nrf52840-dk", "could not connect", marks=slow),
    ],
)
def test_the_wrong_chip_is_not_flashed(folder, home, found, words):
    (serial,) = write_lab(home, [found])
    check = check_of(folder, "speed", target=F4)
    assert (check.status, words in check.detail) == ("error", True), check.detail
    assert "flash" not in ServiceRecord(serial).path.read_text().partition("> init")[2]
    skipped = speed(folder)
    assert (skipped.status, "is out of service" in skipped.run.check("speed").detail) == (4, True)
    assert "out of service: " in pqrig("boards").out

    lab = home / "lab.toml"
    assert pqrig("boards", "check").status == 3
    lab.write_text(lab.read_text().replace(found, "stm32f4discovery"))
    assert not board_statuses()[0].in_service
    assert pqrig("boards", "check", "board0").status == 0
    assert speed(folder).status == 0


def test_a_corrupt_flash_write_is_made_again(folder, monkeypatch):
    with_defects(monkeypatch, bad_flash_writes=1)
    result = speed(folder)
    (setback,) = result.run.provenance.conditions["recovered_from"]
    assert (result.status, setback) == (
        0,
        "flash at 0x08000000 does not hold what was written to it",
    )


@pytest.mark.ci
@pytest.mark.parametrize(
    ("defects", "words"),
    [
        pytest.param({"bad_flash_writes": 10**9}, "was written to it (3 attempts)", marks=slow),
        ({"debug_locked": True}, "could not connect to the chip"),
    ],
)
def test_a_lasting_defect_takes_the_board_out(folder, home, monkeypatch, defects, words):
    (serial,) = write_lab(home)
    with monkeypatch.context() as patch:
        with_defects(patch, **defects)
        check = check_of(folder, "speed", target=F4)
    assert (check.status, words in check.detail) == ("error", True), check.detail
    assert str(ServiceRecord(serial).path) in check.detail
    assert "Error: " in ServiceRecord(serial).path.read_text()
    assert pqrig("boards", "check").status == speed(folder).status == 0


@pytest.mark.ci
@pytest.mark.parametrize(
    ("target", "left_out"),
    [(F4, "HSE_"), pytest.param(NRF, "QSPI(ENABLE)", marks=slow)],
)
def test_what_is_never_switched_on_never_gets_ready(
    folder, tmp_path, monkeypatch, target, left_out
):
    """Without its crystal the PLL does not lock, though nothing waits for the crystal itself."""
    sound = board.load(target.removeprefix("virtual:"))
    lines = (board.FOLDER / sound.clock_setup).read_text().splitlines()
    kept = [line for line in lines if not (line.startswith(" ") and left_out in line)]
    (setup := tmp_path / "clock.c").write_text("\n".join(kept))
    load, broken = board.load, sound.model_copy(update={"clock_setup": str(setup)})
    monkeypatch.setattr(board, "load", lambda kind: broken if load(kind) is sound else load(kind))
    check = check_of(folder, "speed", target=target)
    assert (check.status, "waits for a clock or a device" in check.detail) == ("error", True)


HOLDER = """
import sys
from pqrig.runner.hil.lock import ProbeLock
lock = ProbeLock.acquire(sys.argv[1])
print(bool(lock), flush=True)
sys.stdin.read()
"""


def holder_of(serial):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-c", HOLDER, serial], **pipes)
    return process, process.stdout.readline() == "True\n"


@pytest.mark.ci
def test_one_process_at_a_time_has_a_board(folder, home, monkeypatch):
    (serial,) = write_lab(home, wait_seconds=0.3)
    with bench_of(folder, F4) as bench:
        reply_of(bench, "keygen")
        other, has_it = holder_of(serial.upper())
        with other:
            assert not has_it

    other, has_it = holder_of(serial)
    with other:
        assert has_it
        with bench_of(folder, F4) as bench, pytest.raises(RigError, match="still in use"):
            reply_of(bench, "keygen")
        assert board_statuses()[0].in_service

        # It is taken as soon as its holder has gone, however that went.
        monkeypatch.setattr(time, "sleep", lambda _: [other.kill(), other.communicate()])
        with bench_of(folder, F4) as bench:
            assert reply_of(bench, "keygen").status == 0
        assert other.returncode == -signal.SIGKILL
