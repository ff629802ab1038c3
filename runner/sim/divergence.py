"""The first function whose effects differ between two builds that are given the same call.

The two run side by side, one callee at a time. At the first callee that leaves other bytes behind,
both go back to its entry and do the same inside it. A function's own frame is no effect of it.

The builds may lay out memory differently, so a byte is known by its offset from something that
both have: a pointer argument, one of the operation's buffers, or a static variable.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..build.elf_file import STT_OBJECT, ElfFile
from ..harness.target import Call
from .program import Program
from .stepper import State, Stepper

_MOST_CALLS = 2000
_ARGUMENTS = {"r0": "first", "r1": "second", "r2": "third", "r3": "fourth"}

_States = tuple[State, State]


@dataclass(frozen=True)
class Divergence:
    chain: Sequence[tuple[str, int]]
    """From the operation inwards, each function, and which of its caller's calls of it this is."""
    effect: str
    """What the last of them does otherwise than in the base."""
    address: int
    """Of that function, in the other build."""


@dataclass(frozen=True)
class _Place:
    name: str
    addresses: tuple[int, int]
    size: int | None = None


@dataclass(frozen=True)
class _Callee:
    name: str
    number: int
    entries: _States
    effect: str


def first_divergence(base: Program, other: Program, call: Call) -> Divergence | None:
    """None if no function that they share can be seen to differ."""
    with base.boot() as a, other.boot() as b:
        return _Search(Stepper(base, a, call), Stepper(other, b, call)).run()


class _Search:
    def __init__(self, a: Stepper, b: Stepper) -> None:
        self._sides, self._board, self._calls_left = (a, b), a.program.board, _MOST_CALLS
        shared = {*a.names.values()} & {*b.names.values()}
        self._entries = [{at for at, n in side.names.items() if n in shared} for side in (a, b)]
        self._fixed_places = [*self._buffers(), *self._static_variables()]

    def run(self) -> Divergence | None:
        a, b = (side.run_to([side.entry]) for side in self._sides)
        chain: list[_Callee] = []
        found = self._look_inside((a, b)) if a and b else ""
        while isinstance(found, _Callee):
            chain.append(found)
            found = self._look_inside(found.entries)
        if not chain:
            return None
        calls, last = [(each.name, each.number) for each in chain], chain[-1]
        return Divergence(calls, found or last.effect, last.entries[1].registers["pc"])

    def _look_inside(self, entries: _States) -> _Callee | str:
        """The callee that differs. If none does, what the function itself does otherwise, if known.

        Nothing tells a return value from what is left in r0, so another r0 is blamed only if
        no callee leaves other bytes.
        """
        (first, second), counts = self._sides, Counter[str]()
        first.go_back(entries[0])
        second.go_back(entries[1])
        by_result: _Callee | None = None
        while self._calls_left:
            self._calls_left -= 1
            a, b = (self._next_callee(number, entries[number]) for number in (0, 1))
            in_a, name = first.function_at(a), second.function_at(b)
            if not (a and b) or in_a != name:
                ours, theirs = (f"calls {each}" if each else "ends" for each in (name, in_a))
                return by_result or (f"{ours} where the base {theirs}" if a or b else "")
            counts[name] += 1
            end_a, end_b = first.finish(a), second.finish(b)
            if not (end_a and end_b):
                return _Callee(name, counts[name], (a, b), "never returns") if end_a else ""
            if effect := self._difference((a, b), (a, b), (end_a, end_b)):
                if self._difference((a, b), entries, (a, b), only_arguments=True):
                    return by_result or f"gives {name} other data than the base does"
                if given := self._scalars((a, b), _ARGUMENTS):
                    effect += f"; it is entered with {given}"
                return _Callee(name, counts[name], (a, b), effect)
            if result := self._scalars((end_a, end_b), ["r0"]):
                by_result = _Callee(name, counts[name], (a, b), f"returns with {result}")
            if first.has_returned(entries[0], end_a) or second.has_returned(entries[1], end_b):
                break  # that was a tail call
        return by_result or ""

    def _next_callee(self, number: int, entry: State) -> State | None:
        side, entries = self._sides[number], self._entries[number]
        while state := side.run_to({*entries, entry.return_address}):
            if side.has_returned(entry, state):
                return None
            if state.registers["pc"] in entries:
                break
        return state

    def _difference(
        self, entries: _States, before: _States, after: _States, only_arguments: bool = False
    ) -> str:
        """Between two moments, in what is live at a function's entry. Empty if there is none."""
        pointers = (tuple(entry.registers[r] for entry in entries) for r in _ARGUMENTS)
        arguments = [
            _Place(f"its {ordinal} argument", (a, b))
            for ordinal, (a, b) in zip(_ARGUMENTS.values(), pointers, strict=True)
            if self._is_live(0, entries[0], a) and self._is_live(1, entries[1], b)
        ]
        places = arguments if only_arguments else [*arguments, *self._fixed_places]
        depths = {
            side.placement.stack_top - e.registers["sp"]
            for side, e in zip(self._sides, entries, strict=True)
        }
        for place in places:
            length = place.size or min(self._room(n, place, arguments) for n in (0, 1))
            if only_arguments and len(depths) > 1:  # nothing says where it ends in either frame
                length = min(length, 4)
            old, new = (
                [
                    state.ram[at - self._board.ram_start :][:length]
                    for state, at in zip(states, place.addresses, strict=True)
                ]
                for states in (before, after)
            )
            changed = [x != y for x, y in zip(old, new, strict=True)]
            # Where frames differ, what lies behind an argument need not correspond.
            is_alike = place.size or len(depths) == 1
            written = changed[0] | changed[1] if is_alike else changed[0] & changed[1]
            for offset in map(int, np.flatnonzero(written & (new[0] != new[1]))):
                start = offset - offset % 4
                a, b = (int.from_bytes(each[start : start + 4].tobytes(), "little") for each in new)
                if not (self._is_address(a) and self._is_address(b)):
                    where = f"byte {start:,} of {place.name}"
                    return f"leaves {b:#010x} at {where}, where the base leaves {a:#010x}"
        return ""

    def _is_live(self, number: int, entry: State, address: int) -> bool:
        data, stack = self._sides[number].spans
        return address in data or address in range(entry.registers["sp"], stack.stop)

    def _room(self, number: int, place: _Place, others: Sequence[_Place]) -> int:
        """Up to the next thing that is known to lie there."""
        side, start = self._sides[number], place.addresses[number]
        ends = [side.placement.stack_top, *(span.stop for span in side.spans)]
        for other in (*others, *self._fixed_places):
            ends += (other.addresses[number], other.addresses[number] + (other.size or 0))
        return min(end for end in ends if end > start) - start

    def _scalars(self, states: _States, registers: Iterable[str]) -> str:
        """Those that differ. Nothing tells an unused register from one that matters."""
        values = ((name, *(state.registers[name] for state in states)) for name in registers)
        return ", ".join(
            f"{name} = {b:#x} ({a:#x} in the base)"
            for name, a, b in values
            if a != b and not (self._is_address(a) or self._is_address(b))
        )

    def _is_address(self, value: int) -> bool:
        board = self._board
        return (
            board.flash.base <= value < board.flash.end or board.ram_start <= value <= board.ram_end
        )

    def _buffers(self) -> Iterator[_Place]:
        a, b = (side.placement for side in self._sides)
        for index, slot in enumerate(a.exchange.slots):
            if index in a.in_ram and index in b.in_ram and slot.capacity:
                size = min(slot.capacity, b.exchange.slots[index].capacity)
                yield _Place(slot.names[0], (a.in_ram[index], b.in_ram[index]), size)

    def _static_variables(self) -> Iterator[_Place]:
        a, b = (
            {
                s.name: s
                for s in ElfFile(side.program.image.elf).symbols
                if s.type == STT_OBJECT and s.value in side.spans[0]
            }
            for side in self._sides
        )
        for name in sorted(a.keys() & b.keys()):
            if a[name].size == b[name].size > 0 and not name.startswith("pqrig_"):
                yield _Place(name, (a[name].value, b[name].value), a[name].size)
