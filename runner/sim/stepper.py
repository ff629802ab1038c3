"""One simulated call, stopped where its functions are entered and where they return."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..build.elf import symbol_address
from ..firmware.functions import functions_of
from ..harness.mailbox import Exchange
from ..harness.target import Call
from .chip import Chip
from .machine import Reason
from .program import Program

_BKPT = b"\x00\xbe"


@dataclass(frozen=True)
class State:
    registers: dict[str, int]
    ram: NDArray[np.uint8]
    """From the start of RAM. What the call never uses reads as zero."""

    @property
    def return_address(self) -> int:
        """At a function's entry."""
        return self.registers["lr"] & ~1


class Stepper:
    """It first makes the call whole, to learn which functions and which memory it uses.

    Its breakpoints empty the pipeline, so it takes no figures.
    """

    def __init__(self, program: Program, chip: Chip, call: Call, limit: int) -> None:
        """`limit` bounds the instructions between two stops."""
        self._limit = limit
        self.program, self._chip, self._machine = program, chip, chip.machine
        self.placement = placement = program.placer.place(Exchange(program.image, call))
        self.entry = symbol_address(program.image.elf, f"pqrig_operation_{call.operation}") & ~1
        functions = functions_of(program.image)
        chip.post(placement)
        self._machine.start_profile(functions, self.entry)
        ending = chip.run(limit)
        self.instructions = ending.instructions
        self._machine.stop_profile()
        paths = self._machine.profile().paths
        called = (path.functions[-1] for path in paths if path.calls)
        self.names = {at: functions[at].name for at in called if at in functions}
        """Of the functions that it calls, by address."""
        self.spans = (
            range(program.board.ram_start, ending.heap_peak),
            range(max(ending.stack_low, ending.heap_peak), placement.end),
        )
        """Static data and the heap, and the stack and the buffers."""
        chip.restore()
        chip.post(placement)

    def run_to(self, addresses: Collection[int]) -> State | None:
        """None if the call ends or faults first. It does not stop where it already stands."""
        flash, base = self.program.placer.firmware.flash, self.program.board.flash.base
        offsets = [at - base for at in addresses if 0 <= at - base < len(flash)]
        start, end = min(offsets, default=0), max(offsets, default=0) + len(_BKPT)
        planted = bytearray(flash[start:end])
        for offset in offsets:
            planted[offset - start : offset - start + len(_BKPT)] = _BKPT
        if (stop := self._chip.run(1).stop).reason is Reason.BUDGET and stop.pc not in addresses:
            self._machine.write(base + start, bytes(planted))
            stop = self._chip.run(self._limit).stop
            self._machine.write(base + start, flash[start:end])
        if stop.pc not in addresses or stop.reason not in (Reason.BUDGET, Reason.BREAKPOINT):
            return None
        self._machine.set_registers({"pc": stop.pc})
        return self._state()

    def finish(self, entry: State) -> State | None:
        """Runs to the return of the function that was entered so."""
        while state := self.run_to([entry.return_address]):
            if self.has_returned(entry, state):
                break
        return state

    def function_at(self, entry: State | None) -> str:
        return self.names[entry.registers["pc"]] if entry else ""

    def has_returned(self, entry: State, state: State) -> bool:
        """A recursive call returns to the same address, but deeper in the stack."""
        is_there = state.registers["pc"] == entry.return_address
        return is_there and state.registers["sp"] >= entry.registers["sp"]

    def go_back(self, state: State) -> None:
        start = self.program.board.ram_start
        for span in self.spans:
            self._machine.write(
                span.start, state.ram[span.start - start : span.stop - start].tobytes()
            )
        self._machine.set_registers(state.registers)

    def _state(self) -> State:
        start = self.program.board.ram_start
        ram = np.zeros(self.placement.end - start, np.uint8)
        for span in self.spans:
            content = self._machine.read(span.start, len(span))
            ram[span.start - start : span.stop - start] = np.frombuffer(content, np.uint8)
        return State(self._machine.registers(), ram)
