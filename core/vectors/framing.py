"""Signed messages, for code that has only detached signatures."""

from collections.abc import Callable
from typing import Self

_FALCON_NONCE_BYTES = 40
_FALCON_DETACHED = 0x10
"""The bit by which the header of a detached signature differs."""


class SignedMessage(bytes):
    """The signature and then the message. It knows where one ends, as its bytes may not show."""

    signature_length: int

    @classmethod
    def of(cls, signature: bytes, message: bytes) -> Self:
        joined = cls(signature + message)
        joined.signature_length = len(signature)
        return joined


def split(signed: bytes, longest_signature: int) -> tuple[bytes, bytes]:
    at = signed.signature_length if isinstance(signed, SignedMessage) else longest_signature
    return signed[:at], signed[at:]


def _as_falcon(signature: bytes, message: bytes) -> bytes:
    header, nonce = signature[:1], signature[1 : 1 + _FALCON_NONCE_BYTES]
    rest = bytes(byte & ~_FALCON_DETACHED for byte in header) + signature[1 + len(nonce) :]
    return (len(rest) % 2**16).to_bytes(2, "big") + nonce + message + rest


FRAMINGS: tuple[Callable[[bytes, bytes], bytes], ...] = (
    lambda signature, message: signature + message,
    lambda signature, message: message + signature,
    _as_falcon,
)
"""The ways in which known answers have the two."""


def reframed(signed: bytes, message: bytes) -> bytes:
    """A known answer's signed message as a SignedMessage, if it has one of the framings."""
    length, after_nonce = len(message), 2 + _FALCON_NONCE_BYTES
    rest = signed[after_nonce + length :]
    header = bytes(byte | _FALCON_DETACHED for byte in rest[:1])
    signatures = (
        signed[: len(signed) - length],
        signed[length:],
        header + signed[2:after_nonce] + rest[1:],
    )
    for signature, framing in zip(signatures, FRAMINGS, strict=True):
        if framing(signature, message) == signed:
            return SignedMessage.of(signature, message)
    return signed
