"""Crafted cases, as a family's generator writes them. schemes/common/cases has the format."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..manifest import Sha256
from ..model import Record
from ..operations import Interface

_WORD = struct.Struct("<I")


class CaseList(Record):
    """What cases.toml keeps of one parameter set's cases."""

    sha256: Sha256
    length: int
    seeds: tuple[int, ...] = ()
    """The result of each of the generator's searches, in order."""

    @property
    def packed_seeds(self) -> bytes:
        return b"".join(map(_WORD.pack, self.seeds))


@dataclass(frozen=True)
class CraftedCase:
    label: str
    operation: str | None
    """None if the case is for every verifier."""
    valid: bool
    has_unsound_key: bool
    """An operation that checks its key may refuse the case, though it is valid."""
    values: Mapping[str, bytes] = field(repr=False)
    coins: bytes = field(repr=False)


def parse(interface: Interface, data: bytes) -> Iterator[CraftedCase]:
    values: dict[str, bytes] = {}
    unsound = False
    for tag, name, content in _records(data):
        if tag == "V":
            values[name] = content
        elif tag == "U":
            unsound = True
        elif tag != "S":
            coins = values.pop("coins", b"")
            yield CraftedCase(content.decode(), name or None, tag == "A", unsound, values, coins)
            values = {key: value for key, value in values.items() if interface.values[key].reusable}


def seeds_of(data: bytes) -> tuple[int, ...]:
    return tuple(_WORD.unpack(content)[0] for tag, _, content in _records(data) if tag == "S")


def _records(data: bytes) -> Iterator[tuple[str, str, bytes]]:
    at = 0
    while at < len(data):
        name_end = data.index(b"\0", at)
        start = name_end + 1 + _WORD.size
        end = start + _WORD.unpack_from(data, name_end + 1)[0]
        yield chr(data[at]), data[at + 1 : name_end].decode(), data[start:end]
        at = end
