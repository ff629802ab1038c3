"""Rows and numbers of a CSV file, however a spreadsheet saved it. Nothing unclear is guessed."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ..core.errors import InputError

Mark = Literal["point", "comma"]
"""Which of the two sets off decimals. The other may then group digits."""

_DELIMITERS = ",;\t|"
_MAX_WHOLE = 2**53
"""The store keeps figures as doubles."""
_SAME_SIGNS = str.maketrans("\u066b\u066c'\u2019\u02bc_", ".     ")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    """Groups have three digits, or as in India two, but for the last."""
    grouped = rf"(?!0)\d{{1,3}}(?P<by>[{grouping} ])(?:(?:\d{{3}}(?P=by))*|(?:\d\d(?P=by))*)\d{{3}}"
    return re.compile(
        rf"\+?(?P<whole>{grouped}|\d+)(?:[{decimal}](?P<fraction>\d*))?"
        r"(?:[eE](?P<exponent>[+-]?\d{1,3}))?"
    )


_PATTERNS: dict[Mark, re.Pattern[str]] = {
    "point": _number_pattern(".", ","),
    "comma": _number_pattern(",", "."),
}


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]
    """Each with single plain spaces inside it, and none around it."""


@dataclass(frozen=True)
class Field:
    text: str
    place: str
    """The file, the line and the column, for a message."""

    def refused(self, reason: str) -> InputError:
        return InputError(f"{self.place}: {self.text[:40]} {reason}")


def _tidy(cell: str) -> str:
    return " ".join(re.sub("[\u200b\u200e\u200f\ufeff]", "", cell).split())


def rows(text: str, name: str, is_heading: Callable[[Sequence[str]], bool]) -> list[Row]:
    """Split by the delimiter with which some row is a heading. Empty, if there is none."""
    for delimiter in _DELIMITERS:
        found = list(_split(text, delimiter, name))
        if any(is_heading(row.cells) for row in found):
            return found
    return []


def _split(text: str, delimiter: str, name: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            # A spreadsheet that expects another delimiter takes each line for one cell.
            if len(cells) == 1 and delimiter in cells[0] and "\n" not in cells[0]:
                cells = next(csv.reader(cells, delimiter=delimiter))
            yield Row(reader.line_num, [_tidy(cell) for cell in cells])
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: not CSV: {error}") from None


def _readings(text: str) -> dict[Mark, Decimal]:
    """Each keeps the place of its last digit, which tells whether it was rounded."""
    plain = text.removeprefix("'").translate(_SAME_SIGNS)
    found: dict[Mark, Decimal] = {}
    for mark, pattern in _PATTERNS.items():
        if len(plain) < 64 and (parts := pattern.fullmatch(plain)):
            whole = re.sub(r"\D", "", parts["whole"])
            found[mark] = Decimal(f"{whole}.{parts['fraction'] or ''}e{parts['exponent'] or 0}")
    return found


def _whole_readings(field: Field) -> dict[Mark, int]:
    if not (readings := _readings(field.text)):
        raise field.refused("is not a number from zero up")
    whole: dict[Mark, Decimal] = {m: value for m, value in readings.items() if value == int(value)}
    if "e" in field.text.lower():
        # Scientific notation groups no digits: 1.234E+05 has a decimal point.
        least = min(readings.values())
        whole = {mark: value for mark, value in whole.items() if value == least}
        if least and int(least.as_tuple().exponent) > 0:
            raise field.refused(
                "is rounded, and its last digits are lost: "
                "format the column as whole numbers and save it again, or use the original file"
            )
    if not whole:
        raise field.refused("is not a whole number")
    if max(whole.values()) > _MAX_WHOLE:
        raise field.refused(f"is larger than the limit of {_MAX_WHOLE:,}")
    return {mark: int(value) for mark, value in whole.items()}


def whole_numbers(fields: Iterable[Field], decimal: Mark | None = None) -> dict[Field, int]:
    """The fields of one file share a decimal mark, so that 1.234.567 settles what 44.000 is."""
    readings = {field: _whole_readings(field) for field in fields}
    witness = "--decimal says"
    for field, values in readings.items():
        if decimal and decimal not in values:
            raise field.refused(f"is no whole number with a decimal {decimal}, as {witness}")
        if not decimal and len(values) == 1:
            (decimal,), witness = values, f"{field.text} has it ({field.place})"
    for field, values in readings.items():
        if not decimal and values["point"] != values["comma"]:
            raise field.refused(
                f"is ambiguous: give --decimal point if it is {values['point']}, "
                f"or --decimal comma if it is {values['comma']}"
            )
    return {field: values[decimal or "point"] for field, values in readings.items()}


def percentage(field: Field) -> float:
    """It is too small to have groups of digits, so either mark sets off its decimals."""
    share = min(_readings(field.text.removesuffix("%").rstrip()).values(), default=None)
    if share is None or share > 100:
        raise field.refused(
            "is not a percentage from 0 to 100; a spreadsheet that expects decimal commas "
            "takes 15.9 for a date, or for 159"
        )
    return float(share)


def decimals(fields: Iterable[Field]) -> dict[Field, Decimal]:
    """Each keeps the digits that it was written with. The fields share one decimal mark."""
    readings = {field: _readings(field.text) for field in fields}
    mark: Mark | None = None
    witness = ""
    for field, values in readings.items():
        if not values:
            raise field.refused("is not a number from zero up")
        if max(values.values()) > _MAX_WHOLE:
            raise field.refused(f"is larger than the limit of {_MAX_WHOLE:,}")
        if "e" in field.text.lower() and int(min(values.values()).as_tuple().exponent) > 0:
            raise field.refused("is rounded, and its last digits are lost: write it out in full")
        if mark and mark not in values:
            raise field.refused(f"has no decimal {mark}, as {witness} has")
        if not mark and len(values) == 1:
            (mark,), witness = values, f"{field.text} ({field.place})"
    for field, values in readings.items():
        if not mark and values["point"] != values["comma"]:
            raise field.refused(
                f"is ambiguous: it may be {values['point']} or {values['comma']}; "
                "write it without separators, or with a fourth decimal"
            )
    return {field: values[mark or "point"] for field, values in readings.items()}
