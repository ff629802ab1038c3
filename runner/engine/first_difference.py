"""Where the outputs of B begin to differ from those of A."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...core.catalog import FindingKind
from ...core.results import Finding, Location
from ..build import symbols
from ..harness.target import Call, Fault
from ..jobs.context import JobContext, Unavailable
from ..sim.divergence import first_divergence
from ..sim.target import SimTarget
from .interleave import Side, digest_of

_MOST_SAMPLES = 12


def explain(a: Side, b: Side) -> list[Finding]:
    """A note that names the function, if they are simulated."""
    base, other = a.evaluation.context, b.evaluation.context
    if not a.evaluation.is_sound:
        return []
    if not isinstance(target := other.target, SimTarget) or base.scheme.name != other.scheme.name:
        return []
    with suppress(Fault, Unavailable):
        calls = (call for call in _calls(a) if _differs(base, other, call))
        old, new = (target.program(each.image(), each.timeout) for each in (base, other))
        if (call := next(calls, None)) and (found := first_divergence(old, new, call)):
            (frames,) = symbols.frames(other.sandbox, other.image(), [found.address])
            *callers, (name, number) = found.chain
            place = next((f for f in reversed(frames) if f.file), Location(function=name))
            chain = [call.operation, *(_numbered(*each) for each in callers)]
            message = (
                f"the first call whose effects differ is {_numbered(name, number)}, "
                f"in {' > '.join(chain)} [{call.about}]\nIt {found.effect}."
            )
            kind, operation = FindingKind.FIRST_DIFFERENCE, call.operation
            return [
                Finding(
                    kind=kind, message=message, severity="note", operation=operation, location=place
                )
            ]
    return []


def _calls(a: Side) -> Iterator[Call]:
    """On A's inputs, those that make inputs first, since a wrong key shows only in a later call."""
    context, inputs = a.evaluation.context, a.sampling.inputs
    needed = [context.called_for(operation) for operation in a.rounds or a.samples]
    for operation in needed:
        needed += (op for op in context.interface.prerequisites(operation) if op not in needed)
    count = min(max((len(a.first_pass(op)) for op in a.rounds), default=1), _MOST_SAMPLES)
    for operation in (name for name in context.tested_operations if name in needed):
        if not context.scheme.is_slow(operation):
            for position in range(count):
                yield from inputs.calls(operation, a.sampling.samples(operation, [position]))
    yield from (replace(call, tight=False) for call, _ in a.changed.values())


def _differs(base: JobContext, other: JobContext, call: Call) -> bool:
    if call.operation not in base.operations or call.operation not in other.operations:
        return False
    (expected,) = base.run([call])
    try:
        (reply,) = other.run([call])
    except Fault as fault:
        if fault.kind == FindingKind.DOES_NOT_FIT:
            raise
        return True
    has_same_status = bool(reply.status) == bool(expected.status)
    return not has_same_status or digest_of(other, reply) != digest_of(base, expected)


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} (call {number:,})"
