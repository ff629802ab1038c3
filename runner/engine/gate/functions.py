"""Which functions got slower or larger."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ....core.catalog import FindingKind
from ....core.comparison import Ratio
from ....core.results import Finding, Location
from ...build import symbols
from ...build.elf import symbol_address
from ...build.errors import BuildError
from ...jobs.context import JobContext
from ...jobs.profiler import Profiler
from ..interleave import Side

_SHOWN = 5
_PROFILED_SAMPLES = 2


def slower(a: Side, b: Side, ratios: Sequence[Ratio]) -> Iterator[Finding]:
    """Only a simulator tells where the cycles go."""
    context = b.evaluation.context
    for ratio in ratios if context.target.traits.profiles else ():
        if ratio.difference_low > 0:
            old, new = (_own_cycles(side, ratio.operation) for side in (a, b))
            for name, rise, change in _rises(old, new):
                message = f"{name} takes {rise:,} more cycles in {ratio.operation} ({change})"
                yield _finding(context, FindingKind.SLOWER_FUNCTION, message, name, ratio.operation)


def larger(base: JobContext, new: JobContext) -> Iterator[Finding]:
    for name, rise, change in _rises(_flash(base), _flash(new)):
        message = f"{name} takes {rise:,} more bytes of flash ({change})"
        yield _finding(new, FindingKind.LARGER_FUNCTION, message, name, None)


def _own_cycles(side: Side, operation: str) -> Counter[str]:
    """For one call."""
    picked = side.sampling.samples(operation, range(_PROFILED_SAMPLES))
    profile = Profiler(side.evaluation.context, operation).run(
        side.sampling.inputs, len(picked), picked
    )
    return Counter({each.name: each.own // profile.samples for each in profile.functions})


def _flash(context: JobContext) -> Counter[str]:
    sizes = Counter[str]()
    for linked in context.linked_alone().values():
        sizes |= Counter(linked.flash_by_symbol(context.implementation.api.namespace))
    return sizes


def _rises(old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[tuple[str, int, str]]:
    for name, rise in (Counter(new) - Counter(old)).most_common(_SHOWN):
        yield name, rise, f"from {old[name]:,} to {new[name]:,}" if name in old else "new"


def _finding(
    context: JobContext, kind: FindingKind, message: str, function: str, operation: str | None
) -> Finding:
    image, place = context.image(), Location(function=function)
    for symbol in {function, context.implementation.api.namespace + function}:
        with suppress(BuildError):  # a profile has names that are no symbols
            address = symbol_address(image.elf, symbol) & ~int(
                not context.target.traits.cpu.is_host
            )
            (frames,) = symbols.frames(context.sandbox, image, [address])
            place = next((frame for frame in reversed(frames) if frame.file), place)
    return Finding(kind=kind, message=message, severity="note", operation=operation, location=place)
