"""Each way in which a call can go wrong, and where it is said to have done so."""

import re

import pytest
import toy
from driver import check_of, kinds
from m4.support import (
    HERE,
    SIM,
    assembly,
    assert_at_mark,
    bench_of,
    fault_of,
    keygen_of,
    reply_of,
)
from pqrig.runner.harness.target import Fault
from pqrig.runner.jobs.inputs import InputGenerator, sample_ids

OPAQUE = "static volatile size_t one = 1, far = 0x60000000;"

IN_SIGNING = {
    "bad read": ("sig[0] = *(uint8_t *)far;", "crash", "as it read address 0x60000000"),
    "bad write": ("*(uint8_t *)far = 0;", "crash", "as it wrote address 0x60000000"),
    "in the C library": ("memset((void *)far, 0, 99 * one);", "crash", "wrote address 0x6000"),
    "in the generator": ("randombytes((void *)far, 1);", "crash", "wrote address 0x60000000"),
    "null function": ("((void (*)(void))(one))();", "crash", "jumped to 0x00000000"),
    "undefined": ('__asm__("udf #7");', "crash", "undefined instruction (0xde07)"),
    "unaligned": ('__asm__("ldrd r2, r3, [%0]" ::"r"(sk + 1) : "r2", "r3");', "crash", "unaligned"),
    "abort": ("if (one) abort();", "crash", "aborted"),
    "assert": ("assert(one == 2);", "crash", "failed an assertion (one == 2)"),
    "exit": ("if (one) exit(-3);", "exit", "exited with status -3"),
    "endless": ("while (one) {}", "timeout", "is caught in an endless loop"),
    "input": ("((uint8_t *)sk)[5] ^= 1;", "input modified", "changed byte 5 of sk (64 bytes)"),
    "past the end": ("((uint8_t *)sk)[66] = 1;", "overrun", "end of sk (64 bytes), at offset 66"),
}


@pytest.mark.parametrize("name", IN_SIGNING)
def test_a_fault_has_its_kind_function_and_line(tmp_path, name):
    code, kind, words = IN_SIGNING[name]
    folder = toy.signature(tmp_path, top=f"#include <assert.h>\n{OPAQUE}", sign=f"{code} {HERE}")
    fault = fault_of(folder, "sign")
    assert (fault.kind, fault.call.operation) == (kind, "sign")
    assert words in fault.message
    assert_at_mark(fault, folder, "crypto_sign_signature")


def test_a_write_before_a_buffer(tmp_path):
    fault = fault_of(toy.signature(tmp_path, top=OPAQUE, keygen="*(sk - one) = 0;"), "keygen")
    assert fault.message == "wrote before the start of sk (64 bytes), at offset -1"


def test_the_test_job_finds_a_read_past_a_short_signature(tmp_path):
    code = f"(void)((volatile const uint8_t *)sm)[47]; {HERE}"
    folder = toy.signature(tmp_path, open=code)
    (finding,) = check_of(folder, "test", target=SIM).findings
    assert finding.kind == "overrun"
    assert "verify read past the end of sm (0 bytes), at offset 47" in finding.message
    assert_at_mark(finding, folder, "crypto_sign_open")


def test_every_buffer_has_its_turn_at_the_end_of_ram(tmp_path):
    folder = toy.signature(tmp_path, sign="(void)((volatile const uint8_t *)sk)[64];")
    with bench_of(folder) as bench, pytest.raises(Fault, match="read past the end of sk"):
        InputGenerator(bench).run("sign", sample_ids(range(20)), tight=True)


def test_a_slow_call_is_told_how_to_get_more_time(tmp_path):
    loop = f"for (volatile int i = 0; i < 3000000; i++) {{}} {HERE}"
    folder = toy.signature(tmp_path, keygen=loop)
    fault = fault_of(folder, "keygen", timeout=0.05)
    assert fault.kind == "timeout"
    assert "still running after 10,000,000 instructions" in fault.message
    assert_at_mark(fault, folder, "crypto_sign_keypair")
    timeout = float(re.search(r"--timeout (\d+\.?\d+)", fault.message)[1])
    with bench_of(folder, timeout=timeout) as bench:
        assert reply_of(bench, "keygen").cycles > 20_000_000


def test_a_loop_that_advances_only_in_memory_is_not_endless(tmp_path):
    # Ten instructions a turn, so that every look at it finds the same registers.
    loop = """
        ldr r1, =2000000; str r1, [r0]
     1: ldr r1, [r0]; subs r1, #1; str r1, [r0]; cbz r1, 2f
        .rept 5; movs r1, #0; .endr; b 1b
     2: movs r0, #0; bx lr
    """
    for padding in (0, 5):  # the look falls on a different instruction of the loop
        code = keygen_of("nop;" * padding + loop)
        with bench_of(toy.signature(tmp_path / str(padding), **code)) as bench:
            assert reply_of(bench, "keygen").cycles > 20_000_000


def test_a_fault_at_start_up(tmp_path):
    top = f"__attribute__((constructor)) static void early(void) {{ abort(); }} {HERE}"
    folder = toy.signature(tmp_path, top=top)
    fault = fault_of(folder, "keygen")
    assert fault.message == "aborted before its first call"
    assert_at_mark(fault, folder, "early")


def test_a_session_goes_on_after_a_fault(tmp_path):
    with bench_of(toy.signature(tmp_path, sign="if (mlen == 59) abort();")) as bench:
        before = reply_of(bench, "keygen")
        with pytest.raises(Fault):
            reply_of(bench, "sign")
        assert reply_of(bench, "keygen") == before


@pytest.mark.parametrize(
    ("damage", "lost"),
    [
        ("movs r4, #0; mov r11, r4; vmov s16, r4; vmov s31, r4", "r4, r11, s16, s31"),
        ("vmov r1, s17; vmov s17, r7; mov r7, r1; sub sp, #8", "r7, s17, sp"),
    ],
)
def test_callee_saved_registers_must_be_restored(tmp_path, damage, lost):
    folder = toy.signature(tmp_path, **keygen_of(f"{damage}; movs r0, #0; bx lr"))
    fault = fault_of(folder, "keygen")
    assert (fault.kind, fault.message) == ("calling convention", f"did not restore {lost}")


def test_scratch_registers_kept_across_hashing_show_only_when_asked_for(tmp_path):
    # It keeps pk in s0 across a hash function that happens to leave that register alone.
    keeper = "push {r3, lr}; vmov s0, r0; bl shake256_inc_init; vmov r0, s0; pop {r3, pc}"
    folder = toy.signature(
        tmp_path,
        files=assembly(keeper=keeper),
        top="void *keeper(shake256incctx *);",
        keygen="shake256incctx state; pk[0] ^= keeper(&state) != &state;",
    )
    assert check_of(folder, "test", target=SIM).status == "pass"
    assert kinds(check_of(folder, "test", "--clobber-scratch", target=SIM)) == {"scratch registers"}


def test_uninitialised_stack_is_found(tmp_path):
    folder = toy.signature(tmp_path, sign="volatile uint8_t junk[4000]; sig[0] ^= junk[0];")
    assert "uninitialised" in kinds(check_of(folder, "test", target=SIM))


def test_tests_meet_the_state_that_an_earlier_call_left(tmp_path):
    folder = toy.signature(tmp_path, verify="static int calls; if (calls++) return -1;")
    assert "round trip" in kinds(check_of(folder, "test", target=SIM))
