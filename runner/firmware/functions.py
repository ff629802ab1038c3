"""The functions of an image, by address, under names that two implementations can share."""

import io
import re
from collections import Counter
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ...core.text import printable
from ..build.image import Image

_API_FUNCTION = re.compile(r"(\w+_)crypto_(sign_(keypair|open)|kem_(keypair|dec))")


@dataclass(frozen=True)
class Function:
    symbol: str
    name: str
    """Without the implementation's namespace, and with its file if another has the same symbol."""


def functions_of(image: Image) -> dict[int, Function]:
    """In the order of their addresses. Assembly often leaves its global labels without a type."""
    found: dict[int, list[tuple[bool, str, str]]] = {}
    elf = ELFFile(io.BytesIO(image.elf))
    thumb_bit = int(elf["e_machine"] == "EM_ARM")
    for table in elf.iter_sections("SHT_SYMTAB"):
        assert isinstance(table, SymbolTableSection)
        file = ""
        for symbol in table.iter_symbols():
            kind, is_local = symbol["st_info"]["type"], symbol["st_info"]["bind"] == "STB_LOCAL"
            name = " ".join(printable(symbol.name).split())
            if kind == "STT_FILE":
                file = name
            elif symbol["st_shndx"] == "SHN_UNDEF":
                continue
            elif kind == "STT_FUNC" or (kind == "STT_NOTYPE" and not is_local):
                candidate = (kind != "STT_FUNC", name, file * is_local)
                found.setdefault(symbol["st_value"] & ~thumb_bit, []).append(candidate)
    chosen = {address: min(aliases)[1:] for address, aliases in sorted(found.items())}

    matches = (_API_FUNCTION.fullmatch(symbol) for symbol, _ in chosen.values())
    namespace = image.implementation.api.namespace or next((m[1] for m in matches if m), "")
    uses = Counter(symbol.removeprefix(namespace) for symbol, _ in chosen.values())

    def named(symbol: str, file: str) -> Function:
        name = symbol.removeprefix(namespace)
        if uses[name] > 1:
            name = f"{symbol} ({file})" if file else symbol
        return Function(symbol, name)

    return {address: named(*each) for address, each in chosen.items()}
