"""The functions of an image, by address, under names that two implementations can share."""

import re
from collections import Counter
from dataclasses import dataclass

from ...core.text import one_line
from ..build.elf_file import EM_ARM, SHN_UNDEF, STT_FILE, STT_FUNC, ElfFile
from ..build.image import Image

_API_FUNCTION = re.compile(r"(\w+_)crypto_(sign_(keypair|open)|kem_(keypair|dec))")


@dataclass(frozen=True)
class Function:
    symbol: str
    name: str
    """Without the implementation's namespace, and with its file if another has the same symbol."""


def functions_of(image: Image) -> dict[int, Function]:
    """In the order of their addresses."""
    found: dict[int, list[tuple[bool, str, str]]] = {}
    elf, file = ElfFile(image.elf), ""
    thumb_bit = int(elf.machine == EM_ARM)
    for symbol in elf.symbols:
        if symbol.type == STT_FILE:
            file = one_line(symbol.name)
        elif symbol.may_be_function and symbol.section != SHN_UNDEF:
            candidate = (symbol.type != STT_FUNC, one_line(symbol.name), file * symbol.is_local)
            found.setdefault(symbol.value & ~thumb_bit, []).append(candidate)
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
