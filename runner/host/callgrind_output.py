"""From Callgrind's output to a profile.

The format is in chapter "Callgrind Format Specification" of Valgrind's manual. Positions are
addresses here, and not compressed. The code under test can write to the file.
"""

import re
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...core.errors import RigError
from ...core.text import printable
from ..harness.profile import UNKNOWN, CallPath, InstructionCost, Profile

_NAME = re.compile(r"([cj]?(?:fn|ob))=\((\d{1,9})\)(?: (.*))?")
_CALLS = re.compile(r"calls=(\d{1,19}) (0x[0-9a-f]{1,16}|0) *")
_COST = re.compile(r"(0x[0-9a-f]{1,16}|0) (\d{1,19}) *")
_JUMP = re.compile(r"(?:jump|jcnd)=(\d{1,19})(?:/\d+)? (0x[0-9a-f]{1,16}) *")
_SOURCE = re.compile(r"0x[0-9a-f]{1,16} *")
_TOTAL = re.compile(r"totals: (\d{1,19})")
_DEEPEST = 256
_LIBRARIES = 1 << 64
"""Functions of shared libraries are numbered from here, where they are at no address."""


@dataclass(frozen=True)
class CallSite:
    address: int
    callee: int
    """The number of its context."""
    target: int
    calls: int


@dataclass
class Context:
    """A function, as reached by one chain of calls."""

    name: str = ""
    file: int | None = None
    """The number of the program or library that it is in."""
    own: Counter[int] = field(default_factory=Counter[int])
    """Instructions, by address."""
    sites: list[CallSite] = field(default_factory=list[CallSite])
    jumps: Counter[tuple[int, int]] = field(default_factory=Counter[tuple[int, int]])
    """How often each was taken, by its address and its target's."""


def parse(text: str) -> dict[int, Context]:
    contexts: dict[int, Context] = {}
    current, file, callee, total = Context(), None, 0, None
    call = jump = None
    for line in text.split("\n"):
        if cost := _COST.fullmatch(line):
            if call:  # this line has the callee's inclusive cost
                site = CallSite(int(cost[1], 16), callee, int(call[2], 16), int(call[1]))
                current.sites.append(site)
            else:
                current.own[int(cost[1], 16)] += int(cost[2])
        elif jump and _SOURCE.fullmatch(line):
            current.jumps[int(line, 16), int(jump[2], 16)] += int(jump[1])
        elif named := _NAME.fullmatch(line):
            kind, number = named[1], int(named[2])
            if kind == "ob":
                file = number
            elif kind.endswith("fn"):
                context = contexts.setdefault(number, Context())
                context.name = context.name or (named[3] or "").partition("'")[0]
                if kind == "fn":
                    current, context.file = context, file
                elif kind == "cfn":
                    callee = number
        elif stated := _TOTAL.fullmatch(line):
            total = int(stated[1])
        call, jump = _CALLS.fullmatch(line), _JUMP.fullmatch(line)
    if total != sum(context.own.total() for context in contexts.values()):
        raise RigError("Callgrind's output is incomplete: its counts do not add up to its total")
    return contexts


def profile_of(
    contexts: Mapping[int, Context], functions: Sequence[int], within: int
) -> tuple[Profile, dict[int, str]]:
    """Instructions stand in the place of cycles. With it come the names of libraries' functions.

    The program's own are told by address, from the sorted `functions`, since Valgrind knows no
    label that lacks a type or a size, and static functions may share a name.
    """
    entries = (
        (site, caller.file)
        for caller in contexts.values()
        for site in caller.sites
        if site.target == within and site.callee in contexts
    )
    entry = next((site for site, file in entries if contexts[site.callee].file == file), None)
    if not entry:
        raise RigError("Callgrind did not see the operation being called")
    program, libraries = contexts[entry.callee].file, dict[str, int]()

    def function_at(context: Context, address: int) -> int:
        if context.file != program:
            return libraries.setdefault(context.name, _LIBRARIES + len(libraries))
        position = bisect_right(functions, address)
        return functions[position - 1] if position else UNKNOWN

    def chain_at(number: int, address: int) -> tuple[int, ...]:
        """A jump, or a fall through, may have led out of the context's own function."""
        chain, function = chains[number], function_at(contexts[number], address)
        if function in chain:
            return chain[: len(chain) - chain[::-1].index(function)]
        return (*chain, function)

    chains: dict[int, tuple[int, ...]] = {entry.callee: (within,)}
    calls, own = Counter({chains[entry.callee]: entry.calls}), Counter[tuple[int, ...]]()
    by_address, pending, truncated = Counter[int](), deque(chains), False
    while pending:
        context = contexts[number := pending.popleft()]
        for address, count in context.own.items():
            own[chain := chain_at(number, address)] += count
            if address == chain[-1] and len(chain) > len(chains[number]):
                calls[chain] += count  # Callgrind saw no call, but its first instruction ran
        for (address, target), count in context.jumps.items():
            chain = chain_at(number, address)
            if target == chain[-1] and len(chain) > len(chains[number]):
                calls[chain] -= count  # in a loop
        if context.file == program:
            by_address.update(context.own)
        for site in (site for site in context.sites if site.callee in contexts):
            callers = chain_at(number, site.address)
            if site.callee not in chains:
                truncated |= len(callers) >= _DEEPEST
                callee = function_at(contexts[site.callee], site.target)
                chains[site.callee] = (*callers[: _DEEPEST - 1], callee)
                pending.append(site.callee)
            calls[chains[site.callee]] += site.calls
    if own.total() != sum(context.own.total() for context in contexts.values()):
        raise RigError("Callgrind counted instructions that no call of the operation leads to")

    paths = tuple(CallPath(chain, calls[chain], own[chain]) for chain in {**calls, **own})
    costs = {address: InstructionCost(count, count) for address, count in by_address.items()}
    names = {number: printable(name) for name, number in libraries.items()}
    return Profile(costs, paths, {}, truncated), names
