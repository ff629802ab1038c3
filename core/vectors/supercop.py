"""The inputs behind SUPERCOP's checksums, as its try.c and knownrandombytes.c define them."""

from itertools import count

from Crypto.Cipher import ChaCha20, Salsa20

CHECKSUM_LOOPS = {"checksumsmall": 8, "checksumbig": 64}
LONGEST_MESSAGE = {"checksumsmall": 128, "checksumbig": 4096}

_INPUT_KEY = b"generate inputs for test vectors"
_KEY_BYTES, _COINS_PER_KEY = 32, 736


class Inputs:
    """Each request is the start of a Salsa20 stream, under the next nonce."""

    def __init__(self) -> None:
        self._nonces = count()

    def draw(self, length: int) -> bytes:
        nonce = next(self._nonces).to_bytes(8, "little")
        return Salsa20.new(_INPUT_KEY, nonce).encrypt(bytes(length))

    def below(self, bound: int) -> int:
        return int.from_bytes(self.draw(8), "little") % bound

    def changed(self, data: bytes) -> bytes:
        """In one byte. C leaves the order of the two draws open, and gcc takes the change first."""
        change, at = 1 + self.below(255), self.below(len(data))
        return data[:at] + bytes([(data[at] + change) % 256]) + data[at + 1 :]


class Coins:
    """ChaCha20 with fast key erasure, from the key of zeros."""

    def __init__(self) -> None:
        self._key, self._ahead = bytes(_KEY_BYTES), bytearray()

    def peek(self, length: int) -> bytes:
        while len(self._ahead) < length:
            cipher = ChaCha20.new(key=self._key, nonce=bytes(8))
            stream = cipher.encrypt(bytes(_KEY_BYTES + _COINS_PER_KEY))
            self._key = stream[:_KEY_BYTES]
            self._ahead += stream[_KEY_BYTES:]
        return bytes(self._ahead[:length])

    def skip(self, length: int) -> None:
        del self._ahead[:length]
