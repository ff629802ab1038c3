"""Firmware on a simulated chip: booting it, and running one request to its end."""

import contextlib
import ctypes
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from ..firmware.board import Board
from ..firmware.firmware import DWT_CYCCNT, Firmware, Port, Trap
from ..firmware.placement import Placement
from ..harness import printed
from .machine import Machine, Reason, SimulatorError, Stop

_BOOT_INSTRUCTIONS = 500_000_000
_SLICE = 4 * 720_720
"""Instructions between two looks at a run. A loop of up to 16 is at the same place at each."""
_STOP = 100_000
"""What a stop for the heap or to print takes from the budget, so that many end in time."""
_UNCOUNTED_CYCLES = 1000
"""More than a request takes before it restarts the counter."""


@dataclass(frozen=True)
class Ending:
    stop: Stop
    instructions: int
    port: Port
    stack_low: int
    """The lowest address written on the stack."""
    heap_peak: int
    """The highest address that the heap has reached."""
    endless: bool
    """The registers and RAM came back to an earlier state, so it can never return."""

    @property
    def is_ready(self) -> bool:
        return _is_at(self.stop, Trap.READY)

    @property
    def has_returned(self) -> bool:
        """In the traced flavour: the operation has, and the harness has yet to finish."""
        return _is_at(self.stop, Trap.INSPECT)


def _is_at(stop: Stop, trap: Trap) -> bool:
    return stop.reason is Reason.BREAKPOINT and stop.detail == trap


class _States:
    """Those that a run has been seen in. RAM is looked at only once the registers repeat."""

    def __init__(self, machine: Machine, board: Board) -> None:
        self._machine, self._board = machine, board
        self._ram_by_registers: dict[tuple[int, ...], set[bytes]] = {}

    def recur(self) -> bool:
        """Notes the present one, and tells whether it is an old one."""
        registers = tuple(self._machine.registers().values())
        if (seen := self._ram_by_registers.get(registers)) is None:
            self._ram_by_registers[registers] = set()
            return False
        ram = self._machine.read(self._board.ram_start, 1024 * self._board.ram_kib)
        if (digest := hashlib.sha256(ram).digest()) in seen:
            return True
        seen.add(digest)
        return False


class Chip:
    def __init__(self, machine: Machine, board: Board, firmware: Firmware) -> None:
        self.machine, self.board = machine, board
        machine.write(board.flash.base, firmware.flash)
        machine.reset(board.flash.base)
        self._last = self._before = machine.run(0)
        # Between the heap and the stack, this span is known to hold this byte.
        self._blank, self._blank_byte = range(0), 0
        self._in_flash: dict[int, int] = {}
        self.printed = b""
        """Up to a limit, until its user empties it."""
        self.is_abandoned = False
        """Another thread sets it to end a run."""
        self.boot = self.run(_BOOT_INSTRUCTIONS)
        self._booted_registers = machine.registers()
        self._booted_ram = machine.read(board.ram_start, self.boot.heap_peak - board.ram_start)

    def restore(self) -> None:
        """Back to the state after boot, but for free RAM, which `post` sees to."""
        self.machine.write(self.board.ram_start, self._booted_ram)
        self.machine.set_registers(self._booted_registers)

    def post(self, placement: Placement) -> None:
        """Sets up a request. Its stack may go down to wherever the heap then ends."""
        machine, exchange, port = self.machine, placement.exchange, self._port()
        heap_end = self._within_ram(port.heap_end)
        self._fill(range(heap_end, placement.start), exchange.call.fill * exchange.call.paint)
        machine.write(placement.start, placement.ram_before())
        self._put_in_flash({at: exchange.slots[i].content for i, at in placement.in_flash.items()})
        # The firmware has nothing left to paint, and the simulator sees the stack's depth itself.
        port.stack_top = port.stack_bottom = placement.stack_top
        port.heap_peak, port.heap_shortfall, port.simulated = heap_end, 0, True
        port.mailbox = exchange.request(placement.addresses)
        machine.write(self.board.ram_start, bytes(port))
        machine.watch_stack(heap_end)
        self._before = self._last

    def run(self, budget: int, so_far: Ending | None = None) -> Ending:
        """Until the firmware stops, or is seen to loop for ever, or the budget is spent."""
        machine, start, stack_low = self.machine, self._last.instructions, self.board.ram_end
        if so_far:
            start, stack_low = start - so_far.instructions, so_far.stack_low
        end, states = start + budget, _States(machine, self.board)
        while True:
            if self.is_abandoned:
                raise SimulatorError("its call was abandoned")
            self._last = stop = machine.run(min(max(end - self._last.instructions, 0), _SLICE))
            stack_low = min(stack_low, stop.lowest_stack_write or stack_low)
            if _is_at(stop, Trap.HEAP):
                machine.watch_stack(self._port().heap_end)
                end -= _STOP
                continue
            if _is_at(stop, Trap.PRINT):
                self._take_text()
                end -= _STOP
                continue
            goes_on = stop.reason is Reason.BUDGET and stop.instructions < end
            endless = goes_on and states.recur()
            if endless or not goes_on:
                break
        port = self._port()
        heap_peak = self._within_ram(port.heap_peak)
        self._blank = range(max(self._blank.start, heap_peak), min(self._blank.stop, stack_low))
        return Ending(stop, stop.instructions - start, port, stack_low, heap_peak, endless)

    def cycle_limit(self) -> int:
        """The most that the firmware can have counted in the request; -1 if CYCCNT was upset."""
        elapsed = self._last.cycles - self._before.cycles
        counted = int.from_bytes(self.machine.read(DWT_CYCCNT, 4), "little")
        return elapsed if (elapsed - counted) % 2**32 < _UNCOUNTED_CYCLES else -1

    def _put_in_flash(self, inputs: Mapping[int, bytes]) -> None:
        """Earlier inputs go, or a read past a buffer would depend on them."""
        for address, length in self._in_flash.items():
            if len(inputs.get(address, b"")) < length:
                self.machine.write(address, bytes(length))
        for address, content in inputs.items():
            self.machine.write(address, content)
        self._in_flash = {address: len(content) for address, content in inputs.items()}

    def _take_text(self) -> None:
        if (room := printed.LIMIT_BYTES - len(self.printed)) > 0:
            registers = self.machine.registers()
            with contextlib.suppress(SimulatorError):  # the program may name any address
                self.printed += self.machine.read(registers["r0"], min(registers["r1"], room))

    def _fill(self, free: range, byte: int) -> None:
        """Writes only what the last request has used, if the byte is the same."""
        clean = range(max(self._blank.start, free.start), min(self._blank.stop, free.stop))
        spans = [free]
        if clean and byte == self._blank_byte:
            spans = [range(free.start, clean.start), range(clean.stop, free.stop)]
        for span in spans:
            self.machine.write(span.start, bytes([byte]) * len(span))
        self._blank, self._blank_byte = free, byte

    def _port(self) -> Port:
        return Port.from_buffer_copy(self.machine.read(self.board.ram_start, ctypes.sizeof(Port)))

    def _within_ram(self, address: int) -> int:
        """The program may have overwritten whatever the address was read from."""
        return min(max(address, self.board.ram_start), self.board.ram_end)
