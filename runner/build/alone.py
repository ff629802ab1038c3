"""What a program links if it calls one operation and nothing else."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section, SymbolTableSection

from ...core.text import printable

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
        sections = _sections(ELFFile(io.BytesIO(elf))).values()
        flash = sum(each["sh_size"] for each in sections if each["sh_type"] != "SHT_NOBITS")
        ram = sum(each["sh_size"] for each in sections if each["sh_flags"] & SH_FLAGS.SHF_WRITE)
        return cls(elf, flash, ram)

    def flash_by_symbol(self, namespace: str) -> dict[str, int]:
        """Functions and constants, the largest first. They add up to `flash`."""
        file, sizes = ELFFile(io.BytesIO(self.elf)), Counter[str]()
        found: dict[int, dict[int, tuple[int, str]]] = {}
        for table in file.iter_sections("SHT_SYMTAB"):
            assert isinstance(table, SymbolTableSection)
            for symbol in table.iter_symbols():
                kind, is_local = symbol["st_info"]["type"], symbol["st_info"]["bind"] == "STB_LOCAL"
                # Assembly often leaves its global labels without a type or a size.
                if kind in ("STT_FUNC", "STT_OBJECT") or (kind == "STT_NOTYPE" and not is_local):
                    is_thumb = kind == "STT_FUNC" and file["e_machine"] == "EM_ARM"
                    aliases = found.setdefault(symbol["st_shndx"], {})
                    address, entry = (
                        symbol["st_value"] & ~int(is_thumb),
                        (symbol["st_size"], symbol.name),
                    )
                    aliases[address] = max(aliases.get(address, entry), entry)
        for index, section in _sections(file).items():
            if section["sh_type"] != "SHT_NOBITS":
                end = section["sh_addr"] + section["sh_size"]
                for address, (size, name) in sorted(found.get(index, {}).items(), reverse=True):
                    if section["sh_addr"] <= address < end:
                        sizes[printable(name.removeprefix(namespace))] += min(
                            size or end - address, end - address
                        )
                        end = address
        sizes[UNNAMED] = self.flash - sizes.total()
        return dict((+sizes).most_common())


def _sections(file: ELFFile) -> Mapping[int, Section]:
    return {
        index: section
        for index, section in enumerate(file.iter_sections())
        if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and not _OF_THE_LOADER.match(section.name)
    }
