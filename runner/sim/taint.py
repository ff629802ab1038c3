"""Where a simulated program let a secret decide its timing. `cpu/taint.h` has the rules."""

import struct
from dataclasses import dataclass
from typing import Self

from ...core.secrecy import LeakKind

MAX_LEAKS = 8192
MAX_CALLS = 31

_KINDS: tuple[LeakKind, ...] = ("branch", "address", "division")
LEAK_RECORD = struct.Struct(f"<Q3I{MAX_CALLS}I")


@dataclass(frozen=True)
class Leak:
    """One instruction's leaks of one kind.

    Under a secret IT condition a load or store counts as "address" and any division as "division".
    A "branch" is then whatever else does more than compute, or takes longer than when skipped.
    """

    kind: LeakKind
    address: int
    """The instruction's."""
    count: int
    calls: tuple[int, ...]
    """The BL and BLX instructions open when it first happened: the innermost `MAX_CALLS`,
    innermost first. A tail call leaves no trace."""

    @classmethod
    def unpacked(cls, record: tuple[int, ...]) -> Self:
        count, kind, address, call_count, *calls = record
        return cls(_KINDS[kind], address, count, tuple(calls[:call_count]))
