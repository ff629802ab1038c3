"""NIST's known-answer generator: CTR_DRBG (SP 800-90A) on AES-256, with no derivation function.

A state is the 32-byte key followed by the 16-byte counter, as in the harness's mailbox.
"""

import hashlib
from typing import Literal

KatGenerator = Literal["nist", "hqc"]

STATE_BYTES = 48


def _blocks(state: bytes, length: int) -> bytes:
    from Crypto.Cipher import AES  # slow to load, and most commands need only STATE_BYTES

    first = (int.from_bytes(state[32:], "big") + 1) % 2**128
    cipher = AES.new(state[:32], AES.MODE_CTR, nonce=b"", initial_value=first)  # pyright: ignore[reportUnknownMemberType]
    return cipher.encrypt(bytes(length))


def seeded(seed: bytes) -> bytes:
    """The state after randombytes_init(seed)."""
    stream = _blocks(bytes(STATE_BYTES), STATE_BYTES)
    return bytes(a ^ b for a, b in zip(stream, seed, strict=True))


def draw(state: bytes, length: int) -> tuple[bytes, bytes]:
    """The output of one randombytes(length), and the state after it."""
    stream = _blocks(state, -(-length // 16) * 16 + STATE_BYTES)
    return stream[:length], stream[-STATE_BYTES:]


def hqc_tape(seed: bytes, length: int = 4096) -> bytes:
    """HQC's known answers use SHAKE256 with the domain byte 1, in place of CTR_DRBG."""
    return hashlib.shake_256(seed + b"\x01").digest(length)
