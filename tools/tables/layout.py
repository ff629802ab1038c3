"""Lay out tables as C source."""

from collections.abc import Iterable, Sequence

COLUMNS = 100
INDENT = "    "
LICENCE = "/* SPDX-License-Identifier: MIT */"


def array(declaration: str, items: Iterable[object], per_line: int | None = None) -> str:
    """A C array definition, in aligned columns."""
    cells = [f"{item}," for item in items]
    width = max(map(len, cells))
    per_line = per_line or (COLUMNS - len(INDENT) + 1) // (width + 1)
    lines = [
        INDENT + " ".join(cell.rjust(width) for cell in cells[start : start + per_line])
        for start in range(0, len(cells), per_line)
    ]
    return "\n".join([f"{declaration} = {{", *lines, "};"])


def matrix(declaration: str, rows: Iterable[Sequence[object]]) -> str:
    """A two-dimensional C array definition, one row to a line."""
    table = [[str(cell) for cell in row] for row in rows]
    width = max(len(cell) for row in table for cell in row)
    lines = ("{" + ", ".join(cell.rjust(width) for cell in row) + "}" for row in table)
    return array(declaration, lines, per_line=1)


def by_set(macro: str, bodies: dict[int, str]) -> str:
    """Choose among `bodies` by the value of a preprocessor macro."""
    branches = [
        f"#{'elif' if index else 'if'} {macro} == {value}\n{body}"
        for index, (value, body) in enumerate(bodies.items())
    ]
    return "\n".join([*branches, "#endif"])


def source(generator: str, header: str, *parts: str) -> str:
    """A whole C file that defines what `header` declares."""
    banner = f"{LICENCE}\n/* Written by tools/tables/{generator}.py; do not edit. */"
    return "\n\n".join([f'{banner}\n#include "{header}"', "/* clang-format off */", *parts]) + "\n"
