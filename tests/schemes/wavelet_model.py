"""Wave's formats and public operations, in plain Python, to compare the C with."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np


def words(count):
    return -(-count // 64)


@dataclass(frozen=True)
class Set:
    """The fields are named as the macros of set.h."""

    number: int | None
    n: int
    weight: int
    k_u: int
    k_v: int
    surplus: int
    salt_bytes: int
    sig_bytes: int
    secret_columns: int
    format_2023: bool
    cut: int = 140

    half = property(lambda p: p.n // 2)
    k = property(lambda p: p.k_u + p.k_v)
    r = property(lambda p: p.n - p.k)
    pk_bytes = property(lambda p: -(-p.k * p.r // 5))
    code = property(lambda p: "2023" if p.format_2023 else "3tmr")

    @property
    def expanded_bytes(self):
        matrices = sum(k * words(self.half - k) for k in (self.k_u, self.k_v))
        return 16 * (matrices + 4 * (words(self.half) + 1)) + 2 * self.n


SETS = {
    "wavelet": Set(0, 8492, 7980, 3558, 2047, 81, 32, 1160, 81, False),
    "wave-822": Set(822, 8576, 7668, 2966, 1322, 40, 32, 822, 81, True),
    "wave-1249": Set(1249, 12544, 11226, 4335, 1937, 40, 48, 1218, 122, True),
    "wave-1644": Set(1644, 16512, 14784, 5704, 2552, 40, 64, 1644, 162, True),
    "toy": Set(None, 160, 144, 64, 37, 8, 32, 56, 20, False, cut=16),
    # About half of its attempts are too long.
    "toy-2023": Set(None, 320, 288, 128, 74, 8, 32, 67, 20, True, cut=16),
}


def _code(width, listing):
    """The words are listed in the order of their groups, as numbers in base 3."""
    return {np.base_repr(i, 3).zfill(width): word for i, word in enumerate(listing.split())}


CODES = {
    "2tmr": _code(2, "11111 11110 1110 1101 101 100 1100 01 00"),
    "3tmr": _code(
        3,
        """1111111111 1111111110 1111111011 1111111101 1111110 111100 1111111010 111001 110110
        1111111100 111110 111011 111101 1100 1011 111010 1010 011
        111111100 111000 110101 110111 100 010 110100 001 000""",
    ),
    "2023": _code(
        3,
        """01101101 01101100 01101011 01101010 011001 011000 01101001 010111 010110
        01101000 010101 010100 010011 0011 0010 010010 0001 0000
        0110111 010001 010000 01111 111 110 01110 101 100""",
    )
    | {"0": "00", "1": "10", "2": "01"},
}


def sliced(rows):
    """A vector, or each row of a matrix, as words of two planes."""
    rows = np.atleast_2d(rows)
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 64))).reshape(-1, 1, 64)
    return np.packbits(np.hstack([rows == 2, rows != 0]), bitorder="little").tobytes()


def unsliced(data, count):
    """Rows of `count` trits. Every pair of bits must be a trit, and the padding zero."""
    planes = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(-1, 2, 64)
    rows = (planes[:, 0] + planes[:, 1]).reshape(-1, 64 * words(count))
    assert (planes[:, 0] <= planes[:, 1]).all() and not rows[:, count:].any()
    return rows[:, :count].view(np.int8)


def packed(trits):
    flat = np.ravel(trits).astype(np.uint8)
    fives = np.pad(flat, (0, -len(flat) % 5)).reshape(-1, 5)
    return sum(fives[:, i] * np.uint8(3**i) for i in range(5)).tobytes()


def unpacked(data, count):
    values = np.frombuffer(data, np.uint8)
    return np.stack([values // 3**i % 3 for i in range(5)], axis=1).ravel()[:count].view(np.int8)


def _bit_order(code):
    return "little" if code == "2023" else "big"


def _groups(code, count):
    """The widths of the groups."""
    width = 2 if code == "2tmr" else 3
    if code == "2023":
        return [width] * (count // width) + [1] * (count % width)
    return [width] * -(-count // width)


def encoded(code, vector):
    text, bits, at = "".join(map(str, vector)) + "00", [], 0
    for width in _groups(code, len(vector)):
        bits += map(int, CODES[code][text[at : at + width]])
        at += width
    return np.packbits(bits, bitorder=_bit_order(code)).tobytes()


def decoded(code, data, count):
    """The vector whose code starts these bytes, and that code's length; or None."""
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder=_bit_order(code))
    stream, text, at = "".join(map(str, bits)), "", 0
    groups = {
        width: {w: g for g, w in CODES[code].items() if len(g) == width} for width in (1, 2, 3)
    }
    patterns = {width: re.compile("|".join(found)) for width, found in groups.items()}
    for width in _groups(code, count):
        if not (word := patterns[width].match(stream, at)):
            return None
        text, at = text + groups[width][word[0]], word.end()
    vector = [int(trit) for trit in text[:count]]
    again = encoded(code, vector)
    return (vector, len(again)) if data.startswith(again) else None


def signature(p, salt, vector):
    code = encoded(p.code, vector)
    return code + salt if p.format_2023 else salt + code


def parts(p, sig, count):
    """The salt and the vector of a well-formed signature."""
    cut = -p.salt_bytes if p.format_2023 else p.salt_bytes
    salt, code = (sig[cut:], sig[:cut]) if p.format_2023 else (sig[:cut], sig[cut:])
    vector, used = decoded(p.code, code, count)
    assert used == len(code)
    return salt, np.array(vector)


def uniform_trits(seed, count):
    kept = bytes(byte for byte in hashlib.shake_256(seed).digest(count + 99) if byte < 243)
    return unpacked(kept, count)


def paper_hash(data, count):
    digest = hashlib.sha3_512(data).digest()
    head = np.base_repr(int.from_bytes(digest, "little"), 3)[:-162:-1]
    return np.array([*map(int, head), *uniform_trits(digest, count)][:count])


def hat(x):
    """Of a vector, or of the rows of a matrix."""
    result, paired = np.array(x), len(x) // 2 * 2
    even, odd = x[0:paired:2], x[1:paired:2]
    result[0:paired:2], result[1:paired:2] = (even + odd) % 3, (even - odd) % 3
    return result


def product(a, b):
    return (np.asarray(a, np.float32) @ np.asarray(b, np.float32)).astype(int) % 3


def reduced(matrix):
    """The reduced row echelon form, found column by column, and its pivots."""
    rows, pivots = np.array(matrix, np.int8), []
    for column in range(rows.shape[1]):
        top = len(pivots)
        if (found := np.flatnonzero(rows[top:, column])).size:
            chosen = rows[top + found[0]] * rows[top + found[0], column] % 3
            rows[top + found[0]] = rows[top]
            rows = (rows - rows[:, [column]] * chosen) % 3
            rows[top] = chosen
            pivots.append(column)
    return rows, pivots


class Trapdoor:
    """The fields of an expanded secret key."""

    def __init__(self, p, data):
        self.checks = []
        for k in (p.k_u, p.k_v):
            size = 16 * k * words(p.half - k)
            right, data = unsliced(data[:size], p.half - k).T, data[size:]
            self.checks.append(np.hstack([np.eye(p.half - k, dtype=np.int8), right]))
        vectors = unsliced(data[: -2 * p.n], 64 * (words(p.half) + 1))
        self.a, self.b, self.c, self.d = vectors[:, : p.half]
        self.order = np.frombuffer(data[-2 * p.n :], np.uint16)

    def halves(self, e):
        """Of each word, before the permutation."""
        return np.split(e[..., np.argsort(self.order)], 2, axis=-1)

    def u_and_v(self, e):
        left, right = self.halves(e)
        return (self.d * left - self.b * right) % 3, (self.a * right - self.c * left) % 3
