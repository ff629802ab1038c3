"""Each way in which code can go wrong on a board. The board stays in service through all."""

import subprocess
from contextlib import closing

import pytest
import toy
from driver import check_of, kinds
from hil.support import F4, L4, NRF, UNPROTECT, by_message, connection_of, line_of, write_lab
from m4.support import bench_of, reply_of
from pqrig.runner.harness.target import Call, Fault
from pqrig.runner.hil.faults import is_store
from pqrig.runner.hil.lab import board_statuses
from sim.support import CORTEX_M4

TOP = """
#include <assert.h>
static volatile size_t zero, one = 1, far = 0x60000000;
static const volatile uint32_t constant __attribute__((section(".rodata.constant"))) = -1;
static int deep(int n) { volatile int frame[20] = {n}; return one ? deep(n + 1) + frame[0] : 0; }
"""
WORD = "*(volatile uint32_t *)"

WITH_A_LINE = [
    ("sig[0] = *(uint8_t *)far;", "crash", "as it read address 0x60000000"),
    ("*(uint8_t *)far = 0;", "crash", "as it wrote address 0x60000000"),
    ("memset((void *)far, 0, 99 * one);", "crash", "wrote address 0x6000"),
    (f"{WORD}&constant = 0;", "crash", "as it wrote address 0x"),
    (f"{WORD}0x40023c08 = 0x08192a3b;", "crash", "as it wrote address 0x40023c08"),
    (f"{UNPROTECT} sig[0] = *(uint8_t *)(far + 1);", "crash", "read address 0x60000001"),
    (f"{UNPROTECT} *(uint8_t *)(far + 1) = 0;", "crash", "on a write, at or shortly before"),
    ("((void (*)(void))(far + 1))();", "crash", "jumped to 0x60000000"),
    ("((void (*)(void))(far))();", "crash", "without the Thumb bit"),
    ('__asm__("udf #7");', "crash", "undefined instruction"),
    ('__asm__("ldrd r2, r3, [%0]" ::"r"(sk + 1) : "r2", "r3");', "crash", "unaligned"),
    (f'{WORD}0xe000ed88 = 0; __asm__("vmov s0, r0");', "crash", "the FPU, which is not enabled"),
    ('__asm__("svc #0; nop");', "crash", "supervisor call"),
    ("if (one) abort();", "crash", "aborted"),
    ("assert(one == 2);", "crash", "failed an assertion (one == 2)"),
    ("if (one) exit(-3);", "exit", "exited with status -3"),
    ("while (one) {}", "timeout", "was still running after 0.1 s"),
    ('__asm__("wfi; nop");', "timeout", "was still running after 0.1 s"),
    ("((uint8_t *)sk)[66] = 1;", "overrun", "end of sk (64 bytes), at offset 66"),
]
WITHOUT = [
    ('__asm__("cpsid f; udf #0");', "crash", "locked up the core"),
    (f"{WORD}0xe000ed0c = 0x05fa0004;", "crash", "reset the chip"),
    ("deep(0);", "stack overflow", "overflowed its stack"),
    ("((uint8_t *)sk)[5] ^= 1;", "input modified", "changed byte 5 of sk (64 bytes)"),
    ("*(sig - one) = 0;", "overrun", "wrote before the start of sm"),
    ("if (!malloc(one << 20)) return -1;", "does not fit", "ran out of heap"),
    (f"{WORD}0x20000004 = 0;", "crash", "overwrote the harness's data"),
]


def signing(number):
    return Call("sign", {"m": bytes([number]), "sk": bytes(64)})


@pytest.mark.ci
@pytest.mark.parametrize(
    "target", [F4, *(pytest.param(name, marks=pytest.mark.slow) for name in (L4, NRF))]
)
def test_a_fault_has_its_cause_and_line_and_the_next_call_runs(tmp_path, target):
    cases = WITH_A_LINE + WITHOUT
    folder = by_message(tmp_path, [code for code, _, _ in cases], TOP)
    with (
        bench_of(folder, target) as bench,
        closing(bench.target.open(bench.image(), 0.1)) as session,  # a bench remembers a timeout
    ):
        sound = bench.run([signing(0)])
        for number, (code, kind, words) in enumerate(cases, 1):
            with pytest.raises(Fault) as raised:
                session.run([signing(number)])
            fault = raised.value
            assert (code, fault.kind, words in fault.message) == (code, kind, True), fault
            if number <= len(WITH_A_LINE):
                assert str(fault.location) == line_of(folder, code), code
        assert session.run([signing(0)]) == sound
        assert connection_of(bench).recovered_faults == []


@pytest.mark.ci
def test_a_lock_up_fails_its_job_and_not_the_board(tmp_path, home):
    write_lab(home)
    folder = toy.signature(tmp_path / "bad", verify='__asm__("cpsid f; udf #0");')
    check = check_of(folder, "test", target=F4)
    assert (check.status, "verify locked up the core" in check.detail) == ("fail", True)
    assert board_statuses()[0].in_service
    assert check_of(toy.signature(tmp_path / "good"), "size", target=F4).status == "pass"


@pytest.mark.slow
def test_a_read_past_a_short_signature(tmp_path):
    folder = toy.signature(tmp_path, open="(void)((volatile const uint8_t *)sm)[47];")
    (finding,) = check_of(folder, "test", target=F4).findings
    assert "verify read past the end of sm (0 bytes), at offset 47" in finding.message


@pytest.mark.slow
def test_state_left_behind_and_uninitialised_memory_are_found(tmp_path):
    junk = toy.signature(tmp_path / "a", sign="volatile uint8_t junk[4000]; sig[0] ^= junk[0];")
    assert "uninitialised" in kinds(check_of(junk, "test", target=F4))
    once = toy.signature(tmp_path / "b", verify="static int calls; if (calls++) return -1;")
    assert "round trip" in kinds(check_of(once, "test", target=F4))


def test_a_fault_at_start_up(tmp_path):
    top = "__attribute__((constructor)) static void early(void) { abort(); }"
    with bench_of(toy.signature(tmp_path, top=top), F4) as bench, pytest.raises(Fault) as raised:
        reply_of(bench, "keygen")
    assert raised.value.message == "aborted before its first call"
    assert raised.value.location.function == "early"


def test_code_that_hangs_the_start_up_is_not_taken_for_a_dead_clock(tmp_path):
    files = {"own.c": "void *memset(void *to, int byte, unsigned length) { for (;;) {} }"}
    with (
        bench_of(toy.signature(tmp_path, files=files), F4) as bench,
        pytest.raises(Fault) as raised,
    ):
        reply_of(bench, "keygen")
    assert (raised.value.kind, str(raised.value.location)) == ("timeout", "memset (own.c:1)")


@pytest.mark.parametrize(
    ("target", "address"),
    [
        (F4, 0x4002_3C08),
        pytest.param(L4, 0x4002_200C, marks=pytest.mark.slow),
        pytest.param(NRF, 0x1000_1208, marks=pytest.mark.slow),
    ],
)
def test_a_virtual_board_fails_a_write_to_its_option_bytes(tmp_path, target, address):
    code = f"{UNPROTECT} {WORD}{address} = 0x08192a3b;"
    with bench_of(by_message(tmp_path, [code]), target) as bench, pytest.raises(Fault) as raised:
        bench.run([signing(1)])
    assert (raised.value.kind, f"{address:#010x}" in raised.value.message) == ("option bytes", True)
    assert str(raised.value.location) == line_of(tmp_path, code)


def test_stores_are_told_from_loads(tmp_path):
    forms = [f"{size} r0, {to}" for size in ("r", "rb", "rh") for to in ("[r1]", "[r1, r2]")]
    forms += ["r r0, [sp]", "r r8, [r1, #-4]!", "rh r8, [r9, r1]", "rd r0, r1, [r2]"]
    forms += ["m r0!, {r1, r2}", "mdb r0, {r1, r8}"]
    stores = [f"st{form}" for form in forms] + ["push {r0}", "vstr s0, [r0]", "vpush {s0}"]
    loads = [f"ld{form}" for form in forms] + ["pop {r0}", "vldr s0, [r0]", "tbb [r0, r1]"]
    loads += ["ldrsb r0, [r1, r2]", "ldrsh r0, [r1, r2]", "ldrsh r8, [r1]", "ldr r0, [pc, #4]"]
    source = ".syntax unified; .thumb\n" + "".join(f"{i}; .balign 4\n" for i in stores + loads)
    file = tmp_path / "code"
    subprocess.run(["arm-none-eabi-as", *CORTEX_M4, "-o", file], input=source.encode(), check=True)
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", file], check=True)
    code = file.read_bytes()
    found = [is_store(int.from_bytes(code[at : at + 2], "little")) for at in range(0, len(code), 4)]
    assert found == [True] * len(stores) + [False] * len(loads)
