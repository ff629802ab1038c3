"""Heap that calls never give back. A cache that is filled once is no leak."""

from dataclasses import replace

from ...core.catalog import FindingKind
from ..build.platform import Flavour
from ..harness.target import Call, Fault
from .context import JobContext
from .hostile_inputs import SAMPLE, HostileInputs
from .inputs import InputGenerator

_REPEATS = 4


def check(context: JobContext, inputs: InputGenerator) -> None:
    """Refusals too, since an early return is where a `free` is most easily forgotten."""
    for operation in context.operations if context.image().uses_heap else ():
        if context.scheme.is_slow(operation):
            continue
        calls = [replace(call, tight=True) for call in inputs.calls(operation, [SAMPLE])]
        if context.interface.operations[operation].hostile:
            hostile = HostileInputs(context, inputs, operation, flavour=None)
            malformed, kinds = hostile.malformed()
            calls += [*hostile.substitutes()[:2], *malformed[:kinds]]
        for call, reply in zip(calls, context.run(calls, Flavour.METERED), strict=True):
            if reply.heap_held > 0:
                require_no_growth(context, call)


def require_no_growth(context: JobContext, call: Call) -> None:
    """For a tight call that has held some."""
    held = [reply.heap_held for reply in context.run([call] * _REPEATS, Flavour.METERED)[1:]]
    if min(held) > 0:
        message = f"leaks {min(held):,} bytes of heap in every call"
        raise Fault(FindingKind.HEAP_LEAK, message, call)
