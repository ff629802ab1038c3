"""What the two files hold: four sections, each with a table for KEMs and one for signatures."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...core import catalog
from ...core.published import FigureKey, PublishedResult

TARGET = OWNER = "pqm4"
"""Of imported figures. No run of ours has this target, so the two never share an environment."""
ORIGINAL_NAME = "name in pqm4"
"""The condition of an imported run that keeps its scheme's name as the file had it."""

KINDS = {"kem": "Key Encapsulation Schemes", "signature": "Signature Schemes"}
OPERATIONS = {
    "kem": {"keygen": "Key Generation", "encaps": "Encapsulation", "decaps": "Decapsulation"},
    "signature": {"keygen": "Key Generation", "sign": "Sign", "verify": "Verify"},
}
NAME_HEADINGS = ("Scheme", "Implementation")
SPREAD = {"mean": "AVG", "min": "MIN", "max": "MAX"}
"""The statistics of cycles, each with its label in Markdown, where the three share a cell."""


@dataclass(frozen=True)
class Section:
    title: str
    metric: str
    unit: str
    columns: Mapping[str, Mapping[str, FigureKey]]
    """By kind of scheme, and by their headings in the CSV file."""

    @property
    def job(self) -> str:
        """The one of ours that gives its figures."""
        return catalog.job_of(self.metric).name

    def row(self, result: PublishedResult) -> list[int | float | None]:
        return [result.figures.get(key) for key in self.columns[result.kind].values()]

    def has(self, result: PublishedResult) -> bool:
        return any(figure is not None for figure in self.row(result))


def _by_operation(metric: str, endings: Mapping[str, str]) -> dict[str, dict[str, FigureKey]]:
    return {
        kind: {
            f"{words} {ending}": FigureKey(operation, metric, statistic)
            for operation, words in operations.items()
            for statistic, ending in endings.items()
        }
        for kind, operations in OPERATIONS.items()
    }


_CYCLES = _by_operation("cycles", {each: f"[cycles] ({each})" for each in SPREAD})
_SIZES = {f".{name} [bytes]": FigureKey(None, name, "total") for name in ("text", "data", "bss")}
_SIZES["Total [bytes]"] = FigureKey(None, "code", "total")

SPEED = Section("Speed Evaluation", "cycles", "cycles", _CYCLES)
STACK = Section("Memory Evaluation", "stack", "bytes", _by_operation("stack", {"max": "[bytes]"}))
HASHING = Section(
    "Hashing Evaluation", "hashing", "percent", _by_operation("hashing", {"mean": "[%]"})
)
SIZE = Section("Size Evaluation", "code", "bytes", dict.fromkeys(KINDS, _SIZES))
SECTIONS = (SPEED, STACK, HASHING, SIZE)
