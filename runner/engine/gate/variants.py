"""Cases that a run has no figures for: other forms of an operation, and long messages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ....core.budgets import Change
from ....core.catalog import RAM
from ....core.request import USUAL_MESSAGE_BYTES
from ...harness.target import LONGEST_MESSAGE, Fault
from ...jobs import stack
from ...jobs.inputs import SampleId
from ..evaluate import Evaluation


def shared(a: Evaluation, b: Evaluation, measured: Sequence[str]) -> dict[int, dict[str, str]]:
    """By length of message, the operations to compare, each with the one whose limits it has."""
    context = a.context
    forms = {
        name: main
        for name in context.operations
        if (main := name.removesuffix("_ctx").removesuffix("_detached")) in measured
        if name in b.context.operations and name not in (main, context.derived.get(main))
    }
    long = {name: name for name in measured if context.interface.depends_on_message(name)}
    found = {USUAL_MESSAGE_BYTES: forms, LONGEST_MESSAGE: long}
    return {
        length: {name: main for name, main in each.items() if _works(a, name, length)}
        for length, each in found.items()
    }


def _works(base: Evaluation, operation: str, length: int) -> bool:
    if base.context.scheme.is_slow(operation):
        return False
    try:
        base.inputs.run(operation, [SampleId(0, length)])
    except Fault:  # for want of memory, say
        return False
    return True


def about(operation: str, main: str, length: int) -> str:
    return f" as {operation}" if operation != main else f" with a {length:,}-byte message"


def of_ram(
    a: Evaluation,
    b: Evaluation,
    length: int,
    operations: Mapping[str, str],
    sizes: Sequence[Change],
) -> Iterator[Change]:
    """Each as the measured operation's RAM, plus what this case has gained beyond that."""
    usual = {each.operation: each for each in sizes if each.figure == RAM.name}
    for name, main in operations.items():
        if known := usual.get(main):
            rise = _rise(a, b, name, length) - _rise(a, b, main, USUAL_MESSAGE_BYTES)
            change = Change.exact(main, RAM.name, known.unit, known.base, known.value[0] + rise)
            yield from [replace(change, about=about(name, main, length))] if rise > 0 else ()


def _rise(a: Evaluation, b: Evaluation, operation: str, length: int) -> int:
    old, new = (stack.measure(e.context, e.inputs, operation, length, [])[:2] for e in (a, b))
    count = min(len(old[0]), len(new[0]))
    return sum(max(y[:count]) - max(x[:count]) for x, y in zip(old, new, strict=True))
