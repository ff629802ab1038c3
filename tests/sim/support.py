"""A small chip, and the means to put assembly on it."""

import functools
import subprocess
import tempfile
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from pqrig.runner.firmware.memory_map import MemoryMap, Region
from pqrig.runner.sim.machine import CPU_FOLDER, Machine, Reason

FLASH = 0x0800_0000
RAM = 0x2000_0000
SLOW_RAM = 0x2001_0000
STACK_TOP = SLOW_RAM
CPACR = 0xE000_ED88

REGIONS = (
    Region("flash", FLASH, 1 << 20, read_only=True, bank=0),
    Region("ram", RAM, 1 << 16, bank=1),
    Region("slow", SLOW_RAM, 1 << 16, bank=2, read_latency=1),
)
CHIP = MemoryMap(REGIONS)
CORTEX_M4 = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
INTERPRETED_AND_COMPILED = pytest.mark.parametrize(
    "hot_runs", [0, 1], ids=["interpreted", "compiled"]
)


def build_simulator(program, *flags, compiler="cc"):
    sources = sorted(CPU_FOLDER.glob("*.c"))
    warnings = ["-std=gnu11", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([compiler, *warnings, *flags, *sources, "-o", program, "-lm"], check=True)
    return program


class Process:
    """The plainest transport."""

    def __init__(self, program, hot_runs=None):
        command = [program] if hot_runs is None else [program, str(hot_runs)]
        self.child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, data):
        self.child.stdin.write(data)
        self.child.stdin.flush()

    def receive(self, count):
        return self.child.stdout.read(count)

    def close(self):
        self.child.communicate(timeout=10)
        return self.child.returncode


class Program:
    """Assembly, with statements parted by newlines or semicolons, linked to start at `base`."""

    def __init__(self, source, base=FLASH):
        self.base = base
        self.code, self.labels, self.functions = _assemble(source, base)

    def __getitem__(self, label):
        return self.labels[label]

    def load(self, machine: Machine, **registers):
        machine.write(self.base, self.code)
        machine.set_registers({"pc": self.base, "sp": STACK_TOP, **registers})
        return self


@functools.cache
def _assemble(source, base):
    prelude = """
        .syntax unified; .thumb
        .macro function name; .type \\name, %function; \\name: ; .endm
    """
    with tempfile.TemporaryDirectory() as folder:
        unlinked, linked = Path(folder, "program.o"), Path(folder, "program.elf")
        assembler = ["arm-none-eabi-as", *CORTEX_M4, "-o", unlinked]
        subprocess.run(assembler, input=f"{prelude}\n{source}\n", text=True, check=True)
        linker = ["arm-none-eabi-ld", f"-Ttext={base:#x}", f"--entry={base:#x}", "-o", linked]
        subprocess.run([*linker, unlinked], check=True)
        with linked.open("rb") as file:
            elf = ELFFile(file)
            symbols = list(elf.get_section_by_name(".symtab").iter_symbols())
            labels = {symbol.name: symbol["st_value"] & ~1 for symbol in symbols}
            names = [symbol.name for symbol in symbols if symbol["st_info"]["type"] == "STT_FUNC"]
            functions = {labels[name]: name for name in names}
            return elf.get_section_by_name(".text").data(), labels, functions


def read_word(machine, address):
    return int.from_bytes(machine.read(address, 4), "little")


def write_word(machine, address, value):
    machine.write(address, value.to_bytes(4, "little"))


def enable_fpu(machine):
    write_word(machine, CPACR, 0xF << 20)


def run_to_breakpoint(machine, budget=1_000_000):
    stop = machine.run(budget)
    assert stop.reason is Reason.BREAKPOINT, str(stop)
    return stop


def assert_causes_add_up(profile):
    for address, cost in profile.instructions.items():
        assert cost.cycles == cost.count + sum(cost.extra.values()), (hex(address), cost)
    for path in profile.paths:
        assert path.own_cycles == path.own_instructions + sum(path.extra.values()), path
