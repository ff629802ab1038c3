"""The promise of taint tracking, for every form of every instruction.

Two runs that differ only in secret bits end up differing only in secret bits, and if they go
different ways, reach different addresses or take different times, a leak is reported.
"""

import itertools
import random
from collections import Counter
from typing import NamedTuple

import pytest
from pqrig.runner.firmware.memory_map import MemoryMap, Region
from pqrig.runner.sim.machine import REGISTERS, Reason
from sim.encodings import (
    S0,
    STOPPING,
    ZERO,
    examples_by_form,
    random_encoding,
    random_float,
    random_word,
    to_bytes,
)
from sim.support import FLASH, enable_fpu

# Data is within reach of the code's literals. A new instruction expects the first region, so
# accesses there take the direct path, and those below it the general one.
DATA, DATA_BYTES = FLASH + 64, 1024
MIDDLE = DATA + DATA_BYTES // 2
TINY_CHIP = MemoryMap(
    (
        Region("high", MIDDLE, DATA_BYTES // 2),
        Region("low", DATA, DATA_BYTES // 2),
        Region("flash", FLASH, 64, read_only=True),
    )
)
CODE = FLASH + 8
WRITABLE_BITS = {"sp": 0xFFFF_FFFC, "pc": 0, "xpsr": 0xF80F_0000, "fpscr": 0xF7C0_009F}
FLAGS = [1 << bit for bit in (31, 30, 29, 28, 27, 19, 18, 17, 16)]
NAMES = dict(enumerate(REGISTERS[:15])) | {S0 + n: f"s{n}" for n in range(32)}
OUTSIDE_IT_ONLY = {"IT", "CBZ", "CBNZ", "B_COND", "CPS"}
# These change state that no register shows.
HIDDEN_EFFECTS = {"MSR", "CPS", "LDREX", "STREX"}


class State(NamedTuple):
    """Values, or which of their bits are secret. Memory is one long number."""

    registers: dict[str, int]
    memory: int


class Outcome(NamedTuple):
    state: State
    cycles: int


def holds(condition, xpsr):
    n, z, c, v = (bool(xpsr & flag) for flag in FLAGS[:4])
    return [z, c, n, v, c and not z, n == v, n == v and not z, True][
        condition // 2
    ] != condition % 2


class Experiment:
    def __init__(self, machine, seed):
        self.machine, self.rng = machine, random.Random(seed)
        self.words = [random_word(self.rng) for _ in range(4096)]
        self.floats = [random_float(self.rng) for _ in range(4096)]
        self.masks = [self.random_mask() for _ in range(4096)]
        self.cycles = 0
        enable_fpu(machine)

    def random_mask(self):
        rng = self.rng
        field = (1 << rng.choice([1, 1, 4, 8, 16])) - 1 << rng.randrange(32) & 0xFFFF_FFFF
        return rng.choice([field, field, rng.getrandbits(32), 0xFFFF_FFFF])

    def random_state(self):
        rng = self.rng
        status = [rng.getrandbits(32), rng.getrandbits(32) & ~0xFF]
        values = [*rng.choices(self.words, k=16), *status, *rng.choices(self.floats, k=32)]
        return State(lawful(dict(zip(REGISTERS, values, strict=True))), self.random_memory())

    def random_memory(self):
        return self.rng.getrandbits(8 * DATA_BYTES)

    def random_secrets(self, operands=()):
        """Mostly in one input alone, or one secret would hide that a rule ignores another."""
        rng = self.rng
        chosen = rng.choice([*operands, *operands, "xpsr", "many"])
        names = rng.sample(REGISTERS, 15) if chosen == "many" else [chosen]
        registers = dict.fromkeys(REGISTERS, 0) | {name: rng.choice(self.masks) for name in names}
        if registers["xpsr"]:
            registers["xpsr"] = rng.choice([rng.choice(FLAGS), rng.getrandbits(32)])
        if registers["fpscr"]:
            registers["fpscr"] = rng.getrandbits(32)
        return State(lawful(registers), rng.choice([0, self.random_memory()]))

    def twin(self, state, secrets):
        rng = self.rng
        flips = rng.choice([self.masks, self.words, [0xFFFF_FFFF]])
        registers = {
            name: value ^ (secrets.registers[name] and secrets.registers[name] & rng.choice(flips))
            for name, value in state.registers.items()
        }
        return State(registers, state.memory ^ secrets.memory & self.random_memory())

    def run(self, state, count, secrets=None):
        """None if it faults."""
        machine = self.machine
        machine.write(DATA, state.memory.to_bytes(DATA_BYTES, "little"))
        machine.set_registers(state.registers | {"pc": CODE})
        if secrets:
            machine.start_taint(0, 2)
            machine.write_shadow(DATA, secrets.memory.to_bytes(DATA_BYTES, "little"))
            machine.set_register_shadows(secrets.registers)
        stop = machine.run(count)
        cycles, self.cycles = stop.cycles - self.cycles, stop.cycles
        if stop.reason is not Reason.BUDGET:
            return None
        memory = int.from_bytes(machine.read(DATA, DATA_BYTES), "little")
        return Outcome(State(machine.registers(), memory), cycles)

    def reset(self):
        self.machine.reset(FLASH)
        enable_fpu(self.machine)
        self.cycles = 0

    def check(self, code, count, state, twin, secrets, *, resets=False, moves=False):
        """Returns the kinds of leak reported, or None if a run faulted."""
        machine = self.machine
        machine.write(CODE, code)
        first = self.run(state, count, secrets)
        shadows, kinds = machine.register_shadows(), {leak.kind for leak in machine.leaks()}
        shadow = int.from_bytes(machine.read_shadow(DATA, DATA_BYTES), "little")
        self.reset() if resets else machine.stop_taint()
        second = first and self.run(twin, count)
        if resets:
            self.reset()
        if not second:
            return None

        about = f"{code.hex()} from {state.registers} and {twin.registers}, {secrets.registers}"
        ours, theirs = first.state.registers, second.state.registers
        assert "branch" in kinds or ours["pc"] == theirs["pc"], about
        assert kinds or first.cycles == second.cycles, about
        if "branch" not in kinds:
            missed = [name for name in REGISTERS if (ours[name] ^ theirs[name]) & ~shadows[name]]
            assert not missed, about
        if "branch" not in kinds and not moves:
            assert not (first.state.memory ^ second.state.memory) & ~shadow, about
        return kinds

    def check_one(self, encoding, insn, condition):
        operands = [NAMES[n] for n in (insn.rd, insn.rn, insn.rm, insn.ra) if n in NAMES]
        if insn.operation.startswith("V"):
            operands.append("fpscr")
        if condition is not None:
            operands = [*operands, *["xpsr"] * len(operands)]
        rng, state, secrets = self.rng, self.random_state(), self.random_secrets(operands)
        if operands and rng.random() < 0.2:  # so that comparisons with zero can go either way
            state.registers[operands[0]] &= secrets.registers[operands[0]]
        addressing = [REGISTERS[n] for n in (insn.rm, insn.rn) if insn.accesses_memory and n < ZERO]
        for name in addressing:
            is_base = name == REGISTERS[insn.rn]
            skew = rng.choice([0, 0, rng.randrange(4)]) * (name != "sp")
            state.registers[name] = is_base * MIDDLE + 4 * rng.randint(-4 * is_base, 4) + skew
            secrets.registers[name] = secrets.registers[name] and rng.choice([4, 0x1C])
        if insn.operation in ("BX", "BLX"):
            state.registers[REGISTERS[insn.rm]] |= insn.rm != 13
        twin = self.twin(state, secrets)

        prefix = [] if condition is None else [0xBF08 | condition << 4]
        if insn.operation == "STREX" and rng.random() < 0.7:
            prefix.insert(0, 0xE8D0_0F4F | insn.rn << 16 | insn.ra << 12)  # LDREXB
        code = b"".join(map(to_bytes, [*prefix, encoding]))
        resets = insn.operation in HIDDEN_EFFECTS
        moves = any(state.registers[name] != twin.registers[name] for name in addressing)
        kinds = self.check(code, len(prefix) + 1, state, twin, secrets, resets=resets, moves=moves)
        if kinds is None:
            return False

        runs = {condition is None or holds(condition, s.registers["xpsr"]) for s in (state, twin)}
        if insn.accesses_memory and True in runs and (moves or False in runs):
            assert "address" in kinds or (insn.branches and "branch" in kinds), code.hex()
        return True in runs


def lawful(registers):
    return registers | {name: registers[name] & bits for name, bits in WRITABLE_BITS.items()}


def sweep(machine, decode, seed, in_it_block, cases):
    """Checks each operation in `cases` that run, and each form in some. Returns the operations."""
    experiment = Experiment(machine, seed)
    rng = experiment.rng
    examples = examples_by_form(decode, rng, 1500, 0x08 if in_it_block else 0)
    form_counts = Counter(form[0] for form in examples)
    for form, candidates in examples.items():
        wanted = max(cases // form_counts[form[0]], cases // 8)
        conditions = (rng.randrange(15) if in_it_block else None for _ in range(200 * wanted))
        outcomes = (experiment.check_one(*rng.choice(candidates), each) for each in conditions)
        assert len(list(itertools.islice(filter(None, outcomes), wanted))) == wanted, form
    return set(form_counts)


@pytest.mark.ci
@pytest.mark.parametrize("cases", [48, pytest.param(400, marks=pytest.mark.slow)])
def test_every_form(start, decode, cases):
    checked = sweep(start(TINY_CHIP), decode, seed=1, in_it_block=False, cases=cases)
    assert checked == set(decode.operations) - STOPPING


@pytest.mark.parametrize("cases", [24, pytest.param(200, marks=pytest.mark.slow)])
def test_every_form_under_a_condition(start, decode, cases):
    checked = sweep(start(TINY_CHIP), decode, seed=2, in_it_block=True, cases=cases)
    assert checked == set(decode.operations) - STOPPING - OUTSIDE_IT_ONLY


@pytest.mark.parametrize("rounds", [3, pytest.param(100, marks=pytest.mark.slow)])
def test_it_blocks(start, decode, rounds):
    """Every condition and mask, over instructions that may themselves change the flags."""
    experiment = Experiment(start(TINY_CHIP), seed=3)
    rng = experiment.rng
    patterns = ["00..............", "010000..........", "1110101.....0...0....0.......0.."]
    headers = [code for code in range(0xBF00, 0xC000) if decode(code).operation == "IT"]
    for header in headers * rounds:
        drawn = (random_encoding(rng, rng.choice(patterns)) for _ in itertools.count())
        defined = (code for code in drawn if decode(code, 0x01).operation != "UNDEFINED")
        code = b"".join(map(to_bytes, [header, *itertools.islice(defined, 5)]))
        state, secrets = experiment.random_state(), experiment.random_secrets()
        assert experiment.check(code, 6, state, experiment.twin(state, secrets), secrets) == set()
