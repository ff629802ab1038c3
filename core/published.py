"""Figures that others published, in pqrig's names and units, whichever file they came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from . import catalog

VAGUE_STATISTICS = {"unstated": "statistic not stated", "approx": "approximate"}
"""What a paper's cycles may have in place of a statistic."""


class FigureKey(NamedTuple):
    """A figure, as a `Metric` names it."""

    operation: str | None
    metric: str
    statistic: str


@dataclass
class PublishedResult:
    """One implementation on one machine, under the names that its source gives it."""

    scheme: str
    implementation: str
    figures: dict[FigureKey, int | float] = field(default_factory=dict[FigureKey, int | float])
    notes: dict[FigureKey, tuple[str, ...]] = field(
        default_factory=dict[FigureKey, tuple[str, ...]]
    )
    kind: str = "signature"
    samples: int | None = None
    """How many timings its cycles are from."""
    machine: str = ""
    parameter_set: str | None = None
    """pqrig's name for the set that it compares with."""
    scheme_status: str | None = None
    origin: str = ""
    """The id of the run that it was imported as, or the table of the paper that prints it."""

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.scheme, self.implementation]))

    @property
    def operations(self) -> list[str]:
        """Those that have a figure to chart."""
        ranked = (key for key in self.figures if key == self.find(key.operation, key.metric))
        return list(dict.fromkeys(key.operation for key in ranked if key.operation))

    def find(self, operation: str | None, metric: str) -> FigureKey | None:
        """The figure that stands for a ranked metric: by our statistic, or else the nearest."""
        if not ((kind := catalog.METRICS.get(metric)) and kind.ranked):
            return None
        nearest = ("median", *VAGUE_STATISTICS) if kind is catalog.CYCLES else ()
        keys = (FigureKey(operation, metric, each) for each in (kind.statistic, *nearest))
        return next((key for key in keys if key in self.figures), None)

    def headline(self, operation: str, metric: str) -> FigureKey | None:
        """As `find`, but a size of the whole implementation serves every operation."""
        return self.find(operation, metric) or self.find(None, metric)
