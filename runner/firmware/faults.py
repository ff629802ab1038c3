"""Why a call did not come back, from what a stopped core shows of itself."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...core.catalog import FindingKind
from ...core.results import Location
from ...core.text import counted, excerpt
from ..build import symbols
from ..build.image import Image
from ..build.sandbox import Sandbox
from .board import Board
from .firmware import Trap
from .placement import Placement

_SCANNED_STACK_BYTES = 4096
_CANDIDATES = 40
_VECTOR_TABLE_BYTES = 64
_ASSERTION_BYTES = 200


@dataclass(frozen=True)
class StoppedCore:
    board: Board
    pc: int
    registers: Mapping[str, int]
    read: Callable[[int, int], bytes]

    def location(self, sandbox: Sandbox, image: Image) -> Location | None:
        """Where it is, or if that is the C library or the harness, the nearest caller."""
        flash, sp = self.board.flash, self.registers["sp"]
        words = [self.registers["lr"]]
        if self.board.ram_start <= sp < self.board.ram_end:
            stack = self.read(sp, min(_SCANNED_STACK_BYTES, self.board.ram_end - sp))
            words += struct.unpack(f"<{len(stack) // 4}I", stack)
        # A return address has its Thumb bit set, and belongs to the line after the call.
        code = range(flash.base + _VECTOR_TABLE_BYTES, flash.end)
        calls = [word - 3 for word in words if word & 1 and word in code]
        return symbols.first_own(sandbox, image, [self.pc, *calls[:_CANDIDATES]])

    def trap(self, number: int) -> tuple[FindingKind, str]:
        """The kind of fault that a breakpoint stands for, and its message."""
        match number:
            case Trap.ABORT:
                return FindingKind.CRASH, "aborted"
            case Trap.ASSERT:
                condition = self._constant_text(self.registers["r3"])
                return FindingKind.CRASH, f"failed an assertion ({condition})"
            case Trap.EXIT:
                (status,) = struct.unpack("<i", struct.pack("<I", self.registers["r0"]))
                return FindingKind.EXIT, f"exited with status {status}"
            case _:
                return FindingKind.CRASH, "hit a breakpoint"

    def _constant_text(self, address: int) -> str:
        if not self.board.flash.base <= address <= self.board.flash.end - _ASSERTION_BYTES:
            return "its text is not in flash"
        text = self.read(address, _ASSERTION_BYTES).partition(b"\0")[0]
        return excerpt(text.decode(errors="replace"), lines=1)


def out_of_heap(board: Board, shortfall: int) -> str:
    return f"ran out of heap on the {board.name}, by at least {counted(shortfall, 'byte')}"


def refused_access(
    placement: Placement | None, address: int, wrote: bool
) -> tuple[FindingKind, str]:
    """The kind of fault that a bus error amounts to, and its message."""
    verb = "wrote" if wrote else "read"
    if not (placement and (found := placement.nearest(address))):
        return FindingKind.CRASH, f"crashed (bus fault) as it {verb} address {address:#010x}"
    (slot, offset), exchange = found, placement.exchange
    if wrote and slot in placement.in_flash:
        fault = exchange.damage(slot, offset)
    else:  # an access that begins inside the buffer fails at its first byte outside
        outside = offset if offset < 0 else max(offset, exchange.slots[slot].capacity)
        fault = exchange.overrun(verb, slot, outside)
    return fault.kind, fault.message
