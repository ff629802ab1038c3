"""A board: a data file in `boards`, and the C that sets its clock and reads its timer."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from ...core.model import Record, read_toml
from .memory_map import MemoryMap, Region, RegisterBlock, Timer

FOLDER = Path(__file__).parent / "boards"


class Bank(Record):
    name: str
    base: NonNegativeInt
    kib: PositiveInt
    bus: NonNegativeInt = 0
    """Accesses overlap in time only between banks with the same number."""
    read_latency: NonNegativeInt = 0

    @property
    def end(self) -> int:
        return self.base + 1024 * self.kib

    def __str__(self) -> str:
        latency = f" (+{self.read_latency} to read)" if self.read_latency else ""
        return f"{self.name} {self.kib:,} KiB at {self.base:#010x}{latency}"


class Mark(Record):
    """A word by which a chip is known."""

    name: str
    address: NonNegativeInt
    mask: PositiveInt = 0xFFFF_FFFF
    value: NonNegativeInt
    errata: tuple[NonNegativeInt, ...] = ()
    """What some revisions of the chip have in its place."""


class Debug(Record):
    """What it takes to drive the board through OpenOCD."""

    interface: str
    transport: str
    target: str
    """Like `interface`, one of OpenOCD's own files."""
    erase_kib: PositiveInt
    """The most of its flash that one erasure takes."""
    timer_base: NonNegativeInt
    """The 4 KiB from here are the only peripherals that a call may reach."""
    identity: tuple[Mark, ...] = Field(min_length=1)
    option_words: tuple[NonNegativeInt, ...]
    """The addresses of settings that no code may change, since they can lock the chip."""
    model: str | None = None
    """The simulator's model of the chip, if it has one: see sim/soc."""


class Board(Record):
    name: str
    clock_setup: str
    """A C file beside the data file, which defines pqrig_set_up_clock."""
    timer_code: str
    """Likewise a header, for the timer that counts the wraps of the cycle counter."""
    defines: tuple[str, ...] = ()
    """The macros by which pqm4's code tells the chip."""
    clock_hz: PositiveInt
    wait_states: NonNegativeInt | None = None
    """None if the chip decides."""
    flash: Bank
    ram: tuple[Bank, ...] = Field(min_length=1)
    external_flash: Bank | None = None
    """Mapped for reading. Its clock set-up then defines pqrig_write_external too."""
    debug: Debug
    timer: Timer | None = None
    registers: tuple[RegisterBlock, ...] = ()

    @model_validator(mode="after")
    def _ram_is_one_piece(self) -> Self:
        for lower, upper in pairwise(self.ram):
            if lower.end != upper.base:
                raise ValueError(f"{upper.name} must begin where {lower.name} ends")
        return self

    @property
    def ram_start(self) -> int:
        return self.ram[0].base

    @property
    def ram_end(self) -> int:
        return self.ram[-1].end

    @property
    def ram_kib(self) -> int:
        return sum(bank.kib for bank in self.ram)

    @property
    def banks(self) -> tuple[Bank, ...]:
        return (self.flash, *self.ram, *filter(None, [self.external_flash]))

    @property
    def input_flash(self) -> Bank:
        """Where an input goes that RAM has no room for."""
        return self.external_flash or self.flash

    @property
    def memory_map(self) -> MemoryMap:
        regions = (
            Region(b.name, b.base, b.end - b.base, b not in self.ram, b.bus, b.read_latency)
            for b in self.banks
        )
        return MemoryMap(tuple(regions), self.registers, self.timer)

    def banks_of(self, start: int, end: int) -> list[str]:
        """The names of the RAM banks that hold some of these bytes."""
        return [bank.name for bank in self.ram if max(start, bank.base) < min(end, bank.end)]

    def enlarged(self, kib: int) -> "Board":
        """With its flash and its RAM each grown to this size. Its firmware still runs."""
        *lower, top = self.ram
        top = top.model_copy(update={"kib": kib - sum(bank.kib for bank in lower)})
        flash = self.flash.model_copy(update={"kib": kib})
        name = f"{self.name} with {kib >> 10} MiB of flash and of RAM"
        return self.model_copy(update={"name": name, "flash": flash, "ram": (*lower, top)})


def kinds() -> list[str]:
    """The names that `load` takes."""
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


@cache
def load(name: str) -> Board:
    path = FOLDER / f"{name}.toml"
    return read_toml(Board, path.read_bytes(), path.name)
