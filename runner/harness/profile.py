"""Where a simulated run spent its cycles. A function is known by its start address."""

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
