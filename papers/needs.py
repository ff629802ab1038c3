"""One figure that is wanted of some code, and how to read it from a run."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..core.results import Run
from ..core.text import counted
from .code import Code

CODE_SIZES = ("text", "data", "bss", "code")

JOBS = {
    **dict.fromkeys(("cycles", "share", "share_of_runs", "attempts", "flash_read"), "speed"),
    **dict.fromkeys(("single_attempt_cycles", "qspi_cycles"), "speed"),
    **dict.fromkeys(("stack", "heap", "memory"), "stack"),
    "hashing": "hashing",
}
"""By metric. Any other is a size."""

_OF_CYCLES = (
    "median",
    "mean",
    "min",
    "max",
    "q1",
    "q3",
    "p99",
    "stq1",
    "stq2",
    "stq3",
    "stdev",
    "cv",
)
_STATISTICS = {
    **dict.fromkeys(("cycles", "single_attempt_cycles"), _OF_CYCLES),
    **dict.fromkeys(("share", "attempts", "flash_read", "hashing"), ("mean",)),
    **dict.fromkeys(("stack", "heap", "memory"), ("max",)),
    **dict.fromkeys(CODE_SIZES, ("total",)),
    "share_of_runs": ("exact",),
    "qspi_cycles": ("estimate",),
}
_OF_SIZES = ("declared", "min", "mean", "max")
_SAME_CALL = 0.01


def statistics_of(metric: str) -> tuple[str, ...]:
    """The usual one first."""
    return _STATISTICS.get(metric, _OF_SIZES)


@dataclass(frozen=True)
class Reading:
    run: Run
    value: float | None
    """None if the run looked and found nothing, which `why` then says."""
    unit: str = ""
    samples: int = 0
    margin: float | None = None
    """Of a mean or a median: half its 95% interval, as a share of it."""
    why: str = ""


@dataclass(frozen=True)
class Need:
    code: Code
    target: str
    optimisation: str
    operation: str | None
    metric: str
    statistic: str
    attempts: int | None = None
    steps: tuple[tuple[str, float], ...] = ()
    may_be_merged: bool = False
    divide_by: float = 1
    samples: int | None = None
    """At least, unless it is `exact`."""
    exact: bool = False
    seed: int | None = None
    environment: str = ""
    build: str = ""

    @property
    def job(self) -> str:
        return JOBS.get(self.metric, "size")

    @property
    def is_length(self) -> bool:
        """Of a key, a signature or the like, which no machine and no compiler changes."""
        return self.job == "size" and self.metric not in CODE_SIZES

    @property
    def is_timed_on_host(self) -> bool:
        """So that it depends on how fast the machine happened to be."""
        return self.job == "speed" and self.target == "x86"

    @property
    def is_offered(self) -> bool:
        """As far as can be told without building it."""
        offered = self.code.implementation and self.code.implementation.api.operations
        return not (self.operation and offered) or self.operation in offered

    @property
    def can_be_run(self) -> bool:
        is_of_the_past = self.environment or self.build
        return bool(self.code.implementation and self.is_offered and not is_of_the_past)

    @property
    def is_sampled(self) -> bool:
        """Whether the number of its samples can be chosen."""
        return self.job == "speed" or (self.is_length and self.statistic != "declared")

    @property
    def called(self) -> str | None:
        """The operation that must run for it."""
        if not (self.is_length and self.is_sampled and self.code.implementation):
            return self.operation
        interface = self.code.implementation.scheme.interface
        names = (name for name, value in interface.values.items() if value.label == self.metric)
        return interface.producer(next(names, ""))

    def samples_in(self, run: Run) -> int:
        if self.job == "speed":
            return int(run.figure(self.operation, "cycles", "count") or 0)
        lengths = (len(series.values) for series in run.samples if series.metric == self.metric)
        return next(lengths, 0) if self.is_sampled else 0

    def read(self, run: Run) -> Reading | None:
        """None if the run did not take this figure."""
        if self.steps:
            return self._of_steps(run)
        if self.attempts:
            return self._of_attempts(run, self.attempts)
        found = [m for m in run.metrics if (m.operation, m.metric) == (self.operation, self.metric)]
        figures = {metric.statistic: metric.value for metric in found}
        unit = next((m.unit for m in found if m.statistic != "count"), "")
        if self.statistic in figures or "count" in figures:
            return self._of_summary(run, {"count": self.samples_in(run)} | figures, unit)
        if self.is_length and figures:
            return Reading(run, None, why=f"the length of {self.metric} does not vary")
        return None

    def _of_summary(self, run: Run, figures: Mapping[str, float], unit: str) -> Reading:
        count = int(figures.get("count", 0))
        if self.statistic == "cv" and figures.get("mean") and "stdev" in figures:
            return Reading(run, 100 * figures["stdev"] / figures["mean"], "percent", count)
        if self.statistic not in figures:
            return Reading(run, None, why=f"{counted(count, 'sample')} gave no {self.statistic}")
        value, half = figures[self.statistic], None
        if self.statistic == "mean" and "mean_high" in figures:
            half = figures["mean_high"] - value
        elif self.statistic == "median" and count > 1 and {"q1", "q3"} <= figures.keys():
            # McGill, Tukey and Larsen, "Variations of Box Plots".
            half = 1.96 * 1.25 / 1.35 * (figures["q3"] - figures["q1"]) / math.sqrt(count)
        margin = half / value if half is not None and value else None
        return Reading(run, value / self.divide_by, unit, count, margin)

    def _of_attempts(self, run: Run, attempts: int) -> Reading | None:
        from ..core.statistics import summary

        series = {each.metric: each for each in run.samples if each.operation == self.operation}
        if "cycles" not in series:
            return None
        if "attempts" not in series:
            return Reading(run, None, why="its attempts cannot be counted")
        every = list(zip(series["cycles"].values, series["attempts"].values, strict=False))
        cycles = [spent for spent, count in every if count == attempts]
        if self.metric == "share_of_runs":
            return Reading(run, 100 * len(cycles) / len(every), "percent", len(every))
        if not cycles:
            why = f"none of {counted(len(every), 'call')} took {counted(attempts, 'attempt')}"
            return Reading(run, None, why=why)
        return self._of_summary(run, summary(cycles), series["cycles"].unit)

    def _of_steps(self, run: Run) -> Reading | None:
        profile = next((each for each in run.profiles if each.operation == self.operation), None)
        if not profile:
            return None
        total = sum(profile.stacks.values())
        if self.attempts:
            calls = replace(self, metric="cycles", divide_by=1)._of_attempts(run, self.attempts)
            usual = calls and calls.value
            if not usual or abs(total / profile.samples / usual - 1) > _SAME_CALL:
                return None  # its profile is of other calls
        chains = [({*map(_plain, chain.split(";"))}, own) for chain, own in profile.stacks.items()]
        cycles = 0.0
        for function, weight in self.steps:
            inclusive = sum(own for functions, own in chains if function in functions)
            if not inclusive and not self.may_be_merged:
                return Reading(run, None, why=f"its profile has no function {function}")
            cycles += weight * inclusive
        if self.metric == "share":
            return Reading(run, 100 * cycles / total, "percent", profile.samples)
        return Reading(run, cycles / profile.samples / self.divide_by, "cycles", profile.samples)


def _plain(function: str) -> str:
    """Without what the compiler or the profiler adds: ntt.part.0, ntt (ntt.c)."""
    return re.split(r"[. ]", function)[0]
