"""Finding the Keccak or SHA-2 that an implementation has among its own sources."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..sources.tree import ASSEMBLY_SUFFIXES
from .elf import ObjectFile

_NAME = re.compile(r"fips202|keccak|f1600|shake|sha_?(3|2|512|384)", re.I)
_ROUND_CONSTANTS = (
    (0x8000_0000_8000_8008).to_bytes(8, "little"),  # FIPS 202, the last round's
    (0xC671_78F2).to_bytes(4, "little"),  # FIPS 180-4: SHA-256's last, and half of SHA-512's 64th
)


@dataclass(frozen=True)
class OwnHash:
    units: tuple[str, ...] = ()
    """Those that do nothing but hash."""
    functions: tuple[str, ...] = ()
    """Theirs that the rest calls, and around which the linker can put the meter."""
    left_out: tuple[str, ...] = ()
    """Units with hashing that the meter cannot see, and functions that may be hashing."""


def find(
    files: Mapping[str, ObjectFile], declared: tuple[str, ...] | None, namespace: str
) -> OwnHash:
    """`files` are by unit. Those that are `declared` take the place of a guess."""

    def is_hash_code(unit: str) -> bool:
        names = [name.removeprefix(namespace) for name in files[unit].functions]
        is_named_so = bool(names) and all(map(_NAME.search, names))
        has_hash = is_named_so or _has_round_constants(files[unit])
        has_hash = has_hash and all(map(is_of_c, files[unit].functions))
        return has_hash and bool(_NAME.search(PurePosixPath(unit).name))

    units = [u for u in files if (is_hash_code(u) if declared is None else u in declared)]
    others = {unit: file for unit, file in files.items() if unit not in units}
    offered = {name for unit in units for name in files[unit].functions}
    called = {name for file in others.values() for name in file.undefined} & offered
    # Assembly may call with a convention of its own, which a wrapper would break.
    by_assembly = {
        n for u, file in files.items() if u.endswith(ASSEMBLY_SUFFIXES) for n in file.undefined
    }
    doubtful = {
        n for n in called if declared is None and not _NAME.search(n.removeprefix(namespace))
    }
    left_out = [unit for unit, file in others.items() if _has_round_constants(file)]
    left_out += sorted(called & by_assembly | doubtful)
    return OwnHash(tuple(units), tuple(sorted(called - by_assembly - doubtful)), tuple(left_out))


def is_of_c(symbol: str) -> bool:
    """Not mangled. The meter's wrapper could break a call that is C++'s or Rust's."""
    return not re.match(r"_Z|_R[A-Z]", symbol)


def _has_round_constants(file: ObjectFile) -> bool:
    return any(constant in file.content for constant in _ROUND_CONSTANTS)
