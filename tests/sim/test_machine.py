"""The client, the protocol, and what hostile programs and requests can do to the process."""

import random
import shutil
import struct

import pytest
from pqrig.runner.firmware.memory_map import MemoryMap, Mirror, Region, RegisterBlock, Timer
from pqrig.runner.sim.machine import REGISTERS, Machine, Reason, SimulatorError
from pqrig.runner.sim.process import OPTIMISATION
from sim.encodings import PATTERNS, random_encoding, random_float, random_word, to_bytes
from sim.support import (
    CHIP,
    CPACR,
    FLASH,
    RAM,
    REGIONS,
    STACK_TOP,
    Process,
    Program,
    build_simulator,
    enable_fpu,
    run_to_breakpoint,
)


def test_reset_starts_from_the_vector_table(machine):
    program = Program(f".word {STACK_TOP}, begin; function begin; adds r0, #1; bkpt").load(machine)
    for _ in range(2):
        machine.reset(FLASH)
        stop = run_to_breakpoint(machine)
        assert (stop.pc, stop.sp, stop.cycles) == (program["begin"] + 2, STACK_TOP, 2)
        assert machine.registers()["r0"] == 1


def test_a_reset_vector_needs_its_thumb_bit(machine):
    machine.write(FLASH, struct.pack("<II", STACK_TOP, FLASH + 8))
    machine.reset(FLASH)
    stop = machine.run(1)
    assert (stop.reason, stop.detail, stop.pc) == (Reason.ARM_STATE, FLASH + 8, FLASH + 8)


def test_registers_round_trip(machine):
    values = {name: 4 * number for number, name in enumerate(REGISTERS)}
    values |= {"xpsr": 0xFF0F_FC00, "fpscr": 0xF7C0_009F}
    machine.set_registers(values)
    assert machine.registers() == values


def test_a_large_memory(start):
    machine = start(MemoryMap((*REGIONS, Region("large", 0x6000_0000, 64 << 20))))
    data = random.Random(1).randbytes(3 << 20)
    end = 0x6000_0000 + (64 << 20)
    machine.write(end - len(data), data)
    Program("ldr r0, [r0, #-4]; bkpt").load(machine, r0=end)
    run_to_breakpoint(machine)
    assert machine.registers()["r0"] == int.from_bytes(data[-4:], "little")
    assert machine.read(end - len(data), len(data)) == data


def test_more_code_than_the_cache_holds(machine):
    Program("1: .rept 300000; adds r0, #1; .endr; subs r1, #1; it ne; bne.w 1b; bkpt").load(machine)
    machine.set_registers({"r1": 3})
    run_to_breakpoint(machine)
    assert machine.registers()["r0"] == 900_000


@pytest.mark.parametrize(
    ("memory_map", "message"),
    [
        (MemoryMap((*REGIONS, Region("twin", RAM + 4, 4))), "map twin: it overlaps"),
        (MemoryMap((Region("odd", 2, 4),)), "map odd: .* whole words"),
        (MemoryMap((Region("top", 0xFFFF_FF00, 0x200),)), "map top: .* address space"),
        (MemoryMap((Region("vast", 0, 1 << 30),)), "map vast: .* 256 MiB"),
        (MemoryMap((Region("minus", -4, 4),)), "map minus: a number is out of range"),
        (MemoryMap(tuple(Region(f"r{n}", 4 * n, 4) for n in range(17))), "map r16: .* 16 regions"),
        (MemoryMap((), (RegisterBlock("rcc", 0, 8192),)), "map rcc: .* 4 KiB"),
        (MemoryMap((), (RegisterBlock("rcc", 0, 8, {8: 1}),)), "map rcc: a reset value"),
        (MemoryMap((), (RegisterBlock("rcc", 0, 8, {}, (Mirror(0, 0, 1),)),)), "map rcc: a mirror"),
        (MemoryMap((), (), Timer(0x4000_0000, 0, 1)), "map the timer: .* switch it on"),
    ],
)
def test_a_bad_map_is_refused(start, memory_map, message):
    with pytest.raises(SimulatorError, match=message):
        start(memory_map)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda machine: machine.read(RAM - 1, 2), "read 2 bytes at 0x1fffffff: not all"),
        (lambda machine: machine.write(FLASH + (1 << 20) - 1, b"ab"), "write 2 bytes"),
        (lambda machine: machine.set_registers({"r16": 0}), "no register r16"),
        (lambda machine: machine.set_registers({"r0": 1 << 32}), "out of range"),
        (lambda machine: machine.run(-1), "out of range"),
        (lambda machine: machine.reset(0), "vector table"),
        (lambda machine: machine.profile(), "never started"),
        (lambda machine: machine.call_stack(), "profiling is off"),
        (lambda machine: machine.start_profile(range(0, 140_000, 2)), "65536 functions"),
        (lambda machine: machine.leaks(), "never started"),
        (lambda machine: machine.classify(RAM, 4), "taint tracking is off"),
        (lambda machine: machine.clear_shadow(), "taint tracking is off"),
        (lambda machine: machine.start_taint(FLASH, FLASH + 1), "the same address"),
        (lambda machine: (machine.start_taint(0, 2), machine.classify(RAM - 1, 2)), "not all"),
        (lambda machine: (machine.start_taint(0, 2), machine.read_shadow(CPACR, 4)), "not all"),
    ],
)
def test_a_bad_request_is_refused_and_the_machine_lives(machine, request_, message):
    with pytest.raises(SimulatorError, match=message):
        request_(machine)
    assert machine.read(FLASH + (1 << 20) - 1, 1) == b"\0"


def test_a_simulator_that_has_gone_is_reported():
    class Gone:
        def send(self, data):
            pass

        def receive(self, count):
            return b""

    with pytest.raises(SimulatorError, match="the simulator has ended"):
        Machine(Gone(), CHIP)


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    """Unoptimised, so this also shows that nothing relies on tail calls."""
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-O0"]
    flags.append("-Dalways_inline=unused")  # inlining under the sanitizers is slow to compile
    return build_simulator(tmp_path_factory.mktemp("sanitized") / "m4sim", *flags)


def run_random_code(machine, seed, runs, before_run=lambda run, pc: None):
    """Jumps about in random instructions, in flash and RAM. Returns every stop."""
    rng = random.Random(seed)
    enable_fpu(machine)
    for base in (FLASH, RAM):
        code = (random_encoding(rng, rng.choice(PATTERNS)) for _ in range(8000))
        machine.write(base, b"".join(map(to_bytes, code)))
    edges = [edge for region in REGIONS for edge in (region.base, region.base + region.size)]
    places = [*edges, RAM + 2000, FLASH + 2000, CPACR, 0xE000_1000, 0]

    def value():
        near = rng.choice(places) + rng.randint(-8, 8) * rng.choice([1, 4]) & 0xFFFF_FFFF
        return rng.choice([near, near, random_word(rng), random_float(rng)])

    values, stops = [value() for _ in range(1000)], []
    for run in range(runs):
        pc = rng.choice([FLASH, RAM]) + rng.randrange(28_000)
        if run % 500 == 0:
            machine.reset(FLASH)
            enable_fpu(machine)
            machine.watch_stack(rng.choice([0, RAM + 2000]))
        if run % 1000 == 0:
            machine.start_profile(
                range(FLASH, FLASH + 28_000, 40), rng.choice([None, pc]), run % 2000 == 0
            )
        registers = dict(zip(REGISTERS, rng.choices(values, k=len(REGISTERS)), strict=True))
        machine.set_registers(registers | {"pc": pc})
        before_run(run, pc)
        stops.append(machine.run(rng.choice([5, 1000])))
    return stops


@pytest.mark.parametrize("runs", [6000, pytest.param(100_000, marks=pytest.mark.slow)])
@pytest.mark.ci
def test_random_code_harms_nothing_and_runs_alike_in_every_build(start, sanitized, runs):
    stops = run_random_code(start(program=sanitized, hot_runs=1), 1, runs)
    assert stops == run_random_code(start(hot_runs=0), 1, runs)
    assert len({stop.reason for stop in stops}) >= 11


def run_tainted_code(machine, runs, with_marking):
    """The stops and leaks of random code with secrets all over it."""
    rng, leaks = random.Random(4), []

    def before_run(run, pc):
        if run % 500 == 0:
            leaks.extend(machine.leaks() if run else [])
            machine.start_taint(0, 2)
            machine.write_shadow(RAM + 20_000, rng.randbytes(1 << 16))
        if with_marking and run % 5 == 0:
            machine.start_taint(*rng.sample([pc, pc + 2], 2))
        machine.set_register_shadows({name: random_word(rng) for name in rng.sample(REGISTERS, 9)})

    return run_random_code(machine, 1, runs, before_run), leaks


@pytest.mark.parametrize("runs", [3000, pytest.param(50_000, marks=pytest.mark.slow)])
@pytest.mark.ci
def test_taint_tracking_harms_nothing_and_changes_no_run(start, sanitized, runs):
    stops, leaks = run_tainted_code(start(program=sanitized), runs, with_marking=False)
    assert (stops, leaks) == run_tainted_code(start(), runs, with_marking=False)
    assert stops == run_random_code(start(), 1, runs)
    assert {leak.kind for leak in leaks} == {"branch", "address", "division"}


def test_a_program_may_classify_any_range(start, sanitized):
    machines = start(program=sanitized), start()
    first, second = (run_tainted_code(machine, 600, with_marking=True) for machine in machines)
    assert first == second


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_clang_builds_the_same_simulator(start, tmp_path):
    program = build_simulator(tmp_path / "m4sim", *OPTIMISATION, compiler="clang")
    assert run_random_code(start(program=program), 2, 20_000) == run_random_code(start(), 2, 20_000)


def test_random_requests_harm_nothing(sanitized):
    rng, answers = random.Random(3), set()
    numbers = [0, 1, 2, 4, 15, 49, 50, 4096, RAM, FLASH, CPACR, 2**31, 2**32 - 4, 2**32 - 1]
    for _ in range(10):
        process = Process(sanitized)
        for _ in range(500):
            command, words = rng.randrange(29), rng.choices(numbers, k=rng.randrange(8))
            if command == 10:  # a run must end, so its budget is small
                words = [rng.randrange(300), 0]
            payload = struct.pack(f"<{len(words)}I", *words) + bytes(rng.choice([0, 0, 0, 1]))
            process.send(struct.pack("<II", command, len(payload)) + payload)
            refused, size = struct.unpack("<II", process.receive(8))
            assert len(process.receive(size)) == size
            answers.add((command, refused))
        assert process.close() == 0
    assert len(answers) > 44


def test_an_overlong_request_ends_the_process(simulator):
    process = Process(simulator)
    process.send(struct.pack("<II", 6, 2**32 - 1))
    assert process.receive(100).endswith(b"the request is too long")
    assert process.close() == 1
