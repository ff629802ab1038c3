"""The instructions in a span of an image, each with its source line."""

import re
from dataclasses import dataclass

from ...core.text import printable
from ..build import binutils, symbols
from ..build.image import Image
from ..build.sandbox import Sandbox

_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(.*)", re.M)


@dataclass(frozen=True)
class Instruction:
    address: int
    text: str
    file: str | None
    """None in the C library and the harness."""
    line: int | None


def disassemble(sandbox: Sandbox, image: Image, start: int, end: int) -> list[Instruction]:
    span = [f"--start-address={start}", f"--stop-address={end}"]
    arguments = ["-d", "--no-show-raw-insn", *span, binutils.PROGRAM]
    listing = printable(binutils.ask(sandbox, image, "objdump", arguments))
    texts = {int(row[1], 16): " ".join(row[2].split()) for row in _INSTRUCTION.finditer(listing)}
    places = symbols.locate(sandbox, image, list(texts))
    return [
        Instruction(address, text, place.file if place else None, place.line if place else None)
        for (address, text), place in zip(texts.items(), places, strict=True)
    ]
