"""The framing of gdb's remote protocol: see "Remote Protocol" in the appendices of its manual."""

import re
from collections.abc import Iterator
from enum import Enum, auto

LONGEST = 0x4000
"""Of a packet's payload."""

_START, _INTERRUPT, _REFUSAL = b"$\x03-"
_PACKET = re.compile(rb"\$([^$#]*)#([^$]{2})")
_SPECIAL = re.compile(rb"[$#}*]")
_ESCAPED = re.compile(rb"}(.)", re.S)


class Event(Enum):
    INTERRUPT = auto()
    """The user has pressed Ctrl-C."""
    REFUSAL = auto()
    """gdb wants the last packet again."""
    DAMAGED = auto()
    """A packet was cut short, was too long, or had a wrong checksum."""


def framed(payload: bytes) -> bytes:
    body = _SPECIAL.sub(lambda found: bytes([ord("}"), found[0][0] ^ 0x20]), payload)
    return b"$%s#%s" % (body, _checksum(body))


def _checksum(body: bytes) -> bytes:
    return b"%02x" % (sum(body) % 256)


class Parser:
    """What it yields does not depend on how the stream is cut into pieces."""

    def __init__(self) -> None:
        self._packet = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes | Event]:
        for byte in data:
            if byte == _START:
                if self._packet:
                    yield Event.DAMAGED
                self._packet = bytearray([byte])
            elif self._packet:
                self._packet.append(byte)
                if self._packet.endswith(b"#", 0, -2) or len(self._packet) >= LONGEST + len("$#00"):
                    yield self._finished()
            elif byte in (_INTERRUPT, _REFUSAL):
                yield Event.INTERRUPT if byte == _INTERRUPT else Event.REFUSAL

    def _finished(self) -> bytes | Event:
        found, self._packet = _PACKET.fullmatch(bytes(self._packet)), bytearray()
        if not found or found[2].lower() != _checksum(found[1]):
            return Event.DAMAGED
        return _ESCAPED.sub(lambda escaped: bytes([escaped[1][0] ^ 0x20]), found[1])
