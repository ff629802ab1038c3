"""What the two files hold: four sections, each with a table for KEMs and one for signatures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

TARGET = OWNER = "pqm4"
"""Of imported figures. No run of ours has this target, so the two never share an environment."""
NAME_THERE = "name in pqm4"
"""The condition of an imported run that keeps its scheme's name as the file had it."""

KINDS = {"kem": "Key Encapsulation Schemes", "signature": "Signature Schemes"}
OPERATIONS = {
    "kem": {"keygen": "Key Generation", "encaps": "Encapsulation", "decaps": "Decapsulation"},
    "signature": {"keygen": "Key Generation", "sign": "Sign", "verify": "Verify"},
}
NAME_HEADINGS = ("Scheme", "Implementation")
SPREAD = {"mean": "AVG", "min": "MIN", "max": "MAX"}
"""The statistics of cycles, each with its label in Markdown, where the three share a cell."""


class Key(NamedTuple):
    """A figure, as a `Metric` names it."""

    operation: str | None
    metric: str
    statistic: str


@dataclass(frozen=True)
class Section:
    title: str
    job: str
    """The one of ours that gives its figures."""
    unit: str
    columns: Mapping[str, Mapping[str, Key]]
    """By kind of scheme, and by their headings in the CSV file."""


def _by_operation(metric: str, endings: Mapping[str, str]) -> dict[str, dict[str, Key]]:
    return {
        kind: {
            f"{words} {ending}": Key(operation, metric, statistic)
            for operation, words in operations.items()
            for statistic, ending in endings.items()
        }
        for kind, operations in OPERATIONS.items()
    }


_CYCLES = _by_operation("cycles", {each: f"[cycles] ({each})" for each in SPREAD})
_SIZES = {f".{name} [bytes]": Key(None, name, "total") for name in ("text", "data", "bss")}
_SIZES["Total [bytes]"] = Key(None, "code", "total")

SPEED = Section("Speed Evaluation", "speed", "cycles", _CYCLES)
STACK = Section("Memory Evaluation", "stack", "bytes", _by_operation("stack", {"max": "[bytes]"}))
HASHING = Section(
    "Hashing Evaluation", "hashing", "percent", _by_operation("hashing", {"mean": "[%]"})
)
SIZE = Section("Size Evaluation", "size", "bytes", dict.fromkeys(KINDS, _SIZES))
SECTIONS = (SPEED, STACK, HASHING, SIZE)


@dataclass
class Entry:
    """One implementation, with its figures from every section."""

    kind: str
    scheme: str
    implementation: str
    executions: int | None = None
    figures: dict[Key, int | float] = field(default_factory=dict[Key, int | float])

    def row(self, section: Section) -> list[int | float | None]:
        return [self.figures.get(key) for key in section.columns[self.kind].values()]

    def is_in(self, section: Section) -> bool:
        return any(figure is not None for figure in self.row(section))
