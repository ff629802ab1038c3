"""Compiled code against the interpreter: nothing may tell them apart."""

import platform
import random
import resource
import struct
from pathlib import Path

import pytest
from pqrig.runner.sim.machine import REGISTERS, Machine, Reason
from sim.encodings import PATTERNS, STOPPING, ZERO, random_encoding, random_word, to_bytes
from sim.support import (
    CHIP,
    FLASH,
    INTERPRETED_AND_COMPILED,
    RAM,
    SLOW_RAM,
    Process,
    Program,
    assert_causes_add_up,
    enable_fpu,
    run_to_breakpoint,
)

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 gets code")

BASES, INDEX = (0, 1, 13), 2
ALL_RAM = (RAM, 2 << 16)
LIMIT = RAM + 0x8000
MIDDLES = [RAM + 0x4000, RAM + 0xC000, SLOW_RAM + 0x8000]
EDGES = [RAM, LIMIT, SLOW_RAM, SLOW_RAM + (1 << 16), FLASH + 0x8000, FLASH + (1 << 20)]
RETURNS = [to_bytes(0x4770), to_bytes(0xB510) + to_bytes(0xBD10)]  # bx lr; push and pop {r4, pc}


class Writer:
    """Random loops that mostly keep their pointers, and so run for a while before a fault."""

    def __init__(self, decode, rng):
        self.rng, forms = rng, {}
        for pattern in PATTERNS:
            for code in (random_encoding(rng, pattern) for _ in range(600)):
                insn = decode(code, 0x01)
                if insn.operation not in STOPPING | {"MSR"} and self._is_tame(code, insn):
                    forms.setdefault((insn.operation, insn.form, insn.sets_flags), []).append(code)
        self.forms = list(forms.values())
        self.accesses = [codes for codes in self.forms if decode(codes[0]).accesses_memory]

    def _is_tame(self, code, insn):
        kept = {*BASES, INDEX}
        if insn.operation == "LDM" and code & 7:
            return False
        if insn.accesses_memory and (insn.rn not in (*BASES, ZERO) or insn.rm not in (INDEX, ZERO)):
            return False
        return insn.operation == "SUB_SP" or not (insn.branches or {insn.rd, insn.ra} & kept)

    def instruction(self):
        rng = self.rng
        match rng.randrange(40):
            case 0:
                return to_bytes(random_encoding(rng, rng.choice(PATTERNS)))
            case 1:  # adds or subs of a base
                return to_bytes(0x3000 | rng.getrandbits(12) & 0x093C)
            case 2 | 3 | 4 | 5 | 6 | 7:  # ldr or str of r4 to r7, near r0 or r1
                return to_bytes(0x6004 | rng.getrandbits(12) & 0x0FCB)
            case 8 | 9 | 10 | 11:  # any of the 16-bit operations on r4 to r7, which set flags
                return to_bytes(0x4024 | rng.getrandbits(10))
            case number:
                return to_bytes(rng.choice(rng.choice(self.forms if number % 3 else self.accesses)))

    def statement(self):
        rng, body = self.rng, self.instruction()
        match rng.randrange(20):
            case 0:
                return to_bytes(0xBF08 | rng.randrange(14) << 4) + body
            case 1:
                return to_bytes(0xD000 | rng.randrange(14) << 8 | len(body) // 2 - 1) + body
            case 2:  # cbz or cbnz
                return to_bytes(0xB104 | rng.getrandbits(1) << 11 | len(body) // 2 - 1 << 3) + body
            case 3:  # a call, and a branch over the function
                body = rng.choice(RETURNS)
                return to_bytes(0xF000_F801) + to_bytes(0xE000 | len(body) // 2 - 1) + body
            case _:
                return body

    def loop(self):
        body = b"".join(self.statement() for _ in range(self.rng.randrange(1, 25)))
        return body + to_bytes(0xE000 | -(len(body) + 4) // 2 & 0x7FF)

    def registers(self, places):
        rng = self.rng
        values = {name: random_word(rng) for name in REGISTERS} | {f"r{INDEX}": rng.randrange(9)}
        for base, place in zip(BASES, places, strict=True):
            misalignment = rng.randrange(4) * (rng.random() < 0.1)
            values[REGISTERS[base]] = place + 4 * rng.randint(-40, 40) + misalignment
        return values | {"xpsr": values["xpsr"] & 0xF80F_0000}


def has_code(process):
    maps = Path(f"/proc/{process.child.pid}/maps").read_text().splitlines()
    anonymous = {fields[1] for fields in map(str.split, maps) if len(fields) == 5}
    assert "rwxp" not in anonymous
    return "r-xp" in anonymous


@pytest.mark.parametrize("loops", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_random_loops_run_alike_compiled_or_not(start, decode, loops):
    rng = random.Random(loops)
    machines = [start(hot_runs=runs) for runs in (0, 1, 3)]
    writer, contents, reasons = Writer(decode, rng), rng.randbytes(ALL_RAM[1]), []
    for machine in machines:
        machine.write(RAM, contents)
        machine.write(FLASH, contents)
    for _ in range(loops):
        code, limit = writer.loop(), rng.choice([0, LIMIT])
        pc = (RAM + 0x4000 if rng.random() < 0.05 else FLASH + 0x1000) + 2 * rng.randrange(128)
        for machine in machines:
            enable_fpu(machine)
            machine.write(pc, code)
            machine.watch_stack(limit)
        places = [rng.choice(EDGES if rng.random() < 0.25 else MIDDLES) for _ in BASES]
        for _ in range(5):
            registers, budget = writer.registers(places) | {"pc": pc}, rng.randrange(1, 700)
            ends = []
            for machine in machines:
                machine.set_registers(registers)
                ends.append((machine.run(budget), machine.registers()))
            assert ends[0] == ends[1] == ends[2], f"{code.hex()} from {registers}"
            reasons.append(ends[0][0].reason)
        assert len({machine.read(*ALL_RAM) for machine in machines}) == 1, code.hex()
    assert reasons.count(Reason.BUDGET) > len(reasons) / 3
    assert {Reason.BAD_READ, Reason.BAD_WRITE, Reason.STACK_OVERFLOW} < set(reasons)


@pytest.mark.parametrize("loops", [150, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_compiled_profile_has_the_figures_of_a_detailed_one(start, decode, loops):
    rng, interpreted, compiled = random.Random(loops), start(hot_runs=0), start(hot_runs=1)
    writer, flash_read = Writer(decode, rng), 0
    for _ in range(loops):
        code, pc = writer.loop(), FLASH + 0x1000 + 2 * rng.randrange(128)
        functions = [pc + 2 * rng.randrange(len(code) // 2) for _ in range(rng.randrange(1, 8))]
        within, ends = rng.choice([None, functions[0]]), []
        places = [rng.choice([*MIDDLES, FLASH + 0x8000]) for _ in BASES]
        runs = [(writer.registers(places) | {"pc": pc}, rng.randrange(1, 900)) for _ in range(3)]
        for machine in (interpreted, compiled):
            enable_fpu(machine)
            machine.write(pc, code)
            machine.watch_stack(LIMIT)
            machine.start_profile(functions, within, detailed=machine is interpreted)
            stops = []
            for registers, budget in runs:
                machine.set_registers(registers)
                stops.append(machine.run(budget))
                if len(stops) == 1:  # later, the host has jumped, from no instruction in particular
                    calls = machine.call_stack()
            profile = machine.profile()
            paths = [(path.functions, path.calls, path.own_cycles) for path in profile.paths]
            read = profile.bytes_read["flash"]
            ends.append((stops, paths, read, profile.stack_peak, calls))
        assert ends[0] == ends[1], code.hex()
        assert_causes_add_up(interpreted.profile())
        flash_read += ends[0][2]
    assert flash_read > 10 * loops


@pytest.mark.parametrize(
    "access",
    [
        "ldrb r1, [r0]",
        "strh r1, [r0]",
        "ldr r1, [r0, r2]",
        "ldrd r1, r3, [r0]",
        "stm r0, {r1, r3-r7}",
        "vldm r0, {s0-s31}",
        "ldr r1, [r0]; str r1, [r0, #64]; ldrb r1, [r0, #-61]",
    ],
)
@pytest.mark.parametrize("stride", [4, -4])
def test_a_walk_out_of_memory_stops_at_the_same_byte(start, access, stride):
    program, ends = Program(f"1: {access}; add r0, #{stride}; b 1b"), []
    for machine in (start(hot_runs=0), start(hot_runs=1)):
        enable_fpu(machine)
        machine.watch_stack(SLOW_RAM + (1 << 16))  # so that no store is the stack's deepest
        program.load(machine, r0=SLOW_RAM, r1=0x1234_5678)
        ends.append((machine.run(1 << 20), machine.registers(), machine.read(*ALL_RAM)))
    assert ends[0] == ends[1]
    assert ends[0][0].reason in (Reason.BAD_READ, Reason.BAD_WRITE)


@INTERPRETED_AND_COMPILED
@pytest.mark.parametrize("stores", ["str r1, [r0]; str r1, [r0, #4]", "strd r1, r2, [r0]"])
def test_a_word_counts_as_stack_beside_one_that_does_not(machine, stores):
    program = Program(f"{stores}; bkpt").load(machine)
    machine.watch_stack(LIMIT)
    for address, lowest in [(RAM, None), (LIMIT - 4, LIMIT)]:
        machine.set_registers({"pc": program.base, "r0": address})
        assert run_to_breakpoint(machine).lowest_stack_write == lowest


COUNTING = Program("""
    1: adr r2, 2f + 1; blx r2; subs r1, #1; bne 1b; bkpt
    .balign 4; 2: step: adds r0, #1; bx lr
""")


def test_the_host_may_rewrite_compiled_code(start):
    machine = start()
    COUNTING.load(machine, r1=1000)
    run_to_breakpoint(machine)
    machine.write(COUNTING["step"], struct.pack("<B", 7))
    machine.set_registers({"pc": FLASH, "r1": 1000})
    run_to_breakpoint(machine)
    assert machine.registers()["r0"] == 8000


def test_hot_code_is_compiled_unless_the_host_refuses_memory(simulator):
    stops = []
    for refuses in (False, True):
        process = Process(simulator)
        machine = Machine(process, CHIP)
        if refuses:
            resource.prlimit(process.child.pid, resource.RLIMIT_AS, (1, 1))
        COUNTING.load(machine, r1=1000)
        machine.run(20)
        assert not has_code(process)
        stops.append((run_to_breakpoint(machine), machine.registers()))
        assert (has_code(process), process.close()) == (not refuses, 0)
    assert stops[0] == stops[1]


def test_more_compiled_code_than_there_is_room_for(start):
    program, ends = Program("1: .rept 200000; vldm r0, {s0-s31}; .endr; b.w 1b"), []
    for machine in (start(hot_runs=0), start(hot_runs=1)):
        enable_fpu(machine)
        program.load(machine, r0=RAM)
        ends.append(machine.run(250_000))
    assert ends[0] == ends[1]
