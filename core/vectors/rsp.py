"""Known-answer cases: NIST's inputs, and the .rsp files that hold them."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from ..errors import InputError
from ..manifest import Scheme
from ..operations import Interface
from ..text import decode, excerpt
from . import drbg, from_hexadecimal

MAX_RSP_BYTES = 512 << 20
NIST_CASES = 100

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\s*=(.*)")
_VERDICTS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Case:
    count: int
    seed: bytes | None
    values: Mapping[str, bytes] = field(repr=False)
    valid: bool = True
    """False if the last operation must refuse these values."""


def nist_inputs(scheme: Scheme, cases: int = NIST_CASES) -> list[Case]:
    """The seeds and messages of PQCgenKAT."""
    interface, size = scheme.interface, drbg.STATE_BYTES
    if scheme.parameters.kat_generator == "hqc":
        stream = drbg.hqc_tape(bytes(range(size)), size * cases)
        return [Case(count, stream[size * count :][:size], {}) for count in range(cases)]
    messages = [f.value for f in interface.kat_fields if interface.values[f.value].drawn]
    state = drbg.seeded(bytes(range(size)))
    inputs: list[Case] = []
    for count in range(cases):
        values: dict[str, bytes] = {}
        seed, state = drbg.draw(state, size)
        for name in dict.fromkeys(messages):
            values[name], state = drbg.draw(state, 33 * (count + 1))
        inputs.append(Case(count, seed, values))
    return inputs


def format_case(interface: Interface, case: Case) -> str:
    """A case's lines, exactly as PQCgenKAT writes them."""
    lines = [f"count = {case.count}\n"]
    if case.seed:
        lines.append(f"seed = {case.seed.hex().upper()}\n")
    for line in interface.kat_fields:
        if (value := case.values.get(line.value)) is not None:
            text = len(value) if line.is_length else value.hex().upper() or "00"
            lines.append(f"{line.name} = {text}\n")
    return "".join(lines) + ("" if case.valid else "valid = false\n")


def format_rsp(interface: Interface, heading: str, cases: Sequence[Case]) -> str:
    return f"# {heading}\n\n" + "".join(f"{format_case(interface, case)}\n" for case in cases)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def parse_rsp(interface: Interface, data: bytes, name: str) -> list[Case]:
    """Every case of a file. Each holds all of NIST's fields, or those of the last operation."""
    if len(data) > MAX_RSP_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_RSP_BYTES >> 20} MiB")
    known = ["count", "seed", *(line.name for line in interface.kat_fields), "valid"]
    last = interface.operations[interface.kat_operations[-1]]
    needed = {f.name for f in interface.kat_fields if f.value in last.inputs and not f.is_length}
    cases = [
        _case(interface, fields, position)
        for position, fields in enumerate(_records(_paragraphs(decode(data), name, known), needed))
    ]
    if not cases:
        raise InputError(f"{name}: holds no cases")
    for case in cases:
        # Most likely the file was cut short, and a pass would cover less than it seems to.
        if case.valid and cases[0].seed and not case.seed:
            raise InputError(f"{name}: case {case.count} has no seed, though the first case has")
    return cases


@dataclass(frozen=True)
class _Field:
    name: str
    text: str
    place: str

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {self.name} {problem}")

    def number(self) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", self.text):
            raise self.error(f"is not a number: {excerpt(self.text, width=20)}")
        return int(self.text)

    def hexadecimal(self) -> bytes:
        try:
            return from_hexadecimal(self.text)
        except ValueError as problem:
            raise self.error(str(problem)) from None


def _paragraphs(text: str, name: str, known: Sequence[str]) -> Iterator[list[_Field]]:
    paragraph: list[_Field] = []
    for number, raw in enumerate(text.split("\n"), 1):
        # A byte-order mark stands mid-file where files were joined.
        line = raw.strip().lstrip("\ufeff").rstrip("\x1a")
        if not line or line.startswith("#"):
            yield paragraph
            paragraph = []
            continue
        place = f"{name}, line {number}"
        if not (match := _ASSIGNMENT.fullmatch(line)):
            raise InputError(f"{place}: expected `name = value`, not: {excerpt(line, width=30)}")
        key = match[1].lower()
        if key not in known:
            raise InputError(f"{place}: unknown field {key[:30]}; expected {', '.join(known)}")
        paragraph.append(_Field(key, match[2].strip(), place))
    yield paragraph


def _records(paragraphs: Iterable[list[_Field]], needed: Set[str]) -> Iterator[dict[str, _Field]]:
    """A case ends at the next `count`, at a field that it already has, or at a paragraph that has
    all the `needed` fields again. Other blank lines are free."""
    record: dict[str, _Field] = {}
    for paragraph in paragraphs:
        is_whole = needed <= {each.name for each in paragraph}
        for each in paragraph:
            starts_anew = each is paragraph[0] and is_whole and needed <= record.keys()
            if record and (starts_anew or each.name == "count" or each.name in record):
                yield record
                record = {}
            record[each.name] = each
    if record:
        yield record


def _case(interface: Interface, fields: Mapping[str, _Field], position: int) -> Case:
    count = fields["count"].number() if "count" in fields else position
    seed = fields["seed"].hexadecimal() if "seed" in fields else None
    if seed is not None and len(seed) != drbg.STATE_BYTES:
        raise fields["seed"].error(f"has {len(seed)} bytes, not {drbg.STATE_BYTES}")
    valid = _VERDICTS.get(fields["valid"].text.lower()) if "valid" in fields else True
    if valid is None:
        raise fields["valid"].error("must be true or false")

    present = [line for line in interface.kat_fields if line.name in fields]
    values = {f.value: fields[f.name].hexadecimal() for f in present if not f.is_length}
    for line in present:
        if line.is_length and line.value in values:
            if not fields[line.name].text:
                raise fields[line.name].error("is empty; is this the .req file, not the .rsp?")
            length, value = fields[line.name].number(), values[line.value]
            if length == 0 and value == b"\0":  # NIST's spelling of the empty string
                values[line.value] = b""
            elif length != len(value):
                raise fields[line.name].error(f"is {length}, but {len(value)} bytes follow")

    last = interface.operations[interface.kat_operations[-1]]
    needed = {*last.inputs, *(last.recovers.values() if valid else ())}
    if seed and valid:
        needed = {line.value for line in interface.kat_fields}
    for line in interface.kat_fields:
        if not line.is_length and line.value in needed and line.value not in values:
            raise InputError(
                f"{next(iter(fields.values())).place}: case {count} has no {line.name}"
            )
    return Case(count, seed if valid else None, values, valid)
