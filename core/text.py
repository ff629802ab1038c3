"""Reading text that people saved, and showing text that they wrote."""

import math
import re
import unicodedata
from fractions import Fraction

from charset_normalizer import CharsetMatch, from_bytes

from .errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""UTF-16 needs its byte order mark, and Latin-1 fits anything."""
_TERMINAL_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))")
_AMOUNT = re.compile(r"((?:\d{1,3}(?:[,_ ]\d{3})+|\d+)(?:\.\d+)?) ?(?:([kmg])(i?))?(?:b|bytes?)?")


def decode(data: bytes) -> str:
    """The text of a file, with LF line ends, however an editor or a shell saved it."""
    return re.sub(r"\r*\n|\r", "\n", str(_detect(data)))


def without_bom(data: bytes) -> bytes:
    """A file that begins with a byte order mark, in plain UTF-8. Any other keeps its bytes."""
    match = _detect(data)
    return str(match).encode() if match.bom else data


def _detect(data: bytes) -> CharsetMatch:
    """The first of _ENCODINGS that fits. Statistics misjudge short files, so none are used."""
    fitting = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    return min(fitting, key=lambda match: _ENCODINGS.index(match.encoding))


def parse_amount(text: str) -> int:
    """`1,500`, `32 KiB` or `2.5M`."""
    if not (parts := _AMOUNT.fullmatch(" ".join(text.lower().split()))):
        raise InputError(f"cannot read the amount {text}; write it like 1,500 or 32 KiB or 2.5M")
    number, prefix, binary = parts.groups()
    scale = (1024 if binary else 1000) ** " kmg".index(prefix or " ")
    return int(Fraction(re.sub("[,_ ]", "", number)) * scale)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def printable(text: str) -> str:
    """`text` without terminal sequences, and with other control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(
        character
        if character in "\n\t" or not unicodedata.category(character).startswith("C")
        else character.encode("unicode_escape").decode()
        for character in _TERMINAL_SEQUENCE.sub("", text)
    )


def excerpt(text: str, lines: int = 12, width: int = 240) -> str:
    """The printable beginning of a tool's output."""
    every = text.strip().splitlines()
    shown = [line if len(line) <= width else f"{line[:width]}…" for line in every[:lines]]
    if len(every) > lines:
        shown.append(f"… and {counted(len(every) - lines, 'more line')}")
    return printable("\n".join(shown))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def folded(name: str) -> str:
    """What is left of a name once case and punctuation no longer count."""
    return re.sub(r"[\W_]", "", name.casefold())
