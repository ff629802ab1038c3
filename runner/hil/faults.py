"""From a call that went wrong on a board to its Fault, by what the halted core shows."""

from dataclasses import dataclass, replace

from ...core.catalog import FindingKind
from ...core.results import Location
from ..build.sandbox import Sandbox
from ..firmware.faults import StoppedCore, out_of_heap, refused_access
from ..firmware.firmware import Port, Trap
from ..firmware.placement import Placement, Placer
from ..harness.target import Fault
from .agent import AgentReply
from .debugger import CoreStatus, Debugger, words_of

_ICSR, _CFSR, _MMFAR, _BFAR = 0xE000_ED04, 0xE000_ED28, 0xE000_ED34, 0xE000_ED38
_ACTIVE_EXCEPTION, _HARD_FAULT, _SUPERVISOR_CALL = 0x1FF, 3, 11
_BKPT = 0xBE
_FRAME_BYTES, _FRAME_BYTES_WITH_FPU = 32, 104
_ON_PROCESS_STACK, _WITHOUT_FPU = 1 << 2, 1 << 4
"""In the LR of a handler."""
_REALIGNED = 1 << 9

# The bits of CFSR, from the "ARMv7-M Architecture Reference Manual", B3.2.15.
_HAS_MMFAR, _HAS_BFAR = 1 << 7, 1 << 15
_STACKING = 1 << 4 | 1 << 5 | 1 << 12 | 1 << 13
_CAUSES = {
    1 << 0 | 1 << 8: "jumped to {pc:#010x}, where there is no code",
    1 << 10: "crashed (bus fault) on a write, at or shortly before this place",
    1 << 16: "ran an undefined instruction",
    1 << 17: "jumped to an address without the Thumb bit",
    1 << 18: "returned from an exception that it was not in",
    1 << 19: "used the FPU, which is not enabled",
    1 << 24: "made an unaligned access with an instruction that allows none",
    1 << 25: "divided by zero",
}

_HEAP_MARGIN = 32
"""A frame has holes, so a stack that is seen this near the heap may have run into it."""
_MARGIN_AFTER_A_CRASH = 256


def is_store(halfword: int) -> bool:
    """Whether the access that begins with this Thumb halfword writes. The chip does not say."""
    if halfword >> 11 >= 0b11101:
        return not halfword & 1 << 4
    if halfword >> 12 == 0b0101:  # with a register offset
        return halfword >> 9 & 7 < 3
    return not halfword & 1 << 11


@dataclass(frozen=True)
class FaultDecoder:
    sandbox: Sandbox
    placer: Placer
    timeout: float

    def of_report(self, placement: Placement, report: AgentReply) -> Fault | None:
        """For a call that has come back."""
        port, exchange = report.port, placement.exchange
        if not self._is_intact(placement, port):
            return exchange.fault(
                FindingKind.CRASH, "overwrote the harness's data at the start of RAM"
            )
        if port.heap_shortfall and port.mailbox.status:
            message = out_of_heap(self.placer.board, port.heap_shortfall)
            return exchange.fault(FindingKind.DOES_NOT_FIT, f"{message}{self.placer.remedy}")
        if report.request.stack_low < min(port.heap_peak + _HEAP_MARGIN, placement.stack_top):
            return exchange.fault(FindingKind.STACK_OVERFLOW, self._overflow(placement))
        return None

    def of_stop(self, debugger: Debugger, placement: Placement, report: AgentReply) -> Fault:
        """For a call that has not."""
        core, kind, message = self._cause(debugger, report.status, placement)
        port = report.port
        if report.status & CoreStatus.WAS_RESET:  # the core has moved on, and shows nothing
            return placement.exchange.fault(kind, message)
        if kind == FindingKind.CRASH and self._has_overflowed(core, placement, port):
            kind, message = FindingKind.STACK_OVERFLOW, self._overflow(placement)
        elif port.heap_shortfall and self._is_intact(placement, port):
            kind = FindingKind.DOES_NOT_FIT
            message = out_of_heap(core.board, port.heap_shortfall) + self.placer.remedy
        return Fault(kind, message, placement.exchange.call, self._location(core))

    def of_boot(self, debugger: Debugger, status: CoreStatus) -> Fault:
        core, kind, message = self._cause(debugger, status, None)
        headline, newline, rest = message.partition("\n")
        message = f"{headline} before its first call{newline}{rest}"
        return Fault(kind, message, None, self._location(core))

    def _location(self, core: StoppedCore) -> Location | None:
        return core.location(self.sandbox, self.placer.image)

    def _cause(
        self, debugger: Debugger, status: CoreStatus, placement: Placement | None
    ) -> tuple[StoppedCore, FindingKind, str]:
        registers = debugger.halt()
        core = StoppedCore(debugger.board, registers["pc"], registers, debugger.read)
        if status & CoreStatus.WAS_RESET:
            return core, FindingKind.CRASH, "reset the chip"
        if address := debugger.probe.option_write():
            kind = FindingKind.OPTION_BYTES
            message = f"wrote to the option bytes ({address:#010x}), which can lock a chip for good"
        elif status & CoreStatus.LOCKED_UP:
            kind = FindingKind.CRASH
            message = "locked up the core, by a fault where none can be handled"
        elif not status:
            kind, message = FindingKind.TIMEOUT, self._timeout()
        elif (trap := self._trap_at(core)) == Trap.EXCEPTION:
            core = _interrupted(core)
            kind, message = self._exception(debugger, core, placement)
        else:
            kind, message = core.trap(trap)
        return core, kind, message

    def _timeout(self) -> str:
        return (
            f"was still running after {self.timeout:g} s\n"
            "That may be an endless loop. If it is only slow, "
            f"allow more with --timeout {10 * self.timeout:g}."
        )

    def _overflow(self, placement: Placement) -> str:
        room = placement.stack_top - self.placer.firmware.static_end
        return (
            "overflowed its stack\n"
            f"The {self.placer.board.name} has {room:,} bytes beside the buffers and static data. "
            "The simulator can tell how many it needs."
        )

    def _is_intact(self, placement: Placement, port: Port) -> bool:
        static_end, top = self.placer.firmware.static_end, placement.stack_top
        return port.stack_top == port.stack_bottom == top and static_end <= port.heap_peak <= top

    def _has_overflowed(self, core: StoppedCore, placement: Placement, port: Port) -> bool:
        """SP alone does not tell: an overflow can wreck it, and assembly may borrow it."""
        call, is_intact = placement.exchange.call, self._is_intact(placement, port)
        bottom = port.heap_peak if is_intact else self.placer.firmware.static_end
        margin = core.read(bottom, min(placement.stack_top - bottom, _MARGIN_AFTER_A_CRASH))
        is_below = 0 < bottom - core.registers["sp"] <= 1024 * core.board.ram_kib
        return is_below or any(byte != call.fill * call.paint for byte in margin)

    @staticmethod
    def _halfword_at(core: StoppedCore) -> int:
        has_code = any(bank.base <= core.pc < bank.end for bank in core.board.banks)
        return int.from_bytes(core.read(core.pc, 2), "little") if has_code else 0

    def _trap_at(self, core: StoppedCore) -> int:
        opcode, number = divmod(self._halfword_at(core), 256)
        return number if opcode == _BKPT else 0

    def _exception(
        self, debugger: Debugger, core: StoppedCore, placement: Placement | None
    ) -> tuple[FindingKind, str]:
        registers = [(address, 1) for address in (_ICSR, _CFSR, _MMFAR, _BFAR)]
        state, status, protected, refused = debugger.words(registers)
        if (number := state & _ACTIVE_EXCEPTION) == _SUPERVISOR_CALL:
            return FindingKind.CRASH, "made a supervisor call, but there is no operating system"
        if status & (_HAS_MMFAR | _HAS_BFAR):
            address = protected if status & _HAS_MMFAR else refused
            return refused_access(placement, address, is_store(self._halfword_at(core)))
        if status & _STACKING:
            return FindingKind.CRASH, "crashed with its stack pointer outside RAM"
        name = "a HardFault" if number == _HARD_FAULT else f"exception {number}"
        cause = next((cause for bits, cause in _CAUSES.items() if status & bits), f"caused {name}")
        return FindingKind.CRASH, cause.format(pc=core.pc)


def _interrupted(handler: StoppedCore) -> StoppedCore:
    """The core as it was when it took the exception, from the frame that it pushed."""
    link, board = handler.registers["lr"], handler.board
    frame = handler.registers["psp" if link & _ON_PROCESS_STACK else "msp"]
    if not board.ram_start <= frame <= board.ram_end - _FRAME_BYTES:
        return replace(handler, registers={**handler.registers, "sp": frame})
    *_, lr, pc, xpsr = words_of(handler.read(frame, _FRAME_BYTES))
    size = _FRAME_BYTES if link & _WITHOUT_FPU else _FRAME_BYTES_WITH_FPU
    sp = frame + size + (4 if xpsr & _REALIGNED else 0)
    return replace(handler, pc=pc, registers={**handler.registers, "sp": sp, "lr": lr})
