"""Stack figures, memory that runs out, and RAM banks."""

import re

import pytest
import toy
from driver import check_of, run_json
from m4.support import (
    F407,
    HERE,
    LARGE,
    SIM,
    assert_at_mark,
    bench_of,
    fault_of,
    keygen_of,
    placed,
    reply_of,
)
from pqrig.runner.firmware.firmware import HARNESS_STACK_BYTES, Port
from pqrig.runner.harness.target import Call

pytestmark = pytest.mark.ci


def number(pattern, text):
    return int(re.search(pattern.replace("N", r"([\d,]+)"), text)[1].replace(",", ""))


def reaching(depth):
    """Key generation that writes a zero byte at this depth, and nothing below it."""
    frame = -(-depth // 8) * 8
    return keygen_of(f"""
        ldr r1, ={frame}; sub sp, r1; movs r0, #0
        strb r0, [sp, #{frame - depth}]; add sp, r1; bx lr
    """)


def using_stack(size):
    frame = f"volatile uint8_t frame[{size}]; frame[0] = 1;"
    return {
        "top": f"__attribute__((noinline)) void deep(void) {{ {frame} }} {HERE}",
        "keygen": "deep();",
    }


@pytest.mark.parametrize("depth", [1, 1001, 400_000])
def test_stack_is_exact(tmp_path, depth):
    with bench_of(toy.signature(tmp_path, **reaching(depth))) as bench:
        assert reply_of(bench, "keygen", paint=True).stack == depth


def test_the_firmware_paints_its_way_to_the_same_depth(tmp_path):
    """As it must on a real board."""
    with bench_of(toy.signature(tmp_path, **reaching(1001))) as bench:
        program, placement = placed(bench, Call("keygen", paint=True, fill=0xA5))
        with program.boot() as chip:
            chip.post(placement)
            bottom = program.placer.firmware.static_end.to_bytes(4, "little")
            chip.machine.write(chip.board.ram_start + Port.stack_bottom.offset, bottom)
            assert chip.run(10**7).port.mailbox.stack == 1001


def test_the_harness_keeps_to_its_own_stack(tmp_path):
    with bench_of(toy.signature(tmp_path, **keygen_of("movs r0, #0; bx lr"))) as bench:
        program, placement = placed(bench, Call("keygen", paint=True))
        with program.boot() as chip:
            chip.post(placement)
            used = placement.start - chip.run(10**7).stack_low
    assert 0 < used <= HARNESS_STACK_BYTES - 32


def test_an_overflow_says_by_how_much_to_the_byte(tmp_path):
    folder = toy.signature(tmp_path / "far", **reaching(120_000))
    fault = fault_of(folder, "keygen", F407)
    assert fault.kind == "stack overflow"
    assert "into static data" in fault.message
    assert "needs 120,000 bytes of stack" in fault.message
    assert f"--target {LARGE}" in fault.message
    most = 120_000 - number("by N bytes", fault.message)
    with bench_of(toy.signature(tmp_path / "fits", **reaching(most)), F407) as bench:
        assert reply_of(bench, "keygen").stack == most
    over = fault_of(toy.signature(tmp_path / "over", **reaching(most + 1)), "keygen", F407)
    assert number("by N byte", over.message) == 1


def test_what_overflows_a_board_runs_on_the_large_one(tmp_path):
    folder = toy.signature(tmp_path, **using_stack(3_000_000))
    assert_at_mark(fault_of(folder, "keygen"), folder, "deep")
    with bench_of(folder, LARGE) as bench:
        assert 3_000_000 < reply_of(bench, "keygen").stack < 3_000_100


def test_endless_recursion(tmp_path):
    top = f"void dive(volatile int *p) {{ volatile int a[99]; dive(a); *p = *a; }} {HERE}"
    folder = toy.signature(tmp_path, top=top, keygen="int x; dive(&x);")
    fault = fault_of(folder, "keygen")
    assert "endless recursion" in fault.message
    assert_at_mark(fault, folder, "dive")


def test_a_stack_that_grows_into_the_heap(tmp_path):
    code = using_stack(60_000) | {"keygen": "void *volatile p = malloc(60000); deep(); free(p);"}
    folder = toy.signature(tmp_path, **code)
    fault = fault_of(folder, "keygen", F407)
    assert (fault.kind, "into the heap" in fault.message) == ("stack overflow", True)
    assert 6_000 < number("by N bytes", fault.message) < 14_000
    assert_at_mark(fault, folder, "deep")


def test_the_heap_may_take_what_the_stack_has_given_back(tmp_path):
    code = using_stack(60_000) | {"keygen": "deep(); void *volatile p = malloc(60000); free(p);"}
    with bench_of(toy.signature(tmp_path, **code), F407) as bench:
        assert 60_000 < reply_of(bench, "keygen").stack < 60_100


def test_watching_the_heap_costs_no_cycle(tmp_path):
    """A real board does not, and must count the same."""
    folder = toy.signature(tmp_path, keygen="void *volatile p = malloc(9000); free(p);")
    with bench_of(folder) as bench:
        watched = reply_of(bench, "keygen").cycles
        program, placement = placed(bench, Call("keygen"))
        with program.boot() as chip:
            chip.post(placement)
            chip.machine.write(chip.board.ram_start + Port.simulated.offset, bytes(4))
            assert chip.run(10**7).port.mailbox.cycles == watched


def test_data_in_sections_of_any_name(tmp_path):
    top = """
        __attribute__((section(".mine"))) volatile int set = 7;
        __attribute__((section(".table"))) const int constant[] = {8, 9};
        __attribute__((section(".noinit"))) volatile uint8_t unset[9000];
    """
    code = """
        uint8_t *volatile block = malloc(9);
        if (set != 7 || constant[set - 6] != 9 || block < unset + sizeof unset) return -1;
    """
    with bench_of(toy.signature(tmp_path, top=top, keygen=code)) as bench:
        assert reply_of(bench, "keygen").status == 0


def test_the_heap_is_bounded_and_measured(tmp_path):
    code = "uint8_t *volatile p = aligned_alloc(32, 200000); if (!p) return -1; free(p);"
    folder = toy.signature(tmp_path, keygen=code)
    fault = fault_of(folder, "keygen", F407)
    assert fault.kind == "does not fit"
    assert 85_000 < number("heap on the STM32F4DISCOVERY, by at least N", fault.message) < 95_000
    assert run_json(folder, "stack", target=SIM).run.figure("keygen", "heap", "max") == 200_000


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("uint8_t table[112 * 1024 + 50000];", "static data would take N bytes more than the 112"),
        ("const uint8_t table[1048576 + 50000] = {1};", "constants would take N bytes more"),
    ],
)
def test_an_image_that_does_not_fit(tmp_path, table, words):
    folder = toy.signature(tmp_path, top=table, keygen="pk[0] ^= table[sk[0]];")
    check = run_json(folder, "size", target=F407).run.check("build")
    assert check.status == "fail"
    assert 50_000 < number(words, check.findings[0].message) < 65_000
    assert LARGE in check.findings[0].message


def with_public_key(folder, size):
    """Of which only the first 32 bytes count."""
    files = toy.signature_files()
    api = files["api.h"].replace("PUBLICKEYBYTES 32", f"PUBLICKEYBYTES {size}")
    return toy.signature(
        folder,
        files={
            "api.h": api.replace("(32 + CRYPTO_PUBLICKEYBYTES)", "64"),
            "sign.c": files["sign.c"].replace("CRYPTO_PUBLICKEYBYTES", "32"),
        },
    )


def test_a_large_key_is_read_from_flash_but_cannot_be_made_there(tmp_path):
    folder = with_public_key(tmp_path, 200_000)
    with bench_of(folder, LARGE) as bench:
        pk, sm = reply_of(bench, "keygen").outputs["pk"], reply_of(bench, "sign").outputs["sm"]
    with bench_of(folder, F407) as bench:
        good, bad = bench.run([Call("verify", {"sm": sm, "pk": key}) for key in (pk, pk[::-1])])
    assert (good.status, bad.status) == (0, -1)
    assert good.notes == ("pk is read from flash, since RAM has no room for it",)

    fault = fault_of(folder, "keygen", F407)
    assert (fault.kind, LARGE in fault.message) == ("does not fit", True)
    assert "pk (200,000 bytes)" in fault.message
    assert 0 < number("take N bytes more", fault.message) - (200_000 - 112 * 1024) < 2_500


def test_crossing_a_ram_bank_is_noted(tmp_path):
    folder = toy.signature(tmp_path / "stack", **using_stack(400_000))
    (note,) = check_of(folder, "speed", "--samples", 2, target=SIM).findings
    assert (note.severity, note.operation) == ("note", "keygen")
    assert "its stack crosses a boundary between RAM banks (SRAM2, SRAM3)" in note.message

    code = {"top": "uint8_t table[200000];", "keygen": "pk[0] ^= table[sk[0]];"}
    with bench_of(toy.signature(tmp_path / "data", **code)) as bench:
        (words,) = reply_of(bench, "keygen").notes
    assert "its static data crosses a boundary between RAM banks (SRAM1, SRAM2)" in words
    with bench_of(with_public_key(tmp_path / "key", 400_000)) as bench:
        assert reply_of(bench, "keygen").notes[0].startswith("pk crosses")
