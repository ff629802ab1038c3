"""What the user may choose about a run."""

import math
from dataclasses import dataclass, fields

from ..core.errors import InputError
from .sources.description import VectorFile

KEY_POLICIES = ("auto", "fresh", "reused")
MAX_SAMPLES = 1_000_000


@dataclass(frozen=True)
class Settings:
    """Each field is the command-line option of the same name."""

    seed: int = 1
    samples: int | None = None
    cases: int | None = None
    """Known-answer cases to run, at most."""
    budget: float = 1
    """Scales every time budget."""
    timeout: float = 60
    """For one call."""
    keys: str = "auto"
    clobber_scratch: bool = False
    kat: VectorFile | None = None
    waivers: str | None = None
    """The file whose waivers the implementation was given."""
    op: tuple[str, ...] = ()
    """The operations to take figures of, if not all."""

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**63:
            raise InputError("--seed must be from 0 to 2^63 - 1")
        if self.keys not in KEY_POLICIES:
            raise InputError(f"--keys must be one of: {', '.join(KEY_POLICIES)}")
        for name, count in (("samples", self.samples), ("cases", self.cases)):
            if count is not None and not 1 <= count <= MAX_SAMPLES:
                raise InputError(f"--{name} must be from 1 to {MAX_SAMPLES:,}")
        for name, amount in (("budget", self.budget), ("timeout", self.timeout)):
            if not (math.isfinite(amount) and amount > 0):
                raise InputError(f"--{name} must be a positive number")

    def arguments(self) -> list[str]:
        """The seed, and whatever else is not the default."""
        words: list[str] = []
        for field in fields(self):
            value, option = getattr(self, field.name), f"--{field.name.replace('_', '-')}"
            if isinstance(value, VectorFile):
                words += [option, value.name]
            elif field.name == "op":
                words += [option, ",".join(self.op)] * bool(self.op)
            elif value is True:
                words.append(option)
            elif value != field.default or field.name == "seed":
                words += [option, f"{value:g}" if isinstance(value, float) else str(value)]
        return words
