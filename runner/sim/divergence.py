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
from numpy.typing import NDArray

from ..build.elf_file import STT_OBJECT, ElfFile
from ..harness.target import Call
from .program import Program
from .stepper import State, Stepper

_MOST_CALLS = 2000
_PATIENCE, _LEAST_INSTRUCTIONS = 20, 10_000_000
_ARGUMENTS = {"r0": "first", "r1": "second", "r2": "third", "r3": "fourth"}

_States = tuple[State, State]
_Bytes = NDArray[np.uint8]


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
        first = Stepper(base, a, call, base.instruction_limit)
        # Code that is wrong may never end, as when a signer rejects every attempt.
        second = Stepper(other, b, call, _PATIENCE * first.instructions + _LEAST_INSTRUCTIONS)
        return _Search(first, second).run()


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
                does, did = (f"calls {each}" if each else "ends" for each in (name, in_a))
                return by_result or (f"{does} where the base {did}" if a or b else "")
            counts[name] += 1
            end_a, end_b = first.finish(a), second.finish(b)
            if not (end_a and end_b):
                return _Callee(name, counts[name], (a, b), "never returns") if end_a else ""
            if effect := self._difference((a, b), (end_a, end_b)):
                # It is to blame only if it differs when it is given just what the base is.
                second.go_back(alike := self._with_arguments_of(a, b))
                end_b = second.finish(alike)
                if end_b and not self._difference((a, alike), (end_a, end_b)):
                    return by_result or f"gives {name} other data than the base does"
                return _Callee(name, counts[name], (a, alike if end_b else b), effect)
            for _, theirs, ours in self._other_numbers((end_a, end_b), ["r0"]):
                result = f"returns with r0 = {ours:#x}, where the base has {theirs:#x}"
                by_result = _Callee(name, counts[name], (a, b), result)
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

    def _difference(self, entries: _States, returns: _States) -> str:
        """In what a function leaves behind. Empty if there is none."""
        arguments = self._arguments(entries)
        tops = (side.placement.stack_top for side in self._sides)
        depths = {top - entry.registers["sp"] for top, entry in zip(tops, entries, strict=True)}
        for place in (*arguments, *self._fixed_places):
            length = place.size or self._room(place, arguments)
            old, new = (self._content(states, place, length) for states in (entries, returns))
            changed = [x != y for x, y in zip(old, new, strict=True)]
            # Where frames differ, what lies behind an argument need not correspond.
            is_alike = place.size or len(depths) == 1
            written = changed[0] | changed[1] if is_alike else changed[0] & changed[1]
            for offset, a, b in self._other_words(new, written):
                where = f"byte {offset:,} of {place.name}"
                return f"leaves {b:#010x} at {where}, where the base leaves {a:#010x}"
        return ""

    def _with_arguments_of(self, base: State, other: State) -> State:
        """The other's entry, with the base's numbers in its arguments and behind them."""
        numbers = {name: a for name, a, _ in self._other_numbers((base, other), _ARGUMENTS)}
        changed = State(other.registers | numbers, other.ram.copy())
        for place in (arguments := self._arguments((base, other))):
            theirs, ours = self._content((base, changed), place, self._room(place, arguments))
            for offset, _, _ in [*self._other_words([theirs, ours], np.True_)]:
                ours[offset : offset + 4] = theirs[offset : offset + 4]
        return changed

    def _arguments(self, entries: _States) -> list[_Place]:
        """Those that point into RAM."""
        pointers = ([entry.registers[name] for entry in entries] for name in _ARGUMENTS)
        return [
            _Place(f"its {ordinal} argument", (a, b))
            for ordinal, (a, b) in zip(_ARGUMENTS.values(), pointers, strict=True)
            if self._is_live(0, entries[0], a) and self._is_live(1, entries[1], b)
        ]

    def _content(self, states: _States, place: _Place, length: int) -> list[_Bytes]:
        starts = (address - self._board.ram_start for address in place.addresses)
        return [each.ram[at : at + length] for each, at in zip(states, starts, strict=True)]

    def _other_words(
        self, contents: Sequence[_Bytes], among: NDArray[np.bool_] | np.bool_
    ) -> Iterator[tuple[int, int, int]]:
        """The offset and both values of each word that differs there, unless it is a pointer."""
        for word in np.unique(np.flatnonzero(among & (contents[0] != contents[1])) // 4):
            at = 4 * int(word)
            a, b = (int.from_bytes(each[at : at + 4].tobytes(), "little") for each in contents)
            if not (self._is_address(a) and self._is_address(b)):
                yield at, a, b

    def _is_live(self, number: int, entry: State, address: int) -> bool:
        data, stack = self._sides[number].spans
        return address in data or address in range(entry.registers["sp"], stack.stop)

    def _room(self, place: _Place, others: Sequence[_Place]) -> int:
        """Up to the next thing that is known to lie there, on either side."""
        distances: list[int] = []
        for number, side in enumerate(self._sides):
            ends = [side.placement.stack_top, *(span.stop for span in side.spans)]
            for other in (*others, *self._fixed_places):
                ends += (other.addresses[number], other.addresses[number] + (other.size or 0))
            distances += (end - place.addresses[number] for end in ends)
        return min(distance for distance in distances if distance > 0)

    def _other_numbers(
        self, states: _States, registers: Iterable[str]
    ) -> Iterator[tuple[str, int, int]]:
        """The registers that differ, with both values, unless one of those is an address."""
        for name in registers:
            a, b = (state.registers[name] for state in states)
            if a != b and not (self._is_address(a) or self._is_address(b)):
                yield name, a, b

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
