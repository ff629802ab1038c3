"""Calling an image that runs in the simulator."""

import contextlib
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from ...core.errors import RigError
from ..build.elf import symbol_address
from ..build.platform import Flavour
from ..firmware.firmware import CALLEE_SAVED
from ..harness.mailbox import Exchange
from ..harness.profile import Profile
from ..harness.target import Call, Leak, Reply
from . import faults
from .chip import Chip
from .machine import SimulatorError
from .program import Program
from .taint import MAX_LEAKS

_INSTRUCTIONS_PER_SECOND = 50_000_000
"""Of effort. The simulator is several times faster, so that a default run stays short."""
_INSTRUCTIONS_PER_CALL = 100_000
"""What moving a call in and out is worth, besides one for each byte of its buffers."""
_SCRATCH_REGISTERS = ("r1", "r2", "r3", "r12", "lr", *(f"s{number}" for number in range(16)))
"""r0 holds the status, which is given out."""


class SimSession:
    """Each call starts from the state after boot, so that no figure depends on an earlier call.

    The exception is a tight call after another in one batch: a test must meet the state that the
    implementation has left behind.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self._resources = contextlib.ExitStack()
        self._chip: Chip | None = None
        self._work = 0

    @property
    def effort(self) -> float:
        return self._work / _INSTRUCTIONS_PER_SECOND

    def close(self) -> None:
        self._chip = None
        self._resources.close()

    def run(self, calls: Sequence[Call]) -> list[Reply]:
        with self._running() as chip:
            return [
                self._call(chip, call, afresh=index == 0 or not call.tight)
                for index, call in enumerate(calls)
            ]

    def start_profile(self, functions: Iterable[int], within: int) -> None:
        """It covers the calls from now on, until a fault or `close`."""
        with self._running() as chip:
            chip.machine.start_profile(functions, within)

    def profile(self) -> Profile:
        with self._running() as chip:
            return chip.machine.profile()

    @cached_property
    def _marking_functions(self) -> tuple[int, int]:
        elf = self.program.image.elf
        return symbol_address(elf, "pqrig_classify"), symbol_address(elf, "crypto_declassify")

    @contextlib.contextmanager
    def _running(self) -> Generator[Chip]:
        try:
            if not self._chip:
                self._chip = self._resources.enter_context(self.program.boot())
                if not self._chip.boot.is_ready:
                    raise faults.boot_fault(self.program, self._chip)
            yield self._chip
        except BaseException as problem:
            self.close()
            if isinstance(problem, SimulatorError):
                raise RigError(f"the simulator failed: {problem}") from None
            raise

    def _call(self, chip: Chip, call: Call, afresh: bool) -> Reply:
        program, exchange = self.program, Exchange(self.program.image, call)
        placement = program.placer.place(exchange)
        if afresh:
            chip.restore()
        if traced := program.image.flavour is Flavour.TRACED:
            chip.machine.start_taint(*self._marking_functions)
        chip.post(placement)
        ending = chip.run(program.instruction_limit)
        in_registers = 0
        if ending.has_returned:
            in_registers = _secret_register_bytes(chip)
            ending = chip.run(program.instruction_limit, ending)
        self._work += ending.instructions + _INSTRUCTIONS_PER_CALL + placement.end - placement.start
        if fault := faults.call_fault(program, chip, placement, ending):
            raise fault

        ram = chip.machine.read(placement.start, placement.end - placement.start)
        if damage := placement.damage(ram):
            raise faults.damage_fault(program, placement, *damage)

        output = placement.reader(ram)
        reply = exchange.reply(ending.port.mailbox, output, CALLEE_SAVED, chip.cycle_limit())
        depth = max(placement.stack_top - ending.stack_low, 0)
        notes = tuple(program.placer.notes(placement, depth, ending.heap_peak))
        reply = replace(reply, stack=depth, notes=notes)
        if not traced:
            return reply
        stack = chip.machine.read_shadow(placement.stack_top - depth, depth)
        residue = depth - stack.count(0) + in_registers
        return replace(reply, leaks=_leaks(chip), residue=residue)


def _secret_register_bytes(chip: Chip) -> int:
    shadows = chip.machine.register_shadows()
    return sum(4 - shadows[name].to_bytes(4, "little").count(0) for name in _SCRATCH_REGISTERS)


def _leaks(chip: Chip) -> tuple[Leak, ...]:
    if chip.machine.unlisted_leaks():
        raise RigError(f"it uses secrets at more than {MAX_LEAKS:,} places, too many to list")
    return tuple(Leak(leak.kind, (leak.address, *leak.calls)) for leak in chip.machine.leaks())
