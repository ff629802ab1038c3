"""Known-answer vectors: NIST's generator, and the file formats that hold cases."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class VectorFile:
    name: str
    data: bytes = field(repr=False)


def from_hexadecimal(text: object) -> bytes:
    if not isinstance(text, str):
        raise ValueError("must be a string of hexadecimal digits")
    digits = "".join(text.split())
    if stray := re.search(r"[^0-9A-Fa-f]", digits):
        raise ValueError(f"holds {stray.group()!r}, which is not a hexadecimal digit")
    if len(digits) % 2:
        raise ValueError("has an odd number of digits; was the file cut short?")
    return bytes.fromhex(digits)
