"""A quantity that a cell wants of some code, how to read it from a run, and from which run."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from sqlalchemy import Connection

from ..core import catalog, current
from ..core.results import INTERLEAVING, Check, Environment, Run, Status
from ..core.service.access import Caller, as_seen_by
from ..core.statistics import summary
from ..core.text import counted
from ..db import runs as stored_runs
from .sources import Code

_DERIVED = {
    kind.name: kind
    for kind in (catalog.MetricKind("share", "mean"), catalog.MetricKind("share_of_runs", "exact"))
}
"""Metrics that no run has, and that are worked out from the profile or the samples of job speed."""
METRICS = catalog.METRICS | _DERIVED

_TIMINGS = r"(single_attempt_)?cycles(_at_\d+_bytes)?"
_OF_TIMINGS = (
    *("mean", "median", "min", "max", "q1", "q3", "p90", "p99", "p99_predicted"),
    *("stq1", "stq2", "stq3", "stdev", "cv"),
)
_OF_LENGTHS = ("min", "mean", "max")
_SAME_CALL = 0.01

_MAX_RUNS_WITH_SAMPLES = 500
"""Of one source. Older runs are loaded for their verdicts and summaries alone."""


def metric_kind(metric: str) -> catalog.MetricKind:
    return METRICS.get(metric) or catalog.kind_of(metric)


def statistics_of(metric: str) -> tuple[str, ...]:
    """The usual one first."""
    usual = metric_kind(metric).statistic
    further = _OF_TIMINGS if re.fullmatch(_TIMINGS, metric) else _OF_LENGTHS * is_length(metric)
    return tuple(dict.fromkeys([usual, *further]))


def is_length(metric: str) -> bool:
    """Of a key, a signature or the like, which no machine and no compiler changes."""
    return metric_kind(metric).statistic == "declared"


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
class Quantity:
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
    """With no `samples`, it is then of a run that chose its own."""
    seed: int | None = None
    environment: str = ""
    build: str = ""

    @property
    def job(self) -> catalog.Job:
        return catalog.SPEED if self.metric in _DERIVED else catalog.job_of(self.metric)

    @property
    def is_timing(self) -> bool:
        return self.job is catalog.SPEED

    @property
    def is_length(self) -> bool:
        return is_length(self.metric)

    @property
    def is_noisy(self) -> bool:
        """It depends on how fast the machine happened to be, so only interleaved runs compare."""
        return self.is_timing and catalog.target(self.target).noisy

    @property
    def is_offered(self) -> bool:
        """As far as can be told without building it."""
        offered = self.code.implementation and self.code.implementation.api.operations
        return not (self.operation and offered) or self.operation in offered

    @property
    def can_be_run(self) -> bool:
        is_of_the_store = self.environment or self.build
        return bool(self.code.implementation and self.is_offered and not is_of_the_store)

    @property
    def is_pinned(self) -> bool:
        """It names both its environment and its build, as in a table of whatever is stored."""
        return bool(self.environment and self.build)

    @property
    def is_sampled(self) -> bool:
        """Whether the number of its samples can be chosen."""
        return self.is_timing or (self.is_length and self.statistic != "declared")

    @property
    def called_operation(self) -> str | None:
        """The operation that must run for it."""
        if not (self.is_length and self.is_sampled and self.code.implementation):
            return self.operation
        interface = self.code.implementation.scheme.interface
        names = (name for name, value in interface.values.items() if value.label == self.metric)
        return interface.producer(next(names, ""))

    def is_built_like(self, run: Run) -> bool:
        return run.provenance.build.flags[:1] == (f"-{self.optimisation}",)

    def samples_in(self, run: Run) -> int:
        if self.is_timing:
            return int(run.figure(self.operation, "cycles", "count") or 0)
        lengths = (len(series.values) for series in run.samples if series.metric == self.metric)
        return next(lengths, 0) if self.is_sampled else 0

    def has_enough_samples(self, run: Run) -> bool:
        return self.samples_in(run) >= (self.samples or 0)

    def read(self, run: Run) -> Reading | None:
        """None if the run did not take this figure."""
        if self.steps:
            return self._of_steps(run)
        if self.attempts:
            return self._of_attempts(run, self.attempts)
        found = [m for m in run.metrics if (m.operation, m.metric) == (self.operation, self.metric)]
        figures = {metric.statistic: metric.value for metric in found}
        unit = next((m.unit for m in found if not m.statistic.endswith("count")), "")
        if self.statistic in figures or (self.is_timing and "count" in figures):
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
            half = max(figures["mean_high"] - value, value - figures["mean_low"])
        elif self.statistic == "median" and count > 1 and {"q1", "q3"} <= figures.keys():
            # McGill, Tukey and Larsen, "Variations of Box Plots".
            half = 1.96 * 1.25 / 1.35 * (figures["q3"] - figures["q1"]) / math.sqrt(count)
        margin = half / value if half is not None and value else None
        return Reading(run, value / self.divide_by, unit, count, margin)

    def _of_attempts(self, run: Run, attempts: int) -> Reading | None:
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
        chains = [
            ({*map(_source_name, chain.split(";"))}, own) for chain, own in profile.stacks.items()
        ]
        cycles = 0.0
        for function, weight in self.steps:
            inclusive = sum(own for functions, own in chains if function in functions)
            if not inclusive and not self.may_be_merged:
                return Reading(run, None, why=f"its profile has no function {function}")
            cycles += weight * inclusive
        if self.metric == "share":
            return Reading(run, 100 * cycles / total, "percent", profile.samples)
        return Reading(run, cycles / profile.samples / self.divide_by, "cycles", profile.samples)


def are_pairable(quantities: Sequence[Quantity]) -> bool:
    """Whether they are two timings of one operation of one set, which may have the same inputs."""
    kinds = {(q.code.scheme, q.operation, q.target, q.metric, q.statistic) for q in quantities}
    is_whole = all(q.metric == "cycles" and not (q.steps or q.attempts) for q in quantities)
    return len(quantities) == 2 and len(kinds) == 1 and is_whole


def _source_name(function: str) -> str:
    """Without what the compiler or the profiler adds: ntt.part.0, ntt (ntt.c)."""
    return re.split(r"[. ]", function)[0]


@dataclass(frozen=True)
class Setup:
    """All of a target's figures come from one."""

    environment: Environment
    compiler_version: str

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.provenance.environment, run.provenance.build.compiler_version)


def interleaving_of(run: Run) -> str | None:
    """The id that it shares with the runs that it was interleaved with."""
    interleaving = run.provenance.conditions.get(INTERLEAVING)
    return interleaving if isinstance(interleaving, str) else None


def are_interleaved(runs: Iterable[Run]) -> bool:
    found = set(map(interleaving_of, runs))
    return len(found) == 1 and None not in found


def load_runs(
    connection: Connection,
    caller: Caller,
    quantities: Iterable[Quantity],
    paired: Collection[Quantity],
) -> list[Run]:
    """Those of their sources that count. Samples and profiles come only where they are read."""
    needs_samples: dict[tuple[Code, str], bool] = {}
    for each in quantities:
        key = each.code, each.target
        reads_them = each.steps or each.attempts or (each.is_length and each.is_sampled)
        needs_samples[key] = bool(reads_them or each in paired or needs_samples.get(key))
    found: list[Run] = []
    for (code, target), complete in needs_samples.items():
        names = code.scheme, code.name, code.owner, code.source_hash
        ids = stored_runs.of_source(connection, caller, target, *names)
        found += stored_runs.load(connection, ids[:_MAX_RUNS_WITH_SAMPLES], complete)
        found += stored_runs.load(connection, ids[_MAX_RUNS_WITH_SAMPLES:])
    return [as_seen_by(caller, run) for run in found if current.counts(run)]


class Results:
    def __init__(
        self,
        runs: Iterable[Run],
        quantities: Iterable[Quantity],
        setups: Mapping[str, Setup] | None = None,
    ) -> None:
        """A target that `setups` leaves out gets the one that has the most quantities."""
        by_name: dict[tuple[str, str, str], list[Run]] = {}
        for run in runs:
            by_name.setdefault((run.scheme, run.implementation, run.target), []).append(run)
        groups: dict[tuple[Quantity, Setup], list[Run]] = {}
        for quantity in dict.fromkeys(quantities):
            named = by_name.get((quantity.code.scheme, quantity.code.name, quantity.target), ())
            for run in current.by_merit(named, quantity.job, quantity.operation):
                if _is_of(quantity, run):
                    groups.setdefault((quantity, Setup.of(run)), []).append(run)
        readings = {key: _readings(key[0], group) for key, group in groups.items()}
        chosen = _fullest_setups(readings) | dict(setups or {})
        self.runs = defaultdict[Quantity, list[Run]](list)
        """Those of its source and build, whether or not they have the figure."""
        self._readings = defaultdict[Quantity, list[Reading]](list)
        for (quantity, setup), group in groups.items():
            if quantity.is_pinned or chosen.get(quantity.target, setup) == setup:
                self.runs[quantity] += group
                self._readings[quantity] += readings[quantity, setup]

    def best(self, quantity: Quantity, interleaving: str | None = None) -> Reading | None:
        """From that interleaving, if it can be; then with enough samples; then by merit."""

        def merit(reading: Reading) -> tuple[bool, int]:
            is_wanted = bool(interleaving) and interleaving_of(reading.run) == interleaving
            return is_wanted, min(quantity.samples_in(reading.run), quantity.samples or 0)

        return max(self._readings[quantity], key=merit, default=None)

    def best_interleaving(self, quantities: Iterable[Quantity]) -> str | None:
        """The one that has the most of those that are noisy."""
        enough, at_all, started = Counter[str](), Counter[str](), dict[str, datetime]()
        for quantity in (each for each in quantities if each.is_noisy):
            readings = self._readings[quantity]
            runs = {key: each.run for each in readings if (key := interleaving_of(each.run))}
            started |= {key: run.provenance.started for key, run in runs.items()}
            at_all.update(runs.keys())
            enough.update(key for key, run in runs.items() if quantity.has_enough_samples(run))
        return max(started, key=lambda key: (enough[key], at_all[key], started[key]), default=None)

    def blocking_failure(self, quantity: Quantity) -> tuple[Run, Check] | None:
        """A failure that explains why there is no figure."""
        fatal = catalog.BUILD.name, *catalog.CORRECTNESS_JOBS
        blocking = (
            (run, check)
            for run, check in current.failures(self.runs[quantity])
            if check.job in fatal or run.check(quantity.job.name)
        )
        return next(blocking, None)

    def skip_reason(self, quantity: Quantity) -> str | None:
        """Why its job was skipped, in the newest run that was built and had that job."""
        checks = (run.check(quantity.job.name) for run in self.runs[quantity] if run.passed)
        check = next(filter(None, checks), None)
        return check.detail if check and check.status is Status.SKIPPED else None


def _fullest_setups(found: Mapping[tuple[Quantity, Setup], Sequence[Reading]]) -> dict[str, Setup]:
    times: dict[tuple[str, Setup], list[datetime]] = {}
    for (quantity, setup), readings in found.items():
        if readings:
            newest = max(reading.run.provenance.started for reading in readings)
            times.setdefault((quantity.target, setup), []).append(newest)
    return dict(sorted(times, key=lambda key: (len(times[key]), max(times[key]))))


def _is_of(quantity: Quantity, run: Run) -> bool:
    if not quantity.code.is_source_of(run):
        return False
    if run.provenance.environment.message_bytes is not None and not quantity.environment:
        return False
    if quantity.environment and not stored_runs.environment_key(run).startswith(
        quantity.environment
    ):
        return False
    if quantity.build:
        return stored_runs.build_key(run).startswith(quantity.build)
    return quantity.is_built_like(run) and quantity.code.has_hash_library_of(run)


def _readings(quantity: Quantity, runs: Sequence[Run]) -> list[Reading]:
    """Code that gave a wrong answer has no figures. Any other failure voids only its own run."""
    failed = {check.job for _, check in current.failures(runs)}
    if not failed.isdisjoint(catalog.CORRECTNESS_JOBS):
        return []

    def is_usable(run: Run) -> bool:
        if current.is_imported(run):
            return bool(quantity.environment)
        if any(check.status is Status.FAIL and check.job in failed for check in run.checks):
            return False
        taken = None if run.is_guided else quantity.samples_in(run)
        is_exact = not quantity.exact or taken == quantity.samples
        return is_exact and quantity.seed in (None, run.provenance.seed)

    return [reading for run in filter(is_usable, runs) if (reading := quantity.read(run))]
