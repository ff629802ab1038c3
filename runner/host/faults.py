"""Why the child ended in the middle of a call."""

import re
import signal
from collections.abc import Callable, Sequence

from ...core.catalog import FindingKind
from ...core.results import Location
from ...core.text import printable
from ..harness.mailbox import Exchange
from ..harness.printed import with_output
from ..harness.target import Fault
from .shared import Header

Locator = Callable[[Sequence[int]], Location | None]
"""The first of some code addresses that lies in the implementation."""

_ASAN = re.compile(r"ERROR: AddressSanitizer: ([\w-]+)")
_ASAN_ACCESS = re.compile(r"^(READ|WRITE) of size (\d+)", re.M)
_ASAN_FRAME = re.compile(r"^\s*#\d+ (0x[0-9a-f]+)", re.M)
_UBSAN = re.compile(r"^(?:src/)?(.*?):(\d+):\d+: runtime error: (.*)", re.M)
_SIGNALS = {
    signal.SIGILL: "ran an illegal instruction",
    signal.SIGFPE: "divided by zero or overflowed a division",
    signal.SIGABRT: "aborted",
    signal.SIGTRAP: "hit a breakpoint",
    signal.SIGBUS: "made a bad memory access (SIGBUS)",
}


def reported_fault(
    report: Header, exchange: Exchange, locate: Locator, output: str, stack_mib: int
) -> Fault:
    """A fault that the port caught itself."""
    in_slot = report.slot < len(exchange.slots)
    if not report.signal and in_slot:
        return exchange.damage(report.slot, report.offset)
    verb, kind = "wrote" if report.is_write else "read", FindingKind.CRASH
    if report.is_stack_overflow:
        kind, message = FindingKind.STACK_OVERFLOW, f"overflowed its stack of {stack_mib} MiB"
    elif report.signal != signal.SIGSEGV:
        message = _SIGNALS.get(report.signal, f"got signal {report.signal}")
    elif in_slot:
        overrun = exchange.overrun(verb, report.slot, report.offset)
        kind, message = overrun.kind, overrun.message
    elif report.is_protection_fault:
        message = "crashed (SIGSEGV) on a misaligned vector or a wild pointer"
    else:
        message = f"crashed (SIGSEGV) as it {verb} address {report.address:#x}"
    return Fault(kind, with_output(message, output), exchange.call, locate([report.pc]))


def sanitizer_fault(output: str, exchange: Exchange, locate: Locator) -> Fault | None:
    first_trace = output[output.rfind("ERROR: AddressSanitizer") :].partition("\n\n")[0]
    if undefined := _UBSAN.search(output):
        first_trace = output[undefined.start() :]
    # Frames above the first hold return addresses, which belong to the line after the call.
    location = locate([int(frame, 16) - 1 for frame in _ASAN_FRAME.findall(first_trace)[:20]])
    if undefined:
        place = "" if location else f" at {undefined[1]}:{undefined[2]}"
        message = printable(f"has undefined behaviour ({undefined[3]}){place}")
        return Fault(FindingKind.UNDEFINED_BEHAVIOUR, message, exchange.call, location)
    if error := _ASAN.search(first_trace):
        access = _ASAN_ACCESS.search(first_trace)
        size = f", {access[1].lower()} of size {access[2]}" if access else ""
        cause = "access outside a buffer" if error[1] == "use-after-poison" else error[1]
        return Fault(
            FindingKind.MEMORY_ERROR, f"tripped ASan ({cause}{size})", exchange.call, location
        )
    return None
