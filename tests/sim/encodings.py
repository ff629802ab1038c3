"""Random instructions and operands, spread over the whole instruction set."""

import ctypes
import itertools
import subprocess
from pathlib import Path
from typing import NamedTuple

from pqrig.runner.sim.machine import CPU_FOLDER

# The groups of the ARMv7-M manual's encoding tables, and within them whatever has so many fixed
# bits that chance would not find it. Dots are random; `m` is one register, named twice.
PATTERNS = """
    00.............. 010000.......... 010001.......... 01000111.....000 010001.01....111
    01001........... 0101............ 011............. 100............. 1010............
    1011............ 10110010........ 10111010........ 1011.10......... 10110110011.00..
    101111110...0000 1100............ 1101............ 11100...........
    1110100..0........0............. 1110100..1......................
    111010000100.................... 111010000101........1111........
    11101000110.........1111010..... 111010001101........1111010.1111
    111010001101....11110000000..... 1110101.........0...............
    1110101.........0000....00...... 111010101100....0..........0....
    1110101....1....0...1111........ 11101010001.....0...............
    11110.0.........0............... 11110.0....1....0...1111........
    11110.1.........0............... 11110.10.0.0....0...............
    11110011...0....0.........0..... 11110011.010....0000....0000....
    11110...........1............... 111100111000....1000..00000.....
    111100111000....10001000000..... 11110011111011111000....000.....
    11110011101011111000000000000... 1111001110111111100011110...1111
    1110101110101101000011010.00....
    1110101110101101000011010000.... 11110.1010101101....1101........
    1111100......................... 1111100.0...........000000......
    1111100.0...........1........... 1111100....11111................
    11111000.101....1111............ 111110000101....1111000000......
    1111100..0.1....1111............ 111110100.......1111....0000....
    111110100.......1111....10...... 111110100...11111111....10......
    111110101.......1111....0....... 1111101010......1111....10......
    1111101010.1mmmm1111....10..mmmm 111110110...............00......
    111110110.......1111....000..... 111110111...............0000....
    11111011110.............1....... 111110111110............0110....
    1111101110.1....1111....1111....
    1110110.............101......... 1110110.............101.0000....
    11101100010.........101.00.1.... 1110111000..........101..0010000
    11101110111.0001....101000010000 11101110111100011111101000010000
    11101110............1010...0.... 111011101.11........1010.1.0....
    111011101.11........10100000.... 111011101.110101....1010.1000000
""".split()  # noqa: SIM905

ZERO, S0 = 16, 32
# These end the run, and have their tests among the faults.
STOPPING = {"UNDEFINED", "BKPT", "SVC", "WFI", "WFE"}
YIELD = {0xBF10, 0xF3AF_8001}  # a NOP, at which Unicorn gives up


class Decoded(NamedTuple):
    operation: str
    form: int
    sets_flags: int
    rn: int
    rm: int
    accesses_memory: int
    branches: int
    rd: int
    ra: int


class Decoder:
    def __init__(self, folder):
        library = folder / "decoder.so"
        sources = [Path(__file__).with_name("decoder_probe.c"), *CPU_FOLDER.glob("decode*.c")]
        command = ["cc", "-shared", "-fPIC", "-I", CPU_FOLDER, *sources, "-o", library]
        subprocess.run(command, check=True)
        self._library = ctypes.CDLL(library)
        self._library.operation_name.restype = ctypes.c_char_p
        names = map(self._library.operation_name, itertools.count())
        self.operations = [name.decode() for name in itertools.takewhile(bool, names)]
        self._fields = (ctypes.c_uint32 * len(Decoded._fields))()

    def __call__(self, code, it_state=0):
        self._library.describe(ctypes.c_uint32(code), it_state, self._fields)
        return Decoded(self.operations[self._fields[0]], *self._fields[1:])


def random_encoding(rng, pattern):
    fixed = int(pattern.replace(".", "0").replace("m", "0"), 2)
    free = int(pattern.replace("1", "0").replace("m", "0").replace(".", "1"), 2)
    twice = rng.randrange(16) * 0x10001 if "m" in pattern else 0
    return fixed | rng.getrandbits(32) & free | twice


def form_of(encoding, insn):
    return insn.operation, insn.form, insn.sets_flags, encoding > 0xFFFF


def examples_by_form(decode, rng, draws, it_state):
    examples = {}
    for pattern in PATTERNS:
        for _ in range(draws):
            encoding = random_encoding(rng, pattern)
            insn = decode(encoding, it_state)
            if insn.operation not in STOPPING and encoding not in YIELD:
                examples.setdefault(form_of(encoding, insn), []).append((encoding, insn))
    return examples


def to_bytes(code):
    halfwords = [code >> 16, code & 0xFFFF] if code > 0xFFFF else [code]
    return b"".join(halfword.to_bytes(2, "little") for halfword in halfwords)


def random_word(rng):
    """Often near a boundary of the word, or of its halves or bytes."""
    match rng.randrange(6):
        case 0:
            return int.from_bytes(rng.choices(b"\x00\x01\x7f\x80\xff", k=4), "little")
        case 1:
            return rng.choice([0, 1 << 15, 1 << 31, 0x8000_8000]) + rng.randint(-1, 1) & 0xFFFF_FFFF
        case 2:
            return rng.randrange(66)
        case _:
            return rng.getrandbits(32)


def random_float(rng):
    """Often special, tiny or huge, near the range of integers or halves, or a tie to round."""
    exponent = rng.choice(
        [
            rng.choice([0, 0, 1, 2, 63, 64, 190, 191, 253, 254, 255, 255]),
            rng.randint(100, 160),
            rng.randint(125, 129),
            rng.randrange(256),
        ]
    )
    few_bits = rng.getrandbits(23) & -1 << rng.randrange(23)
    edge = rng.choice([0, 0, 1, 1 << 22, 0x7F_FFFF, 0x7F_F000])
    fraction = rng.choice([rng.getrandbits(23), few_bits, edge])
    return rng.getrandbits(1) << 31 | exponent << 23 | fraction
