"""What a program links if it calls one operation and nothing else."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ...core.text import printable
from .elf_file import (
    EM_ARM,
    SHF_ALLOC,
    SHF_WRITE,
    SHT_NOBITS,
    STT_FUNC,
    STT_OBJECT,
    ElfFile,
    Section,
)

UNNAMED = "[strings, constants and padding]"

_OF_THE_LOADER = re.compile(r"\.(interp|note|gnu|dyn|rela?\.|plt|got|eh_frame|hash)")
"""A host's sections for dynamic linking and unwinding."""


@dataclass(frozen=True)
class LinkedAlone:
    elf: bytes
    flash: int
    """Code, constants, and the initial values of data."""
    static_ram: int

    @classmethod
    def of(cls, elf: bytes) -> "LinkedAlone":
        sections = _sections(ElfFile(elf)).values()
        flash = sum(each.size for each in sections if each.type != SHT_NOBITS)
        ram = sum(each.size for each in sections if each.flags & SHF_WRITE)
        return cls(elf, flash, ram)

    def flash_by_symbol(self, namespace: str) -> dict[str, int]:
        """Functions and constants, the largest first. They add up to `flash`."""
        file, sizes = ElfFile(self.elf), Counter[str]()
        found: dict[int, dict[int, tuple[int, str]]] = {}
        for symbol in file.symbols:
            if symbol.may_be_function or symbol.type == STT_OBJECT:
                is_thumb = symbol.type == STT_FUNC and file.machine == EM_ARM
                aliases = found.setdefault(symbol.section, {})
                address, entry = symbol.value & ~int(is_thumb), (symbol.size, symbol.name)
                aliases[address] = max(aliases.get(address, entry), entry)
        for index, section in _sections(file).items():
            if section.type != SHT_NOBITS:
                end = section.address + section.size
                for address, (size, name) in sorted(found.get(index, {}).items(), reverse=True):
                    if section.address <= address < end:
                        sizes[printable(name.removeprefix(namespace))] += min(
                            size or end - address, end - address
                        )
                        end = address
        sizes[UNNAMED] = self.flash - sizes.total()
        return dict((+sizes).most_common())


def _sections(file: ElfFile) -> Mapping[int, Section]:
    return {
        index: section
        for index, section in enumerate(file.sections)
        if section.flags & SHF_ALLOC and not _OF_THE_LOADER.match(section.name)
    }
