"""Where a simulated run spent its cycles. A function is known by its start address."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

UNKNOWN = 0xFFFF_FFFF
"""Stands for code below every function, and for instructions past the profiler's capacity."""
INPUT_FLASH = "inputs in flash"
"""The region of `Profile.bytes_read` that holds keys too large for RAM."""


@dataclass(frozen=True)
class InstructionCost:
    count: int
    """How often it was reached, whether or not its condition held."""
    cycles: int


@dataclass(frozen=True)
class CallPath:
    """A function as reached by one chain of calls, tail calls and fall-throughs."""

    functions: tuple[int, ...]
    """Outermost first."""
    calls: int
    own_cycles: int


@dataclass(frozen=True)
class FunctionCost:
    calls: int
    own_cycles: int
    inclusive_cycles: int
    """With all that it called; a recursive function's cycles count once."""


@dataclass(frozen=True)
class Profile:
    instructions: Mapping[int, InstructionCost]
    """By address."""
    paths: tuple[CallPath, ...]
    bytes_read: Mapping[str, int]
    """By region: data only, not instructions."""
    truncated: bool
    """Calls were too deep (256) or too varied to keep apart; some cycles are with a caller."""

    @property
    def cycles(self) -> int:
        return sum(path.own_cycles for path in self.paths)

    def by_function(self) -> dict[int, FunctionCost]:
        calls, own, inclusive = Counter[int](), Counter[int](), Counter[int]()
        for path in self.paths:
            calls[path.functions[-1]] += path.calls
            own[path.functions[-1]] += path.own_cycles
            for function in set(path.functions):
                inclusive[function] += path.own_cycles
        return {
            function: FunctionCost(calls[function], own[function], cycles)
            for function, cycles in inclusive.most_common()
        }

    def folded_stacks(self, names: Mapping[int, str]) -> list[str]:
        """Lines such as `sign;ntt 1234`, which flame graph tools read."""

        def label(function: int) -> str:
            name = names.get(function, "unknown" if function == UNKNOWN else f"{function:#010x}")
            return "_".join(name.replace(";", " ").split())

        stacks = Counter[str]()
        for path in self.paths:
            stacks[";".join(map(label, path.functions))] += path.own_cycles
        return [f"{stack} {cycles}" for stack, cycles in sorted(stacks.items()) if cycles]
