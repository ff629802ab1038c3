"""Single functions that pqrig.toml declares, to time and to check against a twin in C."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from ...core.model import Record
from ...core.operations import MAX_BUFFERS, Name, Operation, Value

REFERENCE = "reference"
"""As a twin: the same call, in the implementation's reference."""
RESULT, RESULT_BYTES = "return_value", 16
"""A buffer of two int64_t: whether the call gave an integer, and that integer."""

Expression = Annotated[str, Field(min_length=1, max_length=2000)]
Size = Expression | NonNegativeInt
RelativePath = Annotated[str, Field(pattern=r'^[^/"\x00-\x1f][^"\x00-\x1f]*$')]

_Type = Literal[
    "int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"
]
_WORD = re.compile(r"((?:\.|->)?\w+)(\s*\[)?")


class Buffer(Record):
    """An array of integers. Both ends of a range belong to it."""

    count: Size
    type: _Type = "uint8_t"
    range: tuple[int, int] | None = None
    result_range: tuple[int, int] | None = None
    scratch: bool = False

    @property
    def item_bytes(self) -> int:
        return int(self.type.removeprefix("u")[3:-2]) // 8

    @property
    def is_signed(self) -> bool:
        return not self.type.startswith("u")

    @property
    def bounds(self) -> tuple[int, int]:
        return self.range or self._type_bounds

    @property
    def _type_bounds(self) -> tuple[int, int]:
        count = 256**self.item_bytes
        return (-count // 2, count // 2 - 1) if self.is_signed else (0, count - 1)

    @model_validator(mode="after")
    def _ranges_fit(self) -> Self:
        least, most = self._type_bounds
        for low, high in filter(None, (self.range, self.result_range)):
            if not least <= low <= high <= most:
                raise ValueError(f"[{low}, {high}] is not a range of {self.type}, from low to high")
        return self


def _as_table(given: object) -> object:
    """A size alone stands for so many bytes."""
    return {"count": given} if isinstance(given, int | str) else given


class Kernel(Record):
    call: Expression
    buffers: Annotated[
        Mapping[Name, Annotated[Buffer, BeforeValidator(_as_table)]], Field(max_length=MAX_BUFFERS)
    ] = {}
    twin: Expression | None = None
    twin_sources: tuple[RelativePath, ...] = ()
    modulo: Annotated[int, Field(ge=2)] | None = None

    @model_validator(mode="after")
    def _twin_is_usable(self) -> Self:
        has_result_range = any(each.result_range for each in self.buffers.values())
        if not self.twin and (self.twin_sources or self.modulo or has_result_range):
            raise ValueError("twin_sources, modulo and result_range need a twin")
        if self.twin == REFERENCE and self.twin_sources:
            raise ValueError("the reference has its own sources, so leave out twin_sources")
        if self.twin == self.call and not self.twin_sources:
            raise ValueError(f'it is its own twin; give twin_sources, or twin = "{REFERENCE}"')
        if self.twin and (len(self.buffers) == MAX_BUFFERS or RESULT in self.buffers):
            raise ValueError(f"with a twin it has up to {MAX_BUFFERS - 1} buffers, and no {RESULT}")
        return self

    def values(self, name: str) -> dict[str, Value]:
        sizes = {b: f"({each.count}) * {each.item_bytes}" for b, each in self.buffers.items()}
        sizes |= {RESULT: str(RESULT_BYTES)} if self.twin else {}
        return {value_name(name, b): Value(size=size, drawn="bytes") for b, size in sizes.items()}

    def operations(self, name: str) -> dict[str, Operation]:
        """Its check is another operation, so that storing the return value is not timed."""
        buffers = tuple(value_name(name, buffer) for buffer in self.buffers)
        call = f"({self._translated(name, self.call)}, 0)"
        timed = {name: Operation(inputs=buffers, modifies=buffers, calls=(call,))}
        return timed | ({checked_name(name): self.checked(name, self.call)} if self.twin else {})

    def checked(self, name: str, call: str) -> Operation:
        """The first form compiles only if the call gives an integer."""
        buffers, call = tuple(self.values(name)), self._translated(name, call)
        result = f"((int64_t *){value_name(name, RESULT)})"
        calls = (f"({result}[1] = ({call}) | 0, {result}[0] = 1, 0)", f"({call}, 0)")
        return Operation(inputs=buffers, modifies=buffers, calls=calls, measured=False)

    def _translated(self, name: str, call: str) -> str:
        """A buffer converts to any pointer, but has its own type where it is indexed."""

        def translate(word: re.Match[str]) -> str:
            if not (buffer := self.buffers.get(word[1])):
                return word[0]
            value = value_name(name, word[1])
            return f"(({buffer.type} *){value})[" if word[2] else value

        return _WORD.sub(translate, call)


def value_name(kernel: str, buffer: str) -> str:
    return f"{kernel}_{buffer}"


def checked_name(kernel: str) -> str:
    return f"{kernel}_checked"
