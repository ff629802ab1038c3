"""A linked program: one implementation behind the harness."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.operations import Interface, Operation
from ..sources.description import Implementation
from .elf import Footprint
from .own_hash import OwnHash
from .platform import Flavour
from .steps import Step
from .toolchain import Toolchain

EMPTY, EMPTY_HASH = "empty_operation", "empty_hash_operation"
OWN_OPERATIONS = (EMPTY, EMPTY_HASH)
"""Every image offers these too, to measure the harness by (see harness.h)."""

_NO_BUFFERS = Operation(calls=("0",))


@dataclass(frozen=True, eq=False)
class Image:
    implementation: Implementation = field(repr=False)
    flavour: Flavour
    toolchain: Toolchain
    elf: bytes = field(repr=False)
    operations: tuple[str, ...]
    sizes: Mapping[str, int]
    """Each value's `size`, as the compiler evaluated it."""
    footprint: Footprint
    """Of the implementation's own objects, before linking."""
    hash_functions: tuple[str, ...]
    """Those of the hash library that the implementation calls."""
    own_hash: OwnHash
    cross_file_calls: frozenset[str] = field(repr=False)
    """What its objects need from elsewhere. Only these calls can the linker redirect."""
    uses_heap: bool
    libraries: tuple[str, ...]
    """Those of the system that it links, by name."""
    log: str = field(repr=False)
    made_by: Mapping[bytes, Step] = field(repr=False)
    """The steps of its build, by what each made: `elf`, and the objects in that."""

    @property
    def interface(self) -> Interface:
        return self.implementation.scheme.interface

    def operation(self, name: str) -> Operation:
        return _NO_BUFFERS if name in OWN_OPERATIONS else self.interface.operations[name]

    def operation_index(self, name: str) -> int:
        return (*OWN_OPERATIONS, *self.operations).index(name)

    def capacity(self, output: str, inputs: Mapping[str, bytes]) -> int:
        grown_by = self.interface.values[output].plus
        return self.sizes[output] + (len(inputs[grown_by]) if grown_by else 0)
