"""What a manifest says about secrets: where they lie, and which uses of them are accepted."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from .model import Record

LeakKind = Literal["branch", "address", "division"]
Span = tuple[NonNegativeInt, PositiveInt]
"""An offset and a length, in bytes."""

BuildName = Annotated[str, Field(pattern=r"^((gcc|clang)(-[0-9]+)? )?-O[0123szg]$")]
"""Such as `clang -O2`. No other program can be named, since the name comes from untrusted code."""

MAX_PUBLIC_SPANS = 3


class Extreme(Record):
    """A change that makes any key an extreme one, which the operation must still accept."""

    name: str
    span: Span
    fill: Annotated[str, Field(pattern=r"^([0-9a-fA-F]{2})+$")] = "00"
    """Hexadecimal, repeated over the span."""

    def applied(self, value: bytes) -> bytes:
        offset, length = self.span
        fill = (bytes.fromhex(self.fill) * length)[:length]
        return (value[:offset] + fill + value[offset + length :])[: len(value)]


class SecretLayout(Record):
    """Of one secret value."""

    public: Annotated[tuple[Span, ...], Field(max_length=MAX_PUBLIC_SPANS)] = ()
    extreme: Extreme | None = None
    rejection: Span | None = None
    """Of a KEM's secret key: what its implicit rejections depend on, if that cannot be found."""

    def secret_spans(self, size: int) -> Iterator[tuple[int, int]]:
        at = 0
        for offset, length in sorted([*self.public, (size, 1)]):
            if (end := min(offset, size)) > at:
                yield at, end - at
            at = max(at, offset + length)


class Accepted(Record):
    """Findings that someone has looked at. No line number is in the key, so edits leave it be."""

    function: str
    kind: LeakKind
    lines: tuple[str, ...] = ()
    """The text of the source lines covered. With none, the whole function is."""
    reason: str
    """Empty in a fresh baseline, where it marks the entry as not yet reviewed."""

    def covers(self, function: str, kind: str, line: str) -> bool:
        lines = ["".join(text.split()) for text in self.lines]
        same_place = (self.function, self.kind) == (function, kind)
        return same_place and (not lines or "".join(line.split()) in lines)


class Declassification(Record):
    """crypto_declassify for code that must stay untouched, at calls from other source files."""

    function: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]
    argument: Annotated[int, Field(ge=0, le=9)] | None = None
    """The position of a pointer among the argument words; without it, the result is meant."""
    offset: NonNegativeInt = 0
    length: PositiveInt | None = None
    when: Literal["entry", "return"] = "entry"
    reason: Annotated[str, Field(pattern=r"\S")]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.argument is None) != (self.length is None):
            raise ValueError("give both `argument` and `length`, or neither for the result")
        return self


class Waivers(Record):
    accepted: tuple[Accepted, ...] = ()
    declassify: tuple[Declassification, ...] = ()

    def __add__(self, other: "Waivers") -> "Waivers":
        return Waivers(
            accepted=self.accepted + other.accepted, declassify=self.declassify + other.declassify
        )
