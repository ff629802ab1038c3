"""`pqrig debug`, with real gdb."""

import re
import shlex
import socket
import subprocess
from contextlib import contextmanager

import pytest
import toy
from driver import PROGRAM, QUICK, pqrig, run_json
from m4.support import HERE, SIM, assembly, bench_of
from pqrig.core import catalog
from pqrig.core.request import Request
from pqrig.core.results import Run
from pqrig.core.vectors import VectorFile
from pqrig.db.engine import embedded_url
from pqrig.db.store import Store
from pqrig.runner.engine.debug import debug
from pqrig.runner.engine.rig import RunSpec, open_rig
from pqrig.runner.jobs.inputs import InputGenerator, SampleId
from pqrig.runner.sim.gdb_packets import Parser, framed
from pqrig.runner.sources.subjects import resolve_one

# It reads its own first instruction, has an IT block, and ends in a store.
PROBE = """movs r1, #42
    adds r1, #1
    vmov s3, r1
    cmp r1, #0
    ite eq
    moveq r2, #1
conditional: movne r2, #2
    ldr r3, =probe
    ldrh r3, [r3, #-1]
    str r2, [r0]
    mov r0, r3
    bx lr"""
STICKY = {"top": "static int dirty;", "open": "if (smlen < size) dirty = 1;"}
CALLING = {
    "files": assembly(probe=PROBE),
    "top": "#include <stdio.h>\nint probe(int *);\nint stored;",
    "sign": 'puts("signing\\033[2J");'
    "void *volatile p = malloc(9000); free(p);"
    "if (probe(&stored) != 0x212a || stored != 2) return -1;",
}


@contextmanager
def served(*arguments):
    """What it printed, and its command line for gdb."""
    command = [PROGRAM, "debug", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = ""
            while "target remote" not in (line := server.stdout.readline()):
                assert line, printed
                printed += line
            yield printed, shlex.split(line)
            assert server.wait(30) == 0
        finally:
            server.kill()


def gdb(words, *commands):
    steps = (word for command in commands for word in ("-ex", command))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 60}
    return subprocess.run([*words, "-nx", "-batch", *steps], check=False, **options).stdout


def test_gdb_stops_in_assembly_steps_and_reads_without_changing_the_cycles(tmp_path, home):
    folder = toy.signature(tmp_path / "my toy", **CALLING)
    run = Store(embedded_url(home)).load(
        run_json(folder, "speed", "--samples", 3, target=SIM).run.id
    )
    with bench_of(folder) as bench:
        (message,) = InputGenerator(bench).values("m", [SampleId(2)])

    with served(folder, "--op", "sign", "--sample", 2) as (printed, words):
        m, sm = (re.search(rf"^{name} +\w+ +(0x\w+)", printed, re.M)[1] for name in ("m", "sm"))
        out = gdb(
            words,
            *("break probe", "break conditional", "continue", "info source", "monitor cycles"),
            *("stepi", "print $r1", "step", "stepi", "info registers r1 s3", "monitor cycles"),
            *(f"dump memory {tmp_path}/m {m} {m}+59", "continue", "watch stored", "continue"),
            *("delete", "continue", f"dump memory {tmp_path}/sm {sm}+48 {sm}+48+59", "continue"),
        )
    assert out.startswith("crypto_sign (sm="), out
    assert re.search(r"Breakpoint 1\S*, probe \(\) at src/extra.S:\d+\n\d+\s+movs r1, #42", out)
    assert "signing\n" in out and "\x1b" not in out
    assert f"Located in {folder}/extra.S" in out
    assert "$1 = 42" in out and re.search(r"r1 +0x2b +43\ns3 .*raw 0x0000002b", out)
    before, after = map(int, re.findall(r"instructions (\d+)", out.replace(",", "")))
    assert after - before == 3
    assert "Breakpoint 2, " in out and re.search(r"New value = 2\n.*\n\d+\s+mov r0, r3", out)
    assert (tmp_path / "m").read_bytes() == (tmp_path / "sm").read_bytes() == message
    (timed,) = (series.values for series in run.samples if series.operation == "sign")
    assert f"pqrig: sign returned 0 after {timed[2]:,.0f} cycles" in out
    assert "exited normally" in out


def test_a_fault_is_a_signal_that_a_written_register_gets_past(tmp_path):
    files = assembly(wild=f"movs r0, #0\nmovt r0, #0x7000\nldr r1, [r0] {HERE}\nbx lr")
    folder = toy.signature(tmp_path, files=files, top="void wild(void);", sign="if (!mlen) wild();")
    with served(folder, "--failure", "test", *QUICK) as (printed, words):
        out = gdb(words, "continue", "x/x $r0", "set $r0 = $sp", "signal 0", "continue")
    assert "stopped at the entry of sign [sample 1, 0-byte message]" in printed
    assert "pqrig: sign crashed (bus fault) as it read address 0x70000000 in wild" in out
    assert "signal SIGSEGV" in out and HERE in out and "Cannot access memory" in out
    assert "sign returned 0" in out


def test_one_client_on_loopback_can_interrupt_and_sends_bad_packets_in_vain(tmp_path):
    folder = toy.signature(tmp_path, sign="for (;;) {}")
    with served(folder, "--op", "sign", "--sample", 1) as (_, words):
        host, port = words[-1].split()[-1].split(":")
        with socket.create_connection((host, port), 30) as client:
            parser = Parser()

            def ask(payload, more=b""):
                client.sendall(framed(payload) + more)
                while not (replies := list(parser.feed(received := client.recv(4096)))):
                    assert received
                return replies[0]

            assert (host, ask(b"?")) == ("127.0.0.1", b"T05")
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection((host, port))
            bad = (b"m", b"mffffffff,9", b"M20000000,2:00", b"Pff=00", b"G00", b"Z0,70000000,2")
            assert [ask(each) for each in bad] == [b"E01"] * len(bad)
            assert ask(b"\xffunknown") == b""
            assert ask(b"c", b"\x03") == b"T02"
            assert ask(b"s") == b"T05"


def at_failure(folder, job, **settings):
    """The failure, the call, and how that ends."""
    code = resolve_one(str(folder), [], None)
    request = Request(budget=0.05, **settings)
    with open_rig([code]) as rig:
        spec = RunSpec(code, rig.target(SIM))
        with debug(rig, spec, request, lambda *_: None, 0, job) as stopped:
            assert not isinstance(stopped, Run), stopped.checks
            call = stopped.debuggee.placement.exchange.call
            return stopped.failure.message, call, stopped.debuggee.resume().message


def test_a_bad_return_code_in_speed(tmp_path):
    folder = toy.signature(tmp_path, sign="if (m[0] < 64) return -7;")
    failure, call, end = at_failure(folder, catalog.SPEED, samples=40, keys="fresh")
    assert call.inputs["m"][0] < 64 and f"[{call.about}]" in failure
    assert end.startswith("sign returned -7 after")


def test_a_wrong_known_answer(tmp_path):
    folder = toy.signature(tmp_path, sign="if (mlen == 99) sk++;")
    answers = VectorFile("toy.rsp", toy.rsp(4).encode())
    failure, call, _ = at_failure(folder, catalog.KAT, kat=answers)
    assert failure.startswith("case 2: sm differs")
    assert (call.operation, call.about, len(call.inputs["m"])) == ("sign", "case 2", 99)


def test_a_failure_that_needs_the_calls_before_it(tmp_path):
    folder = toy.signature(tmp_path, sign="static int calls; if (++calls == 3) return -3;")
    _, call, end = at_failure(folder, catalog.TEST)
    assert call.about.startswith("sample 2,") and end.startswith("sign returned -3")


def test_a_failure_that_needs_filled_memory(tmp_path):
    folder = toy.signature(tmp_path, sign="if (sig[20] == 0xff && sig[21] == 0xff) return -4;")
    failure, call, end = at_failure(folder, catalog.TEST)
    assert "unused memory" in failure and call.fill == 0xFF and end.startswith("sign returned -4")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {
                "replace": {"SALT_BYTES, TAG_BYTES) ?": "SALT_BYTES, 2) ?"},
                "settings": {"claim": "SUF-CMA"},
            },
            "with one bit flipped",
        ),
        (STICKY | {"verify": "tag[0] ^= dirty; dirty = 0;"}, "refused valid inputs after"),
        (STICKY | {"sign": "if (dirty) return -1;"}, "sign keeps state"),
    ],
)
def test_a_failure_among_hostile_inputs(tmp_path, changes, words):
    failure, _, end = at_failure(toy.signature(tmp_path, **changes), catalog.TEST)
    assert words in failure and ("returned 0" in end) == ("flipped" in words)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name one operation with --op, or a job with --failure"),
        (["--op", "sing"], "unknown operation sing"),
        (["--op", "sign_detached"], "has no operation sign_detached"),
        (["--op", "sign", "--target", "x86"], "x86 cannot be debugged; these can: m4-sim"),
        (["--failure", "size"], "--failure takes one of: test, kat, speed"),
        (["--failure", "test", "--sample", 0], "not both"),
        (["--failure", "speed", "--samples", 1], "job speed has no failure to debug"),
    ],
)
def test_bad_requests(tmp_path, arguments, words):
    result = pqrig("debug", toy.signature(tmp_path), *arguments)
    assert (result.status, result.out, words in result.err) == (2, "", True), result.err


def test_a_port_in_use_and_inputs_that_cannot_be_made(tmp_path):
    folder = toy.signature(tmp_path, keygen="abort();")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = pqrig("debug", folder, "--op", "sign", "--port", taken.getsockname()[1])
    assert (result.status, "Address already in use" in result.err) == (2, True)
    result = pqrig("debug", folder, "--op", "sign")
    assert (result.status, "keygen aborted" in result.out) == (1, True)
