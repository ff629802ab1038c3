"""From a simulated call that went wrong to its Fault.

A simulation repeats exactly, so what the first run does not show is found by another, arranged to
show it: with more RAM, or with a damaged buffer where the bus protects it.
"""

from dataclasses import replace

from ...core.catalog import FindingKind
from ...core.results import Location
from ...core.text import counted
from ..firmware.faults import StoppedCore, out_of_heap, refused_access
from ..firmware.placement import Placement
from ..harness.target import Fault
from .chip import Chip, Ending
from .machine import Reason
from .program import LARGE_KIB, Program

_CRASHES = {
    Reason.UNDEFINED: "ran an undefined instruction ({:#06x})",
    Reason.BAD_FETCH: "jumped to {:#010x}, where there is no code",
    Reason.UNALIGNED: "made an unaligned access to {:#010x} with an instruction that allows none",
    Reason.FPU_OFF: "used the FPU after switching it off",
    Reason.ARM_STATE: "jumped to {:#010x} without the Thumb bit",
    Reason.SUPERVISOR_CALL: "made a supervisor call, but there is no operating system",
    Reason.ASLEEP: "waited for an interrupt, but there are none",
}


def boot_fault(program: Program, chip: Chip) -> Fault:
    core = _core(chip, chip.boot)
    kind, message = _cause(program, core, chip.boot, None)
    return Fault(kind, f"{message} before its first call", None, _location(program, core))


def call_fault(program: Program, chip: Chip, placement: Placement, ending: Ending) -> Fault | None:
    """None if the call came back, unless it then failed for want of heap."""
    call, shortfall = placement.exchange.call, ending.port.heap_shortfall
    if ending.is_ready and not (shortfall and ending.port.mailbox.status):
        return None
    core = _core(chip, ending)
    location = None if ending.is_ready else _location(program, core)
    if shortfall:
        message = out_of_heap(program.board, shortfall)
        return Fault(FindingKind.DOES_NOT_FIT, f"{message}{program.remedy}", call, location)
    if ending.stop.reason is Reason.STACK_OVERFLOW:
        return Fault(
            FindingKind.STACK_OVERFLOW, _overflow(program, placement, ending), call, location
        )
    return Fault(*_cause(program, core, ending, placement), call, location)


def damage_fault(program: Program, placement: Placement, slot: int, offset: int) -> Fault:
    exchange, placer = placement.exchange, program.placer
    guarded = None
    if offset >= exchange.slots[slot].capacity:
        guarded = placer.with_in_flash(exchange, placement.in_flash, exposed=slot)
    elif exchange.slots[slot].read_only:
        guarded = placer.with_in_flash(exchange, {*placement.in_flash, slot})
    fault = exchange.damage(slot, offset)
    return Fault(fault.kind, fault.message, fault.call, guarded and _bad_write(program, guarded))


def _core(chip: Chip, ending: Ending) -> StoppedCore:
    return StoppedCore(chip.board, ending.stop.pc, chip.machine.registers(), chip.machine.read)


def _location(program: Program, core: StoppedCore) -> Location | None:
    return core.location(program.sandbox, program.image)


def _cause(
    program: Program, core: StoppedCore, ending: Ending, placement: Placement | None
) -> tuple[FindingKind, str]:
    match ending.stop.reason, ending.stop.detail:
        case Reason.BUDGET, _ if ending.endless:
            return FindingKind.TIMEOUT, "is caught in an endless loop"
        case Reason.BUDGET, _:
            return FindingKind.TIMEOUT, (
                f"was still running after {ending.instructions:,} instructions\n"
                "That may be an endless loop, though its state kept changing. If it is only slow, "
                f"allow more with --timeout {10 * program.timeout:g}."
            )
        case Reason.BREAKPOINT, number:
            return core.trap(number)
        case (Reason.BAD_READ | Reason.BAD_WRITE) as reason, address:
            return refused_access(placement, address, reason is Reason.BAD_WRITE)
        case reason, detail:
            return FindingKind.CRASH, _CRASHES[reason].format(detail)


def _bad_write(program: Program, placement: Placement) -> Location | None:
    """Where the bus refuses the call a write, if it does."""
    with program.boot() as chip:
        chip.post(placement)
        ending = chip.run(program.instruction_limit)
        is_refused = ending.stop.reason is Reason.BAD_WRITE
        return _location(program, _core(chip, ending)) if is_refused else None


def _overflow(program: Program, placement: Placement, ending: Ending) -> str:
    static_end = program.placer.firmware.static_end
    victim = "the heap" if ending.heap_peak > static_end else "static data"
    headline = f"overflowed its stack into {victim}"
    room = max(placement.stack_top - static_end, 0)
    free = f"the {program.board.name} has {room:,} bytes beside the buffers and static data"
    roomy = replace(program, board=program.board.enlarged(LARGE_KIB))
    again = roomy.placer.with_in_flash(placement.exchange, placement.in_flash)
    if roomy.board.ram_end <= program.board.ram_end or not again:
        return f"{headline}\nIt needs more than there is: {free}."
    with roomy.boot() as chip:
        chip.post(again)
        ending = chip.run(program.instruction_limit)
    if ending.stop.reason is Reason.STACK_OVERFLOW:
        return f"{headline}\nIt does so with {LARGE_KIB >> 10} MiB of RAM too: endless recursion?"
    stack = again.stack_top - ending.stack_low
    heap = ending.heap_peak - static_end
    need = f"{stack:,} bytes of stack" + (f" and {heap:,} of heap" if heap else "")
    if stack + heap <= room:  # a frame reached past the limit, but its far end was never written
        return f"{headline}\nIts frames take more than the {need} that it writes, and {free}."
    excess = counted(stack + heap - room, "byte")
    return (
        f"{headline}, by {'' if ending.is_ready else 'at least '}{excess}\n"
        f"It needs {need}, and {free}{program.remedy}."
    )
