"""Every form of every instruction, compared with Unicorn on random operands."""

import itertools
import random

import pytest
from pqrig.runner.sim.machine import REGISTERS, Reason
from sim.encodings import (
    STOPPING,
    ZERO,
    examples_by_form,
    form_of,
    random_encoding,
    random_float,
    random_word,
    to_bytes,
)
from sim.oracle import Oracle
from sim.support import (
    CHIP,
    FLASH,
    INTERPRETED_AND_COMPILED,
    REGIONS,
    SLOW_RAM,
    Program,
    enable_fpu,
)
from unicorn import UC_ERR_EXCEPTION, UC_ERR_FETCH_PROT, UC_ERR_FETCH_UNMAPPED

pytestmark = INTERPRETED_AND_COMPILED

CODE = range(FLASH + 0x2000, FLASH + 0xFE000, 10)  # a fresh place each time, aligned or not
WINDOW = (SLOW_RAM - 0x1000, 0x3000)  # all that an access can reach, across two regions
FPSCR_BITS = 0xF7C0_009F
APSR_BITS = 0xF80F_0000
ROUNDING_MODE = 3 << 22
# Unicorn stops with an error when a branch has led to where it cannot fetch.
LANDED_NOWHERE = {UC_ERR_FETCH_UNMAPPED, UC_ERR_FETCH_PROT, UC_ERR_EXCEPTION}


class Pair:
    """The simulator and the oracle, kept in step."""

    def __init__(self, machine, seed):
        self.machine, self.oracle, self.rng = machine, Oracle(CHIP), random.Random(seed)
        self.places = iter(CODE)
        enable_fpu(machine)
        for region in REGIONS:
            self.write(region.base, self.rng.randbytes(region.size))
        self.words = [random_word(self.rng) for _ in range(4096)]
        self.floats = [random_float(self.rng) for _ in range(4096)]

    def write(self, address, data):
        self.machine.write(address, data)
        self.oracle.write(address, data)

    def random_registers(self):
        rng = self.rng
        state = [rng.getrandbits(32) & APSR_BITS, rng.getrandbits(32) & FPSCR_BITS & ~0xFF]
        values = [*rng.choices(self.words, k=16), *state, *rng.choices(self.floats, k=32)]
        registers = dict(zip(REGISTERS, values, strict=True))
        return registers | {"sp": registers["sp"] & ~3}

    def compare(self, code, count, registers, *, branches=False, memory=True):
        """Runs `count` instructions on both. False if the operands made the simulator fault."""
        if registers["pc"] in CODE:
            self.write(registers["pc"], code)
        if memory:  # compiled code leaves an access to its handler until the region is known
            before = self.machine.read(*WINDOW)
            self.machine.set_registers(registers)
            self.machine.run(count)
            self.machine.write(WINDOW[0], before)
        self.machine.set_registers(registers)
        stop = self.machine.run(count)
        if stop.reason is not Reason.BUDGET:
            assert stop.reason not in (Reason.UNDEFINED, Reason.FPU_OFF), code.hex()
            self.oracle.write(WINDOW[0], self.machine.read(*WINDOW))
            return False
        ours = self.machine.registers()
        if branches and 0 <= ours["pc"] - registers["pc"] < len(code):
            return False  # Unicorn cannot be told to stop at an instruction's second visit
        error = self.oracle.run(registers, ours["pc"], count)
        theirs = self.oracle.registers()
        theirs["sp"] &= ~3  # Unicorn's SP has the two low bits that the chip's lacks
        assert error is None or (branches and error in LANDED_NOWHERE), (code.hex(), error)
        assert ours == theirs, f"{code.hex()} from {registers}"
        assert not memory or self.machine.read(*WINDOW) == self.oracle.read(*WINDOW), code.hex()
        return True

    def compare_one(self, encoding, insn, condition):
        rng, registers = self.rng, self.random_registers() | {"pc": next(self.places)}
        if insn.accesses_memory:
            if insn.rm < ZERO:
                registers[REGISTERS[insn.rm]] = rng.randrange(32) * 4
            if insn.rn < ZERO:
                misalignment = rng.choice([0, 0, rng.randrange(4)]) if insn.rn != 13 else 0
                registers[REGISTERS[insn.rn]] = SLOW_RAM + rng.randrange(64) * 4 + misalignment
        if insn.operation == "VCVT_FROM_FIXED" and encoding >> 17 & 1:
            registers["fpscr"] &= ~ROUNDING_MODE  # Unicorn obeys it; the manual says not to
        if insn.operation == "VMSR":
            registers[REGISTERS[insn.rm]] &= FPSCR_BITS  # Unicorn keeps bits of other cores
        if insn.operation == "MRS":
            registers["fpscr"] = 0  # which keeps the oracle's CONTROL as it is at reset
        prefix = b"" if condition is None else to_bytes(0xBF08 | condition << 4)
        count = 1 + bool(prefix)
        code = prefix + to_bytes(encoding)
        compared = self.compare(
            code, count, registers, branches=insn.branches, memory=insn.accesses_memory
        )
        if insn.operation in ("MSR", "CPS", "LDREX"):  # they leave state that no register shows
            self.machine.reset(FLASH)
            enable_fpu(self.machine)
        return compared


def sweep(machine, decode, seed, in_it_block, cases):
    """Compares each form `cases` times, and returns the forms."""
    pair = Pair(machine, seed)
    examples = examples_by_form(decode, pair.rng, 1500, 0x08 if in_it_block else 0)
    for form, candidates in examples.items():
        if form[0] == "IT":  # means nothing alone: see test_it_blocks
            continue
        outcomes = (
            pair.compare_one(
                *pair.rng.choice(candidates), pair.rng.randrange(15) if in_it_block else None
            )
            for _ in range(20 * cases)
        )
        assert len(list(itertools.islice(filter(None, outcomes), cases))) == cases, form
    return set(examples)


@pytest.mark.ci
def test_every_form_that_the_decoder_can_produce(machine, decode):
    compared = sweep(machine, decode, seed=1, in_it_block=False, cases=20)

    assert {form[0] for form in compared} == set(decode.operations) - STOPPING
    rng = random.Random(2)
    wide = (rng.randrange(0xE800_0000, 1 << 32) for _ in range(100_000))
    for encoding in itertools.chain(range(0xE800), wide):
        insn = decode(encoding)
        assert insn.operation in STOPPING or form_of(encoding, insn) in compared, hex(encoding)


def test_every_form_under_a_condition(machine, decode):
    compared = sweep(machine, decode, seed=3, in_it_block=True, cases=4)

    forbidden = {"IT", "CBZ", "CBNZ", "B_COND", "CPS"}
    assert {form[0] for form in compared} == set(decode.operations) - STOPPING - forbidden


@pytest.mark.slow
@pytest.mark.parametrize("in_it_block", [False, True])
def test_every_form_at_length(machine, decode, in_it_block):
    assert sweep(machine, decode, seed=4, in_it_block=in_it_block, cases=200)


def test_it_blocks(machine, decode):
    """Every condition and mask, over instructions that may themselves change the flags."""
    pair = Pair(machine, seed=5)
    patterns = ["00..............", "010000..........", "1110101.....0...0....0.......0.."]
    headers = [code for code in range(0xBF00, 0xC000) if decode(code).operation == "IT"]
    assert len(headers) == 14 * 15 + 4
    for header in headers * 4:
        drawn = (random_encoding(pair.rng, pair.rng.choice(patterns)) for _ in itertools.count())
        lawful = (code for code in drawn if decode(code, 0x01).operation != "UNDEFINED")
        code = b"".join(map(to_bytes, [header, *itertools.islice(lawful, 5)]))
        pc, _, _ = itertools.islice(pair.places, 3)
        assert pair.compare(code, 6, pair.random_registers() | {"pc": pc}, memory=False)


FLOAT_OPERATIONS = [
    *(f"{name}.f32 s0, s1, s2" for name in ["vadd", "vsub", "vmul", "vnmul", "vdiv"]),
    *(f"v{name}.f32 s0, s1, s2" for name in ["mla", "mls", "nmla", "nmls"]),
    *(f"v{name}.f32 s0, s1, s2" for name in ["fma", "fms", "fnma", "fnms"]),
    *(f"{name} s0, s1" for name in ["vsqrt.f32", "vcmp.f32", "vcmpe.f32"]),
    *(f"{name} s0, s1" for name in ["vcvtb.f16.f32", "vcvtb.f32.f16", "vcvtt.f32.f16"]),
    *(f"{name}.{to}.f32 s0, s1" for name in ["vcvt", "vcvtr"] for to in ["s32", "u32"]),
    *(f"vcvt.f32.{source} s0, s1" for source in ["s32", "u32"]),
    *(f"vcvt.{to}.f32 s0, s0, #7" for to in ["s16", "u16", "s32", "u32"]),
    "vmul.f32 s0, s1, s2; vfms.f32 s0, s1, s2",  # leaves only the product's rounding error
]


@pytest.mark.parametrize("rounds", [1, pytest.param(40, marks=pytest.mark.slow)])
def test_floating_point_in_bulk(machine, rounds):
    """Rare roundings need many operands, so a loop on the chip goes through a table of them."""
    pair, rows = Pair(machine, seed=6), 3000
    body = "".join(
        f"""{index}: vldm r0, {{s0-s2}}; ldr r3, [r0, #12]; vmsr fpscr, r3; {operation}
            vmrs r3, fpscr; vmov r4, s0; adds r0, #16; stm r1!, {{r3, r4}}
            subs r2, #1; bne {index}b; end{index}: b .; start{index + 1}:
        """
        for index, operation in enumerate(FLOAT_OPERATIONS)
    )
    program = Program(f"start0: {body}")
    pair.write(FLASH, program.code)
    for _ in range(rounds):
        table = []
        for _ in range(rows):
            operands = [random_float(pair.rng) for _ in range(3)]
            if pair.rng.random() < 0.2:
                operands[2] = operands[1] ^ pair.rng.getrandbits(3) ^ pair.rng.getrandbits(1) << 31
            table += [*operands, pair.rng.getrandbits(5) << 22]
        pair.write(CODE.start, b"".join(word.to_bytes(4, "little") for word in table))
        for index, operation in enumerate(FLOAT_OPERATIONS):
            registers = {
                "pc": program[f"start{index}"],
                "r0": CODE.start,
                "r1": SLOW_RAM,
                "r2": rows,
            }
            machine.set_registers(registers)
            assert machine.run(12 * rows).pc == program[f"end{index}"]
            assert pair.oracle.run(registers, program[f"end{index}"], 0) is None
            ours, theirs = (
                memoryview(side.read(SLOW_RAM, 8 * rows)).cast("Q")
                for side in (machine, pair.oracle)
            )
            wrong = [
                [hex(value) for value in (*table[4 * row : 4 * row + 4], ours[row], theirs[row])]
                for row in range(rows)
                if ours[row] != theirs[row]
            ]
            assert not wrong, operation
