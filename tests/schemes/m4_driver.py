"""Builds bundled code for the Cortex-M4, and calls its functions on the simulator."""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from elftools.elf.elffile import ELFFile
from pqrig.runner.firmware.memory_map import MemoryMap, Region
from pqrig.runner.sim.machine import Machine
from sim.support import (
    CORTEX_M4,
    FLASH,
    RAM,
    Process,
    build_simulator,
    enable_fpu,
    run_to_breakpoint,
    write_word,
)

HERE = Path(__file__).parent
SCHEMES = HERE.parents[1] / "schemes"
FLAGS = ["-O3", "-std=gnu11", *CORTEX_M4, "-Wall", "-Wextra", "-Werror", "-Wa,--fatal-warnings"]
HASHING = ("keccak", "fips202", "sp800-185")

RAM_BYTES = 384 << 10
BUFFERS = RAM + (4 << 10)
STACK_LIMIT = RAM + (192 << 10)
STACK_TOP = RAM + RAM_BYTES
FENCE = b"\xa5" * 16

CALLEE_SAVED = [*(f"r{n}" for n in range(4, 12)), *(f"s{n}" for n in range(16, 32))]


@functools.cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="pqrig-m4-")


@functools.cache
def _simulator():
    return build_simulator(Path(_scratch().name, "m4sim"), "-O1")


def overlay(family, names=("ref", "m4")):
    """Links to the files of these folders, later ones replacing earlier ones."""
    files = {}
    for name in names:
        for path in (SCHEMES / family / name).iterdir():
            files[path.stem if path.suffix in (".c", ".S") else path.name] = path
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    for path in files.values():
        (folder / path.name).symlink_to(path)
    return folder


def _compile(folder, sources, *flags):
    command = ["arm-none-eabi-gcc", *FLAGS, *flags, "-c", *sources]
    subprocess.run(command, cwd=folder, check=True)
    return sorted(folder.glob("*.o"))


@functools.cache
def _common():
    folder = overlay("common")
    sources = [path for path in folder.glob("*.[cS]") if path.name.startswith(HASHING)]
    return folder, _compile(folder, [*sources, HERE / "m4_driver.c"], f"-I{folder}")


def link(objects):
    elf = Path(tempfile.mkdtemp(dir=_scratch().name), "image.elf")
    layout = f"-Wl,-Ttext={FLASH:#x},-Tbss={RAM:#x},--entry=returned"
    command = ["arm-none-eabi-gcc", *CORTEX_M4, "-nostartfiles", layout, *objects, "-o", elf]
    # Squirrels' signer is never called here, but it names malloc and sqrt.
    subprocess.run([*command, "--specs=nosys.specs", "-lm"], check=True)
    return elf


@functools.cache
def hashing_image():
    return link(_common()[1])


@functools.cache
def scheme_image(family, define, names=("ref", "m4")):
    common, hashing = _common()
    folder = overlay(family, names)
    sources = sorted(folder.glob("*.[cS]"))
    return link([*_compile(folder, sources, f"-I{common}", f"-D{define}"), *hashing])


def qtesla_image(number, names=("ref", "m4")):
    return scheme_image("qtesla", f"QTESLA_SET={number}", names)


class Buffer:
    """Bytes for a call to work on, `misalignment` past a word boundary, between two fences."""

    def __init__(self, content, misalignment=0):
        self.data = content.tobytes() if isinstance(content, np.ndarray) else bytes(content)
        self.misalignment = misalignment

    def numbers(self, dtype=np.int32):
        return np.frombuffer(self.data, dtype).astype(np.int64)


class Chip:
    def __init__(self, image, read_latency=0, more_regions=()):
        flash = Region("flash", FLASH, 1 << 20, read_only=True)
        ram = Region("ram", RAM, RAM_BYTES, bank=1, read_latency=read_latency)
        self.process = Process(_simulator())
        self.machine = Machine(self.process, MemoryMap((flash, ram, *more_regions)))
        enable_fpu(self.machine)
        with image.open("rb") as file:
            elf = ELFFile(file)
            symbols = elf.get_section_by_name(".symtab").iter_symbols()
            self.symbols = {symbol.name: symbol["st_value"] for symbol in symbols}
            for section in elf.iter_sections():
                if FLASH <= section["sh_addr"] < RAM:
                    self.machine.write(section["sh_addr"], section.data())
        self.cycles = self.stack = self._total_cycles = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close()

    def call(self, name, *arguments, random=b"", saved=CALLEE_SAVED):
        """Returns r0 as a signed number, updates the buffers, and sets `cycles` and `stack`.

        Fails if the function writes next to a buffer or changes a register in `saved`.
        """
        machine = self.machine
        coins = Buffer(random)
        addresses = self._place([coins, *(a for a in arguments if isinstance(a, Buffer))])
        write_word(machine, self.symbols["next_random"], addresses[coins])
        words = [addresses.get(argument, argument) % 2**32 for argument in arguments]
        sp = STACK_TOP - 16
        for index, word in enumerate(words[4:]):
            write_word(machine, sp + 4 * index, word)
        kept = {"sp": sp} | {reg: 0x5EED_0000 + index for index, reg in enumerate(saved)}
        start = {"pc": self.symbols[name], "lr": self.symbols["returned"]}
        machine.set_registers(kept | start | {f"r{n}": word for n, word in enumerate(words[:4])})
        machine.watch_stack(STACK_LIMIT)

        stop = run_to_breakpoint(machine, budget=2_000_000_000)
        self.cycles, self._total_cycles = stop.cycles - self._total_cycles, stop.cycles
        self.stack = sp - (stop.lowest_stack_write or sp)
        registers = machine.registers()
        assert {reg: registers[reg] for reg in kept} == kept
        for buffer, address in addresses.items():
            fenced = machine.read(address - len(FENCE), len(buffer.data) + 2 * len(FENCE))
            assert fenced.startswith(FENCE) and fenced.endswith(FENCE)
            buffer.data = fenced[len(FENCE) : -len(FENCE)]
        return (registers["r0"] + 2**31) % 2**32 - 2**31

    def _place(self, buffers):
        addresses = {}
        free = BUFFERS
        for buffer in dict.fromkeys(buffers):
            self.machine.write(free + buffer.misalignment, FENCE + buffer.data + FENCE)
            addresses[buffer] = free + buffer.misalignment + len(FENCE)
            free += (len(buffer.data) + 3 * len(FENCE)) // 8 * 8
        assert free <= STACK_LIMIT
        return addresses
