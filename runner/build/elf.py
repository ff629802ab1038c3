"""What the build needs to know about object files."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .elf_file import (
    SHF_ALLOC,
    SHF_EXECINSTR,
    SHF_MERGE,
    SHF_WRITE,
    SHN_COMMON,
    SHN_UNDEF,
    SHT_NOBITS,
    SHT_NOTE,
    ElfFile,
)
from .errors import BuildError

_DATA = re.compile(r"\.(rodata|data|bss)(\.[\w.]+)?", re.A)


@dataclass(frozen=True)
class Footprint:
    """As `size` counts it: read-only data is text."""

    text: int = 0
    data: int = 0
    bss: int = 0

    def __add__(self, other: "Footprint") -> "Footprint":
        return Footprint(self.text + other.text, self.data + other.data, self.bss + other.bss)


@dataclass(frozen=True)
class DataSection:
    name: str
    alignment: int


@dataclass(frozen=True)
class ObjectFile:
    content: bytes
    defined: frozenset[str]
    functions: frozenset[str]
    """Those of `defined` that are code."""
    undefined: frozenset[str]
    footprint: Footprint
    data_sections: tuple[DataSection, ...]
    code_sections: tuple[str, ...]


@lru_cache(maxsize=512)
def read_object(content: bytes) -> ObjectFile:
    file, footprint = ElfFile(content), Footprint()
    data: list[DataSection] = []
    for section in file.sections:
        flags, size = section.flags, section.size
        if size and _DATA.fullmatch(section.name) and not flags & SHF_MERGE:
            data.append(DataSection(section.name, section.alignment or 1))
        if flags & SHF_ALLOC:
            if flags & SHF_EXECINSTR or not flags & SHF_WRITE:
                footprint += Footprint(text=size)
            elif section.type == SHT_NOBITS:
                footprint += Footprint(bss=size)
            else:
                footprint += Footprint(data=size)
    shared = [each for each in file.symbols if not each.is_local]
    footprint += Footprint(bss=sum(each.size for each in shared if each.section == SHN_COMMON))
    homes = ((each.name, file.section_of(each)) for each in shared)
    return ObjectFile(
        content,
        defined=frozenset(each.name for each in shared if each.section != SHN_UNDEF),
        functions=frozenset(name for name, home in homes if home and home.flags & SHF_EXECINSTR),
        undefined=frozenset(each.name for each in shared if each.section == SHN_UNDEF),
        footprint=footprint,
        data_sections=tuple(data),
        code_sections=tuple(s.name for s in file.sections if s.size and s.flags & SHF_EXECINSTR),
    )


def loaded_content(content: bytes) -> list[tuple[int, int, bytes]]:
    """All that decides how a program runs: the address, size and bytes of each loaded section."""
    file = ElfFile(content)
    return [
        (each.address, each.size, file.content(each))
        for each in file.sections
        if each.flags & SHF_ALLOC and each.type != SHT_NOTE
    ]


def section_content(content: bytes, name: str) -> bytes:
    file = ElfFile(content)
    return file.content(section) if (section := file.section(name)) else b""


def symbol_address(content: bytes, name: str) -> int:
    for symbol in reversed(ElfFile(content).symbols):
        if symbol.name == name:
            return symbol.value
    raise BuildError(f"error: the image has lost the symbol {name}")
