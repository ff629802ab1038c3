"""Thumb-2 instructions as objdump prints them, with what each does to registers."""

import re
from dataclasses import dataclass

SP, LR, PC = "sp", "lr", "pc"

_LINE = re.compile(r"^ *([0-9a-f]+):\t(\S+)[ \t]*([^@;<\n]*)", re.M)
_CONDITION = "eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"
_OPERAND = re.compile(r"\{[^}]*\}|\[[^\]]*\]!?|[^,\s][^,]*")
_WRITES_NOTHING = re.compile(
    r"v?st(?!rex)\w*|v?push|v?cmp\w*|cmn|tst|teq|pl[di]|nop|it\w*|vmsr|msr"
)
_WRITES_TWO = re.compile(r"ldrd|[su]mull|[su]mlal\w*|umaal|smlsld\w*")
_NAMES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    """Without its condition, its width and its data type."""
    operands: tuple[str, ...]
    is_conditional: bool
    following: int | None
    """The address of the next instruction, unless data comes first."""

    @property
    def listed(self) -> list[str]:
        """The registers in braces. A double counts as its two singles."""
        names: list[str] = []
        for item in self.operands[-1].strip("{}").split(", ") if self.has_list else ():
            first, _, last = item.partition("-")
            if not last:
                names += _singles(first)
            else:
                numbers = range(int(first[1:]), int(last[1:]) + 1)
                names += (each for number in numbers for each in _singles(f"{first[0]}{number}"))
        return names

    @property
    def has_list(self) -> bool:
        return bool(self.operands) and self.operands[-1].startswith("{")

    @property
    def written(self) -> list[str]:
        """Apart from a base register that is written back."""
        if not self.operands or _WRITES_NOTHING.fullmatch(self.mnemonic):
            return []
        if self.has_list:
            return self.listed
        is_pair = self.mnemonic == "vmov" and len(self.operands) > 2 and self.operands[0][0] != "d"
        count = 2 if is_pair or _WRITES_TWO.fullmatch(self.mnemonic) else 1
        return [each for name in self.operands[:count] for each in _singles(name)]

    @property
    def transfer(self) -> tuple[str, int, list[str]] | None:
        """Of a load or a store at a constant offset: its base, that offset, and its registers."""
        name, operands = self.mnemonic, self.operands
        if self.has_list:
            base = SP if name.endswith(("push", "pop")) else operands[0].removesuffix("!")
            return base, -4 * len(self.listed) * name.endswith(("push", "db")), self.listed
        count = next((at for at, each in enumerate(operands) if each.startswith("[")), 0)
        address = re.fullmatch(r"\[(\w+)(?:, #(-?\d+))?\]!?", operands[count]) if count else None
        if not (address and re.fullmatch(r"v?(ld|st)r(?!ex)\w*", name)):
            return None
        registers = [each for operand in operands[:count] for each in _singles(operand)]
        return address[1], int(address[2] or 0), registers

    @property
    def is_store(self) -> bool:
        return self.mnemonic.removeprefix("v").startswith(("st", "push"))

    @property
    def moves_words(self) -> bool:
        return not re.fullmatch(r"(ld|st)rs?[bh]", self.mnemonic)

    @property
    def write_back(self) -> tuple[str, int] | None:
        """A base register that a load or a store moves, and by how much."""
        if self.has_list:
            base, step = self.operands[0], 4 * len(self.listed)
            descends = self.mnemonic.endswith(("push", "db"))
            if self.mnemonic.endswith(("push", "pop")) or base.endswith("!"):
                return base[:-1] if base.endswith("!") else SP, -step if descends else step
            return None
        address = ", ".join(self.operands).partition("[")[2]
        moved = re.fullmatch(r"(\w+)(?:, #(-?\d+)\]!|\], #(-?\d+))", address)
        return (moved[1], int(moved[2] or moved[3])) if moved else None


def _singles(register: str) -> list[str]:
    if re.fullmatch(r"d\d+", register):
        return [f"s{2 * int(register[1:]) + half}" for half in (0, 1)]
    return [register]


class Listing:
    """That of `objdump -d --no-show-raw-insn`. Instructions are parsed when they are asked for."""

    def __init__(self, text: str) -> None:
        self._rows = _LINE.findall(text)
        self._index = {int(row[0], 16): at for at, row in enumerate(self._rows)}
        self._parsed: dict[int, Instruction | None] = {}

    def at(self, address: int) -> Instruction | None:
        """None if there is data, or nothing."""
        if address not in self._parsed:
            self._parsed[address] = self._parse(self._index.get(address))
        return self._parsed[address]

    def data_after(self, address: int) -> range:
        """The addresses from the end of a wide instruction to the next instruction."""
        rows = (self._rows[at] for at in range(self._index[address] + 1, len(self._rows)))
        code = (int(row[0], 16) for row in rows if row[1][0] != "." and row[1] != "nop")
        return range(address + 4, next(code, address + 4))

    def _parse(self, at: int | None) -> Instruction | None:
        if at is None or self._rows[at][1].startswith("."):
            return None
        _, name, text = self._rows[at]
        name = name.partition(".")[0]
        # The four instructions that an IT block can hold have its condition in their names.
        earlier = enumerate(reversed(self._rows[max(at - 4, 0) : at]), 1)
        is_in_block = any(
            re.fullmatch(r"it[te]*", r[1]) and len(r[1]) > back for back, r in earlier
        )
        is_conditional = is_in_block or bool(re.fullmatch(f"b({_CONDITION})", name))
        text = re.sub(r"\b(sb|sl|fp|ip)\b", lambda found: _NAMES[found[0]], text)
        following = self._rows[at + 1 : at + 2]
        return Instruction(
            name[:-2] if is_conditional else name,
            tuple(each.strip() for each in _OPERAND.findall(text)),
            is_conditional,
            next((int(row[0], 16) for row in following if not row[1].startswith(".")), None),
        )
