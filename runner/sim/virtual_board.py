"""A simulated chip that a debugger can attach to. `soc/main.c` is the other side."""

import os
import struct
import tty
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import IntEnum, auto

from ...core.errors import RigError
from ..build.sandbox import Sandbox
from ..firmware.memory_map import MemoryMap
from .machine import Machine, Transport
from .process import connect

_CYCLES_AT_ONCE = 50_000_000


class _Command(IntEnum):
    POWER_UP = 64
    REPLUG = auto()
    PASS_TIME = auto()
    SET_DEFECTS = auto()
    ADD_OVERLAY = auto()
    TAKE_TALLY = auto()


@dataclass(frozen=True)
class Tally:
    option_address: int
    """Where the option bytes were last written to since the tally before, or zero."""
    bytes_programmed: int
    """Since power-up, like the next."""
    debugger_accesses: int


class VirtualBoard(Machine):
    def __init__(
        self, transport: Transport, memory_map: MemoryMap, model: str, descriptor: int, port: str
    ) -> None:
        super().__init__(transport, memory_map)
        self.port = port
        """The terminal on which it is a Bus Pirate, wired to the chip's debug pins."""
        self._ask(f"emulate {model}", _Command.POWER_UP, (descriptor,), model.encode())

    def replug(self) -> None:
        """Readies the adapter for a new debugger. The chip goes on as it was."""
        self._ask("replug", _Command.REPLUG)

    def pass_time(self, cycles: int) -> None:
        for done in range(0, cycles, _CYCLES_AT_ONCE):
            self._ask("pass time", _Command.PASS_TIME, (min(cycles - done, _CYCLES_AT_ONCE), 0))

    def set_defects(
        self, bad_flash_writes: int = 0, debug_locked: bool = False, takes_debug_pins: bool = False
    ) -> None:
        """So many writes to flash get a bit wrong; a locked port refuses every access; an STM32
        whose firmware takes the debug pins answers only once it is held in reset."""
        defects = (bad_flash_writes, debug_locked, takes_debug_pins)
        self._ask("set defects", _Command.SET_DEFECTS, defects)

    def overlay(self, address: int, word: int) -> None:
        """Puts a plain register, which holds this word, in place of one of the chip's own."""
        self._ask("add an overlay", _Command.ADD_OVERLAY, (address, word))

    def take_tally(self) -> Tally:
        return Tally(*struct.unpack("<IQQ", self._ask("take the tally", _Command.TAKE_TALLY)))


@contextmanager
def power_up(
    sandbox: Sandbox, program: bytes, memory_map: MemoryMap, model: str, seconds: float
) -> Generator[VirtualBoard]:
    """The board runs in the sandbox. Its terminal is ours alone, and no socket is opened."""
    with ExitStack() as resources:
        try:
            board_end, debugger_end = os.openpty()
        except OSError as error:
            raise RigError(f"a virtual board needs a pseudo-terminal: {error.strerror}") from None
        # Held open, so that the board sees no hang-up between one debugger and the next.
        resources.callback(os.close, debugger_end)
        try:
            os.fchmod(debugger_end, 0o600)
            tty.setraw(debugger_end)
            transport = resources.enter_context(connect(sandbox, program, seconds, [board_end]))
        finally:
            os.close(board_end)
        yield VirtualBoard(transport, memory_map, model, board_end, os.ttyname(debugger_end))
