"""A static upper bound on an operation's stack, from the instructions of the linked image.

Every path through each function is followed, with the stack pointer and those registers whose
values are known: constants, addresses in the stack, and the return address. That, and any address
of code, is followed through the stack too.
"""

import bisect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..build import binutils
from ..build.elf_file import ElfFile
from ..build.image import Image
from ..build.sandbox import Sandbox
from .functions import functions_of
from .thumb import LR, PC, SP, Instruction, Listing

_MOST_DEPTHS = 16
"""At which one instruction may be reached. A loop that pushes would go on for ever."""
_LONGEST_CHAIN = 100
_SCRATCH = ("r0", "r1", "r2", "r3", "r12", LR, *(f"s{number}" for number in range(16)))
_COPIES = ("mov", "movs", "movw", "vmov")
_SIGNS = {"add": 1, "adds": 1, "addw": 1, "sub": -1, "subs": -1, "subw": -1}


class Unbounded(Exception):
    """Why there is no bound."""


class _Value(NamedTuple):
    kind: Literal["constant", "stack", "return"]
    number: int = 0
    """In the stack, the offset from the function's first stack pointer, or a lower one."""


_Registers = Mapping[str | int, _Value]
"""A number stands for the word at that offset in the stack."""
_RETURN = _Value("return")


@dataclass(frozen=True)
class _Summary:
    depth: int
    chain: tuple[str, ...]
    leaves: int | None
    """The least offset of the stack pointer at a return. None if it never returns."""


class StackAnalysis:
    def __init__(self, sandbox: Sandbox, image: Image) -> None:
        arguments = ["-d", "-z", "--no-show-raw-insn", binutils.PROGRAM]
        self.listing = Listing(binutils.ask(sandbox, image, "objdump", arguments))
        self._functions = functions_of(image)
        self._starts = list(self._functions)
        file = ElfFile(image.elf)
        text = file.section(".text")
        self._base, self._text = (text.address, file.content(text)) if text else (0, b"")
        self._summaries: dict[int, _Summary] = {}
        self._entered: list[int] = []

    def bound(self, operation: str) -> tuple[int, tuple[str, ...]]:
        """With the chain of calls that reaches it. Raises Unbounded."""
        glue = f"pqrig_operation_{operation}"
        summary = self.summary(next(at for at, f in self._functions.items() if f.symbol == glue))
        return summary.depth, summary.chain[1:] or (operation,)

    def summary(self, entry: int) -> _Summary:
        if entry not in self._summaries:
            if entry in self._entered or len(self._entered) > _LONGEST_CHAIN:
                raise Unbounded(f"{self.name(entry)} is recursive")
            self._entered.append(entry)
            try:
                self._summaries[entry] = _Walk(self, entry).run()
            finally:
                self._entered.pop()
        return self._summaries[entry]

    def name(self, address: int) -> str:
        """Of the function that holds it."""
        return self._functions[self._starts[max(bisect.bisect(self._starts, address) - 1, 0)]].name

    def read(self, address: int, length: int) -> int:
        return int.from_bytes(self._text[address - self._base :][:length], "little")


class _Walk:
    """Through one function, and those that it branches to."""

    def __init__(self, analysis: StackAnalysis, entry: int) -> None:
        self._analysis, self._entry = analysis, entry
        self._depth, self._chain = 0, (analysis.name(entry),)
        self._leaves: int | None = None

    def run(self) -> _Summary:
        seen: dict[int, dict[int, _Registers]] = {}
        waiting = [(self._entry, dict[str | int, _Value]({SP: _Value("stack"), LR: _RETURN}))]
        while waiting:
            address, registers = waiting.pop()
            by_depth, offset = seen.setdefault(address, {}), registers[SP].number
            before = by_depth.get(offset)
            if before and (registers := dict(before.items() & registers.items())) == before:
                continue
            by_depth[offset] = registers
            if len(by_depth) > _MOST_DEPTHS:
                raise self._unbounded(address, "has a frame that grows in a loop")
            self._reach(address, -offset)
            waiting += ((at, dict(after)) for at, after in self._step(address, registers))
        return _Summary(self._depth, self._chain, self._leaves)

    def _reach(self, address: int, depth: int, callees: tuple[str, ...] = ()) -> None:
        if depth > self._depth:
            own = dict.fromkeys(map(self._analysis.name, (self._entry, address)))
            self._depth, self._chain = depth, tuple(dict.fromkeys((*own, *callees)))

    def _step(self, address: int, before: _Registers) -> Iterator[tuple[int, _Registers]]:
        if not (instruction := self._analysis.listing.at(address)):
            raise self._unbounded(address, "has code that is written as data")
        name, operands, following = (
            instruction.mnemonic,
            instruction.operands,
            instruction.following,
        )
        if following and (instruction.is_conditional or name in ("cbz", "cbnz")):
            yield following, before
        if name in ("b", "cbz", "cbnz"):
            yield int(operands[-1], 16), before
        elif name in ("tbb", "tbh"):
            yield from ((at, before) for at in self._cases(address, instruction))
        elif name in ("bl", "blx"):
            after = self._call(address, self._target(address, operands[0], before), before)
            if after and following:
                yield following, after
        elif name == "bx" or PC in instruction.written:
            yield from self._jump(address, instruction, before)
        elif name != "udf":
            after = self._execute(address, instruction, before)
            if not following and name != "nop":  # nops pad what never returns
                raise self._unbounded(address, "has code that is written as data")
            if following:
                yield following, after

    def _call(self, address: int, target: int, before: _Registers) -> _Registers | None:
        callee, offset = self._analysis.summary(target), before[SP].number
        self._reach(address, callee.depth - offset, callee.chain)
        if callee.leaves is None:
            return None
        kept = {name: value for name, value in before.items() if name not in _SCRATCH}
        # Assembly keeps its return address in a scratch register around calls of its own routines.
        kept |= {name: v for name, v in before.items() if v.kind == "return" and name != LR}
        return kept | {SP: _Value("stack", offset + min(callee.leaves, 0))}

    def _jump(
        self, address: int, instruction: Instruction, before: _Registers
    ) -> Iterator[tuple[int, _Registers]]:
        source = instruction.operands[-1]
        if source.endswith("lsl #2]"):
            yield from ((at, before) for at in self._cases(address, instruction))
            return
        after = (
            before if instruction.mnemonic == "bx" else self._execute(address, instruction, before)
        )
        target = after.get(source if instruction.mnemonic == "bx" else PC)
        if target == _RETURN:
            self._return(after[SP].number)
        elif target and target.kind == "constant":
            yield target.number & ~1, {name: each for name, each in after.items() if name != PC}
        else:
            raise self._unbounded(address, "jumps to an address that it computes")

    def _return(self, offset: int) -> None:
        self._leaves = offset if self._leaves is None else min(self._leaves, offset)

    def _target(self, address: int, operand: str, registers: _Registers) -> int:
        if re.fullmatch(r"[0-9a-f]+", operand):
            return int(operand, 16)
        if (value := registers.get(operand)) and value.kind == "constant":
            return value.number & ~1
        raise self._unbounded(address, "calls through a pointer")

    def _cases(self, address: int, instruction: Instruction) -> list[int]:
        """Of a jump through a table that follows it."""
        analysis, table = self._analysis, self._analysis.listing.data_after(address)
        if width := {"tbb": 1, "tbh": 2}.get(instruction.mnemonic):
            is_here = instruction.operands[0].startswith("[pc")
            targets = [
                table.start + 2 * analysis.read(at, width) for at in table[::width] if is_here
            ]
        else:
            targets = [analysis.read(at, 4) & ~1 for at in table if at % 4 == 0]
        if not (cases := [at for at in targets if at not in table and analysis.listing.at(at)]):
            raise self._unbounded(address, "jumps through a table that lies elsewhere")
        return cases

    def _execute(self, address: int, instruction: Instruction, before: _Registers) -> _Registers:
        written = instruction.written
        after = {name: value for name, value in before.items() if name not in written}
        if len(written) == 1 and (value := self._result(address, instruction, before)):
            after[written[0]] = value
        elif LR in written and instruction.transfer:
            after[LR] = _RETURN  # wherever it was kept, unless that is seen to be the stack
        if (
            (transfer := instruction.transfer)
            and (base := before.get(transfer[0]))
            and base.kind == "stack"
        ):
            self._through_stack(address, instruction, base.number + transfer[1], before, after)
        if (moved := instruction.write_back) and (base := after.get(moved[0])):
            after[moved[0]] = base._replace(number=base.number + moved[1])
        if SP not in after or after[SP].kind != "stack":
            raise self._unbounded(address, "has a frame of variable size")
        return after

    def _through_stack(
        self,
        address: int,
        instruction: Instruction,
        start: int,
        before: _Registers,
        after: dict[str | int, _Value],
    ) -> None:
        """Updates `after` for a load or a store from this offset on."""
        assert instruction.transfer
        if instruction.is_store:
            self._reach(address, -start)
        for number, register in enumerate(instruction.transfer[2]):
            word = start + 4 * number & ~3
            source, target = (register, word) if instruction.is_store else (word, register)
            # Above its own frame, a routine that was branched to finds its caller's return address.
            value = before.get(source) or (_RETURN if word >= 0 and target in (LR, PC) else None)
            after.pop(target, None)
            is_code = value and value.kind == "constant" and value.number % 2
            if value and instruction.moves_words and (value == _RETURN or is_code):
                after[target] = value

    def _result(self, address: int, instruction: Instruction, before: _Registers) -> _Value | None:
        name, operands = instruction.mnemonic, instruction.operands

        def value(operand: str) -> _Value | None:
            is_immediate = re.fullmatch(r"#-?\d+", operand)
            return _Value("constant", int(operand[1:])) if is_immediate else before.get(operand)

        if name == "ldr" and (literal := re.fullmatch(r"\[pc(?:, #(-?\d+))?\]", operands[1])):
            at = (address + 4 & ~3) + int(literal[1] or 0)
            return _Value("constant", self._analysis.read(at, 4))
        if name in _SIGNS and operands[1:2] == (PC,):
            before = {**before, PC: _Value("constant", address + 4 & ~3)}
        if name in _COPIES and len(operands) == 2:
            return value(operands[1])
        if len(operands) not in (2, 3):
            return None
        left, right = map(value, operands[-2:])
        if name in ("add", "adds") and right and right.kind == "stack":
            left, right = right, left
        if not (left and right and left.kind != "return" and right.kind == "constant"):
            return None
        signed = (right.number + 2**31) % 2**32 - 2**31
        if name in _SIGNS:
            return left._replace(number=left.number + _SIGNS[name] * signed)
        if name == "movt" and left.kind == "constant":
            return _Value("constant", left.number & 0xFFFF | right.number << 16)
        if name in ("bic", "bics", "and", "ands") and left.kind == "stack":  # it is being aligned
            cleared = signed if name.startswith("bic") else ~signed
            return _Value("stack", left.number - cleared) if 0 <= cleared < 4096 else None
        return None

    def _unbounded(self, address: int, reason: str) -> Unbounded:
        return Unbounded(f"{self._analysis.name(address)} {reason}")
