"""Everything that ends a run, the stack's watch, and code that changes."""

import pytest
from pqrig.runner.firmware.memory_map import MemoryMap, Region
from pqrig.runner.sim.machine import Reason
from sim.support import (
    CPACR,
    FLASH,
    RAM,
    REGIONS,
    SLOW_RAM,
    STACK_TOP,
    Program,
    enable_fpu,
    read_word,
    run_to_breakpoint,
    write_word,
)

RAM_END = SLOW_RAM + 0x1_0000
LIMIT = STACK_TOP - 256

FAULTS = [
    ("udf #7", 0, Reason.UNDEFINED, 0xDE07),
    (".inst.w 0xEE300B00 @ vadd.f64\n", 0, Reason.UNDEFINED, 0xEE30_0B00),
    (".inst.w 0xE8D00FAF @ lda, of ARMv8-M\n", RAM, Reason.UNDEFINED, 0xE8D0_0FAF),
    (".inst.w 0xFB00FF00 @ mul into pc\n", 0, Reason.UNDEFINED, 0xFB00_FF00),
    (".inst.w 0xE8971000 @ ldm of one register\n", 0, Reason.UNDEFINED, 0xE897_1000),
    ("svc #3", 0, Reason.SUPERVISOR_CALL, 3),
    ("ldr r1, [r0]", 0, Reason.BAD_READ, 0),
    ("ldr r1, [r0]", 0xFFFF_FFFE, Reason.BAD_READ, 0xFFFF_FFFE),
    ("ldr r1, [r0]", RAM_END - 2, Reason.BAD_READ, RAM_END - 2),
    ("ldm r0!, {r1-r3}", RAM_END - 8, Reason.BAD_READ, RAM_END),
    ("strb r1, [r0], #1", RAM - 1, Reason.BAD_WRITE, RAM - 1),
    ("strh r1, [r0]", RAM_END - 1, Reason.BAD_WRITE, RAM_END - 1),
    ("str r1, [r0]", FLASH, Reason.BAD_WRITE, FLASH),
    ("stm r0!, {r1, r2}", FLASH, Reason.BAD_WRITE, FLASH),
    ("ldrh r1, [r0]", CPACR + 1, Reason.BAD_READ, CPACR + 1),
    ("bx r0", FLASH, Reason.ARM_STATE, FLASH),
    ("blx r0", 0, Reason.ARM_STATE, 0),
    ("ldr pc, [r0], #4", SLOW_RAM, Reason.ARM_STATE, 0),
    ("pop {r0, pc}", 1, Reason.ARM_STATE, 0),
    *(
        (source, RAM + 2, Reason.UNALIGNED, RAM + 2)
        for source in [
            "ldm r0!, {r1, r2}",
            "stm r0!, {r1, r2}",
            "ldrd r1, r2, [r0]",
            "strd r1, r2, [r0]",
            "vldr s0, [r0]",
            "vstr s0, [r0]",
            "vldm r0, {s0-s1}",
            "vstm r0, {s0-s1}",
            "ldrex r1, [r0]",
            "strex r1, r2, [r0]",
        ]
    ),
]


@pytest.mark.parametrize(("source", "r0", "reason", "detail"), FAULTS)
def test_a_fault_stops_before_its_instruction(machine, source, r0, reason, detail):
    enable_fpu(machine)
    program = Program(f"nop; nop; here: {source}; bkpt").load(machine, r0=r0, lr=0x1235)

    stop = machine.run(1000)

    assert (stop.reason, stop.detail, stop.pc) == (reason, detail, program["here"])
    assert (stop.lr, stop.sp, stop.cycles, stop.instructions) == (0x1235, STACK_TOP, 2, 2)
    assert machine.registers()["r0"] == r0
    assert machine.run(1000).reason is reason


def test_a_stop_reads_well(machine):
    Program("str r0, [r0]").load(machine, r0=0x40)
    assert str(machine.run(1)) == "bad write to 0x00000040 (pc 0x08000000)"


def test_code_cannot_come_from_nowhere(start):
    machine = start(MemoryMap((*REGIONS, Region("ccm", 0x1000_0000, 1024, executable=False))))
    machine.write(RAM_END - 2, b"\x00\xf0")  # the first half of a 32-bit instruction
    for target, missing in [(0x100, 0x100), (0x1000_0000, 0x1000_0000), (RAM_END - 2, RAM_END)]:
        Program("blx r0").load(machine, r0=target | 1)
        stop = machine.run(10)
        assert (stop.reason, stop.detail) == (Reason.BAD_FETCH, missing)
        assert (stop.pc, stop.lr) == (target, FLASH + 3)


def test_a_failed_condition_hides_a_fault(machine):
    Program("cmp r0, #0; ittt ne; ldrne r0, [r0]; vmovne s0, r0; .inst.n 0xDE00; bkpt").load(
        machine
    )
    assert run_to_breakpoint(machine).instructions == 6


@pytest.mark.parametrize("source", ["vmov s0, r0", "vpush {d8}", "vmrs r0, fpscr"])
def test_the_fpu_works_only_while_it_is_on(machine, source):
    program = Program(f"str r2, [r1]; {source}; str r3, [r1]; late: {source}; bkpt")
    program.load(machine, r1=CPACR, r2=0)
    assert (machine.run(9).reason, machine.run(9).pc) == (Reason.FPU_OFF, FLASH + 2)

    program.load(machine, r2=0xF << 20, r3=0)
    assert (machine.run(9).reason, machine.run(9).pc) == (Reason.FPU_OFF, program["late"])


def test_a_run_goes_on_after_a_breakpoint(machine):
    Program("movs r0, #1; bkpt #7; adds r0, #1; it eq; bkpt #8; b .").load(machine)
    first, second, third = machine.run(99), machine.run(99), machine.run(1000)

    assert (first.reason, first.detail, first.pc) == (Reason.BREAKPOINT, 7, FLASH + 2)
    assert (second.reason, second.detail, second.instructions) == (Reason.BREAKPOINT, 8, 5)
    assert (third.reason, third.pc, third.instructions) == (Reason.BUDGET, FLASH + 10, 1005)
    assert machine.registers()["r0"] == 2


def test_nothing_wakes_a_sleeping_core(machine):
    Program("yield; sev; wfe; wfe; wfi").load(machine)
    stops = [machine.run(9), machine.run(9)]
    assert [(stop.reason, stop.pc - FLASH) for stop in stops] == [
        (Reason.ASLEEP, 6),
        (Reason.ASLEEP, 8),
    ]


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("1: push {r0, lr}; bl 1b", LIMIT - 8),
        ("sub sp, #260", LIMIT - 4),
        ("movw r0, #0x8000; sub sp, sp, r0", STACK_TOP - 0x8000),
        ("sub r0, sp, #512; mov sp, r0; str r0, [sp, #4]", STACK_TOP - 508),
        ("movs r0, #0; mov sp, r0; str r0, [sp, #4]", 4),
    ],
)
def test_stack_overflow(machine, source, address):
    machine.watch_stack(LIMIT)
    Program(f"{source}; bkpt").load(machine)
    stop = machine.run(1000)
    assert (stop.reason, stop.detail) == (Reason.STACK_OVERFLOW, address)


def test_the_stack_may_be_filled_and_sp_borrowed(machine):
    machine.watch_stack(LIMIT)
    Program("""
        sub sp, #252; push {r0}
        mov r1, sp; movs r2, #8; mov sp, r2; sub sp, #4; str r2, [r0]; mov sp, r1; bkpt
    """).load(machine, r0=RAM)
    assert run_to_breakpoint(machine).lowest_stack_write == LIMIT


def test_lowest_stack_write(machine):
    Program("""
        str r0, [r0]; bkpt     @ below the limit, as static data is
        push {r4-r7}; bkpt
        sub sp, #100; add r1, sp, #7; strb r1, [r1]; add sp, #116; bkpt
        sub r1, sp, #200; str r1, [r1]; bkpt
        push {r4}; bkpt
    """).load(machine, r0=RAM)
    machine.watch_stack(RAM + 4)
    lowest = [run_to_breakpoint(machine).lowest_stack_write for _ in range(4)]
    assert lowest == [None, STACK_TOP - 16, STACK_TOP - 109, STACK_TOP - 200]
    machine.watch_stack()
    assert run_to_breakpoint(machine).lowest_stack_write == STACK_TOP - 4


@pytest.mark.parametrize("source", ["mov sp, r0", "ldr r1, [sp], #3", "add sp, sp, #3"])
def test_sp_has_no_low_bits(machine, source):
    Program(f"{source}; mov r1, sp; bkpt").load(machine, r0=STACK_TOP + 3)
    run_to_breakpoint(machine)
    assert machine.registers()["r1"] == STACK_TOP


def test_code_in_ram_may_rewrite_itself(machine):
    program = Program(
        """
        adr r1, 2f; movs r3, #5
        1: ldrh r2, [r1]; adds r2, #1; strh r2, [r1]
        .balign 4; 2: adds r0, #0; subs r3, #1; bne 1b; bkpt
        """,
        base=RAM,
    )
    program.load(machine)
    assert run_to_breakpoint(machine).instructions == 2 + 5 * 7 + 1
    assert machine.registers()["r0"] == 1 + 2 + 3 + 4 + 5


def test_the_host_may_rewrite_flash(machine):
    for number in range(3):
        Program("bkpt").load(machine)
        machine.write(FLASH, bytes([number]))
        assert machine.run(1).detail == number


def test_accesses_may_span_two_regions(machine):
    write_word(machine, SLOW_RAM - 2, 0x1122_3344)
    Program("ldr r1, [r0]; rev r1, r1; str r1, [r0]; bkpt").load(machine, r0=SLOW_RAM - 2)
    run_to_breakpoint(machine)
    assert read_word(machine, SLOW_RAM - 2) == 0x4433_2211


def test_exclusive_stores_need_a_load_first(machine):
    Program("""
        strex r1, r0, [r0]
        ldrex r7, [r0]; clrex; strex r2, r0, [r0]
        ldrexh r7, [r0]; strexh r3, r6, [r0]; strexb r4, r0, [r0]; bkpt
    """).load(machine, r0=RAM, r6=0x1234_5678)
    run_to_breakpoint(machine)
    assert [machine.registers()[name] for name in ("r1", "r2", "r3", "r4")] == [1, 1, 0, 1]
    assert read_word(machine, RAM) == 0x5678


def test_special_registers(machine):
    Program("""
        cpsid i; mrs r1, primask
        movs r7, #0x40; msr basepri, r7; movs r7, #0x80; msr basepri_max, r7; mrs r2, basepri
        msr psp, r0; mrs r3, msp; movs r7, #3; msr control, r7; mrs r4, msp; ldr r5, [r6]
    """).load(machine, r0=RAM + 64, r6=CPACR)
    stop = machine.run(99)
    assert (stop.reason, stop.sp) == (Reason.BAD_READ, RAM + 64)  # no longer privileged
    assert [machine.registers()[f"r{n}"] for n in (1, 2, 3, 4)] == [1, 0x40, STACK_TOP, 0]
