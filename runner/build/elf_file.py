"""The tables of a little-endian ELF file, as the System V ABI lays them out.

A run reads hundreds of objects, and pyelftools takes twenty times as long over each.
"""

import struct
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from .errors import BuildError

EM_ARM = 40
PT_LOAD = 1
SHT_SYMTAB, SHT_NOTE, SHT_NOBITS = 2, 7, 8
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE = 0x1, 0x2, 0x4, 0x10
SHN_UNDEF, SHN_LORESERVE, SHN_COMMON, SHN_XINDEX = 0, 0xFF00, 0xFFF2, 0xFFFF
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_FILE = 0, 1, 2, 4

_LONGEST_NAME = 1 << 16

_Row = tuple[Any, ...]
_Item = TypeVar("_Item")


class Section(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    type: int
    is_local: bool
    section: int
    """An index, or one of the SHN constants."""

    @property
    def may_be_function(self) -> bool:
        """Assembly often leaves its global labels without a type or a size."""
        return self.type == STT_FUNC or (self.type == STT_NOTYPE and not self.is_local)


class Segment(NamedTuple):
    """One that is loaded."""

    address: int
    load_address: int
    size: int
    content: bytes


class ElfFile:
    """Raises BuildError if it is malformed."""

    def __init__(self, content: bytes) -> None:
        if content[:6] not in (b"\x7fELF\1\1", b"\x7fELF\2\1"):
            raise _malformed("it has no little-endian ELF header")
        self._content, self._is_64_bit = content, content[4] == 2
        ((self.machine, segments, sections, segment_count, section_count, self._names),) = (
            self._records("18x H 8x I I 8x H 2x H H", "18x H 12x Q Q 8x H 2x H H", 0, 1)
        )
        self._segment_table, self._section_table = (
            (segments, segment_count),
            (sections, section_count),
        )

    @cached_property
    def sections(self) -> list[Section]:
        (start, count), layouts = self._section_table, ("9I 4x", "2I 4Q 2I Q 8x")
        if not start:
            return []
        # Numbers that are too large for the file's header are in the first section's.
        first = Section(*next(self._records(*layouts, start, 1)))
        rows = list(self._records(*layouts, start, count or first.size))
        names = first.link if self._names == SHN_XINDEX else self._names
        strings = Section(*_item(rows, names))
        return [Section(self._string(strings, name), *rest) for name, *rest in rows]

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Local ones come first."""
        symbols: list[Symbol] = []
        for table in (each for each in self.sections if each.type == SHT_SYMTAB):
            strings, count = _item(self.sections, table.link), table.size // self._symbol_bytes
            for row in self._records("3I B x H", "I B x H 2Q", table.offset, count):
                name, value, size, info, home = (
                    (row[0], *row[3:], *row[1:3]) if self._is_64_bit else row
                )
                name = self._string(strings, name)
                symbols.append(Symbol(name, value, size, info & 15, info < 16, home))
        return symbols

    @property
    def segments(self) -> Iterator[Segment]:
        for kind, offset, address, load_address, stored, size in self._records(
            "6I 8x", "I 4x 5Q 8x", *self._segment_table
        ):
            if kind == PT_LOAD:
                yield Segment(address, load_address, size, self._bytes(offset, stored))

    def section(self, name: str) -> Section | None:
        return next((each for each in self.sections if each.name == name), None)

    def section_of(self, symbol: Symbol) -> Section | None:
        has_one = SHN_UNDEF < symbol.section < SHN_LORESERVE
        return _item(self.sections, symbol.section) if has_one else None

    def content(self, section: Section) -> bytes:
        return b"" if section.type == SHT_NOBITS else self._bytes(section.offset, section.size)

    @property
    def _symbol_bytes(self) -> int:
        return 24 if self._is_64_bit else 16

    def _records(self, narrow: str, wide: str, offset: int, count: int) -> Iterator[_Row]:
        """The layouts are those of a 32-bit and of a 64-bit file."""
        layout = f"<{wide if self._is_64_bit else narrow}"
        return struct.iter_unpack(layout, self._bytes(offset, count * struct.calcsize(layout)))

    def _bytes(self, offset: int, size: int) -> bytes:
        if size and offset + size > len(self._content):
            raise _malformed("it is cut short")
        return self._content[offset : offset + size]

    def _string(self, table: Section, offset: int) -> str:
        start = min(table.offset + offset, len(self._content))
        if (end := self._content.find(0, start, start + _LONGEST_NAME)) < 0:
            raise _malformed("a name has no end")
        return self._content[start:end].decode(errors="replace")


def _item(rows: Sequence[_Item], index: int) -> _Item:
    if index >= len(rows):
        raise _malformed(f"it has no section {index}")
    return rows[index]


def _malformed(reason: str) -> BuildError:
    return BuildError(f"error: an object is not a valid ELF file: {reason}")
