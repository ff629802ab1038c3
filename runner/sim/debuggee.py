"""One simulated call under a debugger's control.

Breakpoints are planted in a second chip, the scout, which runs ahead to tell how many instructions
lie before the next stop. The call's own chip then runs just so many. So its code is never changed,
nor its pipeline emptied, and its cycles are those of a run without a debugger.
"""

from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum

from ...core.errors import RigError
from ..build.elf import symbol_address
from ..firmware.firmware import CALLEE_SAVED, Trap
from ..firmware.functions import Function, functions_of
from ..firmware.placement import Placement
from ..harness.mailbox import Exchange
from ..harness.target import Call, Fault
from . import faults
from .chip import Chip, Ending
from .machine import Machine, Reason, SimulatorError
from .program import Program

_BKPT = b"\x00\xbe"
_SLICE, _WATCHED_SLICE = 2_000_000, 1000
"""Instructions between two looks for Ctrl-C."""
_LONGEST_GLUE = 200


class Signal(IntEnum):
    """As gdb numbers them, on any host."""

    INT = 2
    ILL = 4
    TRAP = 5
    ABRT = 6
    BUS = 10
    SEGV = 11


_SIGNALS = {
    **dict.fromkeys((Reason.BAD_READ, Reason.BAD_WRITE, Reason.BAD_FETCH), Signal.SEGV),
    Reason.STACK_OVERFLOW: Signal.SEGV,
    Reason.UNALIGNED: Signal.BUS,
    Reason.BREAKPOINT: Signal.TRAP,
}


@dataclass(frozen=True)
class Halt:
    signal: Signal = Signal.TRAP
    message: str = ""
    watched: int | None = None
    """The address of the watchpoint whose memory the next instruction changes."""


class Debuggee:
    """Its chip stands before the call, which `enter` begins."""

    def __init__(
        self, program: Program, chip: Chip, scout: Chip, placement: Placement, overhead: int
    ) -> None:
        """`overhead` is what the harness counts around an empty operation."""
        self.machine, self.placement = chip.machine, placement
        self._program, self._chip, self._scout, self._overhead = program, chip, scout, overhead
        self._ending = self._entered = chip.run(0)
        self.status: int | None = None
        """What the operation returned, once it has."""

    @property
    def elapsed(self) -> tuple[int, int]:
        """The cycles and the instructions since the entry."""
        now, then = self._ending.stop, self._entered.stop
        return now.cycles - then.cycles, now.instructions - then.instructions

    def take_printed(self) -> str:
        """The beginning of what it has printed since this was last asked."""
        text, self._chip.printed = self._chip.printed, b""
        return text.decode(errors="replace")

    def write(self, address: int, data: bytes) -> None:
        self.machine.write(address, data)
        self._scout.machine.write(address, data)

    def enter(self, *addresses: int) -> None:
        """Runs to each in turn."""
        for address in addresses:
            if (halt := self.resume([address])).message:
                raise RigError(f"the operation was not reached: {halt.message}")
        self._entered, self._chip.printed = self._ending, b""

    def resume(
        self,
        breakpoints: Collection[int] = (),
        watchpoints: Collection[range] = (),
        is_step: bool = False,
        is_interrupted: Callable[[], bool] = lambda: False,
    ) -> Halt:
        planted = {} if is_step else {at: self.machine.read(at, len(_BKPT)) for at in breakpoints}
        budget = 1 if is_step else _WATCHED_SLICE if watchpoints else _SLICE
        is_in_step = False
        try:
            while True:
                count, watched = budget, None
                if planted or watchpoints:
                    if not is_in_step:
                        self._recall_scout(planted)
                    count, watched = self._look_ahead(budget, planted, watchpoints)
                if halt := self._advance(count):
                    return halt
                if watched is not None or is_step or self._ending.stop.pc in planted:
                    return Halt(watched=watched)
                if is_interrupted():
                    return Halt(Signal.INT)
                is_in_step = self._scout.machine.registers() == self.machine.registers()
        finally:
            for address in planted:
                self._scout.machine.write(address, self.machine.read(address, len(_BKPT)))

    def _recall_scout(self, planted: Collection[int]) -> None:
        scout = self._scout.machine
        for region in self.machine.memory_map.regions:
            if not region.read_only:
                scout.write(region.base, self.machine.read(region.base, region.size))
        scout.set_registers(self.machine.registers())
        scout.watch_stack()
        for address in planted:
            scout.write(address, _BKPT)

    def _look_ahead(
        self, budget: int, planted: Collection[int], watchpoints: Collection[range]
    ) -> tuple[int, int | None]:
        """How many instructions to run, and the watchpoint that the one after them would hit."""
        scout = self._scout.machine
        before = {span: scout.read(span.start, len(span)) for span in watchpoints}
        start, count = scout.run(0).instructions, 0
        while count < budget:
            stop = scout.run(1 if watchpoints else budget - count)
            count = stop.instructions - start
            for span, content in before.items():
                if scout.read(span.start, len(span)) != content:
                    return count - 1, span.start
            if stop.reason is Reason.BREAKPOINT and stop.pc in planted:
                return count - 1, None
            if stop.reason is not Reason.BUDGET:
                return max(count, 1), None
        return count, None

    def _advance(self, count: int) -> Halt | None:
        """By exactly so many instructions, unless the call ends or faults first."""
        goal = self._ending.instructions + count
        while True:
            self._ending = ending = self._chip.run(goal, self._ending)
            if ending.is_ready:
                return Halt(message=self._result(ending))
            if ending.stop.reason is not Reason.BUDGET:
                is_abort = ending.stop.reason is Reason.BREAKPOINT and ending.stop.detail in {*Trap}
                signal = Signal.ABRT if is_abort else _SIGNALS.get(ending.stop.reason, Signal.ILL)
                fault = faults.call_fault(self._program, self._chip, self.placement, ending)
                return Halt(signal, str(fault))
            if ending.instructions >= goal:
                return None

    def _result(self, ending: Ending) -> str:
        chip, placement, mailbox = self._chip, self.placement, ending.port.mailbox
        self.status, operation = mailbox.status, placement.exchange.call.operation
        cycles = max(mailbox.cycles - self._overhead, 0)
        summary = f"{operation} returned {self.status} after {cycles:,} cycles"
        ram = self.machine.read(placement.start, placement.end - placement.start)
        try:
            if fault := faults.call_fault(self._program, chip, placement, ending):
                raise fault
            if damage := placement.damage(ram):
                raise faults.damage_fault(self._program, placement, *damage)
            placement.exchange.reply(mailbox, placement.reader(ram), CALLEE_SAVED, 0)
        except Fault as fault:
            return f"{summary}, but {fault}"
        return summary


@contextmanager
def stopped_at_entry(program: Program, calls: Sequence[Call], overhead: int) -> Generator[Debuggee]:
    """That of the last call, in the state that the others leave behind. Raises Fault."""
    *earlier, placement = (program.placer.place(Exchange(program.image, call)) for call in calls)
    try:
        with program.boot() as chip, program.boot() as scout:
            if not chip.boot.is_ready:
                raise faults.boot_fault(program, chip)
            for each in earlier:
                chip.post(each)
                ending = chip.run(program.instruction_limit)
                if fault := faults.call_fault(program, chip, each, ending):
                    raise fault
            name = f"pqrig_operation_{calls[-1].operation}"
            glue = symbol_address(program.image.elf, name) & ~1
            scout.post(placement)
            entry = _called_by(glue, scout.machine, functions_of(program.image))
            chip.post(placement)
            debuggee = Debuggee(program, chip, scout, placement, overhead)
            debuggee.enter(glue, entry)
            yield debuggee
    except SimulatorError as problem:
        raise RigError(f"the simulator failed: {problem}") from None


def _called_by(glue: int, machine: Machine, functions: Mapping[int, Function]) -> int:
    """The function that pqrig's glue calls, or the glue itself if it calls none."""

    def run_to(address: int) -> Mapping[str, int]:
        code = machine.read(address, len(_BKPT))
        machine.write(address, _BKPT)
        machine.run(_SLICE)
        machine.write(address, code)
        machine.set_registers({"pc": address})
        return machine.registers()

    caller = run_to(glue)["lr"] & ~1
    for _ in range(_LONGEST_GLUE):
        if (stop := machine.run(1)).pc == caller or stop.reason is not Reason.BUDGET:
            break
        if called := functions.get(stop.pc):
            if called.symbol != "pqrig_random":
                return stop.pc
            run_to(stop.lr & ~1)
    return glue
