"""AES's round table, and the changes of basis for its bitsliced S-box (FIPS 197, section 5.1)."""

from collections.abc import Callable

from .layout import LICENCE, array, source

AES_MODULUS = 0x11B  # x^8 + x^4 + x^3 + x + 1


def multiply(a: int, b: int) -> int:
    product = 0
    for bit in reversed(range(8)):
        product = product << 1 ^ (AES_MODULUS if product & 0x80 else 0) ^ (a if b >> bit & 1 else 0)
    return product


def power(a: int, exponent: int) -> int:
    result = 1
    for bit in f"{exponent:b}":
        result = multiply(multiply(result, result), a if bit == "1" else 1)
    return result


def linear_layer(a: int) -> int:
    """The S-box's affine map without its constant."""
    spread = a ^ a << 1 ^ a << 2 ^ a << 3 ^ a << 4
    return (spread ^ spread >> 8) & 0xFF


def round_table() -> str:
    boxes = [linear_layer(power(a, 254)) ^ 0x63 for a in range(256)]
    columns = (bytes([multiply(s, 2), s, s, multiply(s, 3)]) for s in boxes)
    return array(
        "const uint32_t pqrig_aes_round_table[256]",
        (f"0x{int.from_bytes(column, 'little'):08x}" for column in columns),
    )


def bit_matrix(name: str, size: int, function: Callable[[int], int]) -> str:
    """A linear map as a macro from one array of bit planes to the initialiser of another."""
    rows = [
        " ^ ".join(f"x[{column}]" for column in range(size) if function(1 << column) >> row & 1)
        for row in range(size)
    ]
    return " \\\n".join([f"#define {name}(x) {{", *(f"    {row}," for row in rows), "}"])


def tower_maps(x: int, y: int) -> list[str]:
    """For the basis 1, x, x^2, x^3, y, xy, x^2 y, x^3 y of AES's field."""
    from_tower = [0]
    for element in (multiply(power(x, i), factor) for factor in (1, y) for i in range(4)):
        from_tower += [element ^ earlier for earlier in from_tower]
    norm = power(y, 2) ^ y
    return [
        bit_matrix("AES_TO_TOWER", 8, from_tower.index),
        bit_matrix("AES_FROM_TOWER_THEN_LINEAR", 8, lambda a: linear_layer(from_tower[a])),
        bit_matrix(
            "AES_SQUARE_TIMES_NORM",
            4,
            lambda a: from_tower.index(multiply(power(from_tower[a], 2), norm)),
        ),
    ]


def cheapest_tower() -> str:
    """Of all x with x^4 = x + 1 and y with y^16 = y + 1, the pair that needs the fewest XORs."""
    xs = [x for x in range(256) if power(x, 4) == x ^ 1]
    ys = [y for y in range(256) if power(y, 16) == y ^ 1]
    return min(("\n\n".join(tower_maps(x, y)) for x in xs for y in ys), key=lambda t: t.count("^"))


def files() -> dict[str, str]:
    banner = "/* Written by tools/tables/aes.py; do not edit. aes_sbox.h explains these maps. */"
    tower = f"{LICENCE}\n{banner}\n\n/* clang-format off */\n\n{cheapest_tower()}\n"
    return {
        "common/ref/aes_round_table.c": source("aes", "aes_internal.h", round_table()),
        "common/ref/aes_tower.h": tower,
    }
