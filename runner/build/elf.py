"""What the build needs to know about object files."""

import io
import re
from dataclasses import dataclass
from functools import lru_cache

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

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
    try:
        return _parse(content)
    except (ELFError, IndexError, ValueError) as error:
        raise BuildError(f"error: the compiler's output is not a valid ELF file: {error}") from None


def _parse(content: bytes) -> ObjectFile:
    sections = list(ELFFile(io.BytesIO(content)).iter_sections())
    footprint = Footprint()
    defined: set[str] = set()
    functions: set[str] = set()
    undefined: set[str] = set()
    data: list[DataSection] = []
    for section in sections:
        flags, size = section["sh_flags"], section["sh_size"]
        if size and _DATA.fullmatch(section.name) and not flags & SH_FLAGS.SHF_MERGE:
            data.append(DataSection(section.name, section["sh_addralign"] or 1))
        if flags & SH_FLAGS.SHF_ALLOC:
            if flags & SH_FLAGS.SHF_EXECINSTR or not flags & SH_FLAGS.SHF_WRITE:
                footprint += Footprint(text=size)
            elif section["sh_type"] == "SHT_NOBITS":
                footprint += Footprint(bss=size)
            else:
                footprint += Footprint(data=size)
        if isinstance(section, SymbolTableSection):
            for index in range(section["sh_info"], section.num_symbols()):  # past the locals
                symbol = section.get_symbol(index)
                home = symbol["st_shndx"]
                (undefined if home == "SHN_UNDEF" else defined).add(symbol.name)
                if home == "SHN_COMMON":
                    footprint += Footprint(bss=symbol["st_size"])
                elif isinstance(home, int) and sections[home]["sh_flags"] & SH_FLAGS.SHF_EXECINSTR:
                    functions.add(symbol.name)
    symbols = frozenset(defined), frozenset(functions), frozenset(undefined)
    code = (s.name for s in sections if s["sh_size"] and s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR)
    return ObjectFile(content, *symbols, footprint, tuple(data), tuple(code))


def loaded_content(content: bytes) -> list[tuple[int, int, bytes]]:
    """All that decides how a program runs: the address, size and bytes of each loaded section."""
    return [
        (each["sh_addr"], each["sh_size"], b"" if each["sh_type"] == "SHT_NOBITS" else each.data())
        for each in ELFFile(io.BytesIO(content)).iter_sections()
        if each["sh_flags"] & SH_FLAGS.SHF_ALLOC and each["sh_type"] != "SHT_NOTE"
    ]


def section_content(content: bytes, name: str) -> bytes:
    section = ELFFile(io.BytesIO(content)).get_section_by_name(name)
    return section.data() if section else b""


def symbol_address(content: bytes, name: str) -> int:
    table = ELFFile(io.BytesIO(content)).get_section_by_name(".symtab")
    found = table.get_symbol_by_name(name) if isinstance(table, SymbolTableSection) else None
    if not found:
        raise BuildError(f"error: the image has lost the symbol {name}")
    return found[-1]["st_value"]  # globals follow locals
