"""Wavelet's tables for bytes and prefix codes; schemes/wavelet/ref/tables.h describes them."""

from collections.abc import Sequence
from dataclasses import dataclass

from .layout import array, source

WINDOW = 10
PACKED_LIMIT = 243
NOT_DIGITS = 1 << 31
POWERS = (1, 3, 9, 27, 81)
LEGACY_TRITS = (2, 0, 1, 2)


@dataclass(frozen=True)
class Code:
    name: str
    high_first: bool
    listing: str
    """Each group of trits and its word, both in the order of the stream."""

    @property
    def words(self) -> dict[str, str]:
        return {entry.split(":")[0]: entry.split(":")[1] for entry in self.listing.split()}

    def number(self, bits: str) -> int:
        return int(bits if self.high_first else bits[::-1], 2)


CODES = (
    Code("2tmr", True, "22:00 21:01 12:100 11:101 20:1100 10:1101 02:1110 01:11110 00:11111"),
    Code(
        "3tmr",
        True,
        """000:1111111111  001:1111111110  002:1111111011
           010:1111111101  011:1111110     012:111100
           020:1111111010  021:111001      022:110110
           100:1111111100  101:111110      102:111011
           110:111101      111:1100        112:1011
           120:111010      121:1010        122:011
           200:111111100   201:111000      202:110101
           210:110111      211:100         212:010
           220:110100      221:001         222:000""",
    ),
    Code(
        "2023",
        False,
        """000:01101101  001:01101100  002:01101011
           010:01101010  011:011001    012:011000
           020:01101001  021:010111    022:010110
           100:01101000  101:010101    102:010100
           110:010011    111:0011      112:0010
           120:010010    121:0001      122:0000
           200:0110111   201:010001    202:010000
           210:01111     211:111       212:110
           220:01110     221:101       222:100""",
    ),
)


def _planes(trits: Sequence[int] | str) -> tuple[int, int]:
    """The high plane and the low."""
    values = [int(trit) for trit in trits]
    return (
        sum((value == 2) << place for place, value in enumerate(values)),
        sum((value != 0) << place for place, value in enumerate(values)),
    )


def _digit_entry(trits: Sequence[int]) -> int:
    hi, lo = _planes(trits)
    return hi << 16 | lo


def _words(code: Code) -> list[int]:
    entries = [0] * 64
    for group, word in code.words.items():
        hi, lo = _planes(group)
        entries[8 * hi + lo] = code.number(word) << 4 | len(word)
    return entries


def _runs(code: Code) -> list[int]:
    groups = {word: group for group, word in code.words.items()}
    entries = [0] * 2**WINDOW
    for bits in (f"{number:0{WINDOW}b}" for number in range(2**WINDOW)):
        used, trits = 0, ""
        for end in range(1, WINDOW + 1):
            if group := groups.get(bits[used:end]):
                used, trits = end, trits + group
        hi, lo = _planes(trits)
        entries[code.number(bits)] = hi << 22 | lo << 12 | len(trits) << 6 | used
    return entries


def _hexadecimal(declaration: str, entries: Sequence[int]) -> str:
    return array(declaration, (f"{entry:#x}" for entry in entries))


def files() -> dict[str, str]:
    valid = range(PACKED_LIMIT)
    digits = [_digit_entry([byte // power % 3 for power in POWERS]) for byte in valid]
    counters = [sum(byte // p % 3 << 6 * i for i, p in enumerate(POWERS)) for byte in valid]
    invalid = [NOT_DIGITS] * (256 - PACKED_LIMIT)
    legacy = [_digit_entry([LEGACY_TRITS[byte // p % 4] for p in POWERS[:4]]) for byte in valid]
    tables = [
        array("const uint8_t bits_in_base_3[]", (int(f"{bits:b}", 3) for bits in range(32))),
        _hexadecimal("const uint32_t byte_digits[]", digits + invalid),
        _hexadecimal("const uint32_t byte_counters[]", counters + invalid),
        _hexadecimal("const uint32_t legacy_digits[256]", legacy),
    ]
    for code in CODES:
        tables.append(_hexadecimal(f"const uint16_t words_{code.name}[]", _words(code)))
        tables.append(_hexadecimal(f"const uint32_t runs_{code.name}[]", _runs(code)))
    return {"wavelet/ref/tables.c": source("wavelet", "tables.h", *tables)}
