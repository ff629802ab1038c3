"""The stored runs that a table may use, and which of them gives each figure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self, TypeVar

from sqlalchemy import Connection

from ..core import catalog, current
from ..core.results import INTERLEAVING, Check, Environment, Run, Status
from ..core.service.access import Caller, as_seen_by
from ..db import runs as stored_runs
from .quantities import Quantity, Reading
from .sources import Code

T = TypeVar("T")

_MAX_RUNS_WITH_SAMPLES = 500
"""Of one source. Older runs are loaded for their verdicts and summaries alone."""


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


def load_runs(connection: Connection, caller: Caller, quantities: Iterable[Quantity]) -> list[Run]:
    """Those of their sources that count. Samples and profiles come only where they are read."""
    needs_samples: dict[tuple[Code, str], bool] = {}
    for each in quantities:
        key = each.code, each.target
        reads_them = each.steps or each.attempts or (each.is_length and each.is_sampled)
        needs_samples[key] = bool(reads_them or needs_samples.get(key))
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
        self._runs: dict[Quantity, dict[Setup, list[Run]]] = {each: {} for each in quantities}
        for quantity, by_setup in self._runs.items():
            named = by_name.get((quantity.code.scheme, quantity.code.name, quantity.target), ())
            for run in current.by_precedence(named, quantity.job.name):
                if _is_of(quantity, run):
                    by_setup.setdefault(Setup.of(run), []).append(run)
        self._readings = {
            quantity: {setup: _readings(quantity, runs) for setup, runs in by_setup.items()}
            for quantity, by_setup in self._runs.items()
        }
        self._setups = self._fullest_setups() | dict(setups or {})

    def best(self, quantity: Quantity, interleaving: str | None = None) -> Reading | None:
        """From that interleaving, if it can be; then with enough samples; then by precedence."""

        def merit(reading: Reading) -> tuple[bool, int]:
            is_wanted = bool(interleaving) and interleaving_of(reading.run) == interleaving
            return is_wanted, min(quantity.samples_in(reading.run), quantity.samples or 0)

        return max(self._in_setup(quantity, self._readings), key=merit, default=None)

    def best_interleaving(self, quantities: Iterable[Quantity]) -> str | None:
        """The one that has the most of those that are noisy."""
        enough, at_all, started = Counter[str](), Counter[str](), dict[str, datetime]()
        for quantity in (each for each in quantities if each.is_noisy):
            readings = self._in_setup(quantity, self._readings)
            runs = {key: each.run for each in readings if (key := interleaving_of(each.run))}
            started |= {key: run.provenance.started for key, run in runs.items()}
            at_all.update(runs.keys())
            enough.update(key for key, run in runs.items() if quantity.has_enough_samples(run))
        return max(started, key=lambda key: (enough[key], at_all[key], started[key]), default=None)

    def runs(self, quantity: Quantity) -> list[Run]:
        """Those of its source and build, whether or not they have the figure."""
        return self._in_setup(quantity, self._runs)

    def blocking_failure(self, quantity: Quantity) -> tuple[Run, Check] | None:
        """A failure that explains why there is no figure."""
        fatal = catalog.BUILD.name, *catalog.CORRECTNESS_JOBS
        blocking = (
            (run, check)
            for run, check in current.failures(self.runs(quantity))
            if check.job in fatal or run.check(quantity.job.name)
        )
        return next(blocking, None)

    def skip_reason(self, quantity: Quantity) -> str | None:
        """Why its job was skipped, in the newest run that was built and had that job."""
        checks = (run.check(quantity.job.name) for run in self.runs(quantity) if run.passed)
        check = next(filter(None, checks), None)
        return check.detail if check and check.status is Status.SKIPPED else None

    def _in_setup(
        self, quantity: Quantity, found: Mapping[Quantity, Mapping[Setup, Sequence[T]]]
    ) -> list[T]:
        chosen = None if quantity.is_pinned else self._setups.get(quantity.target)
        return [
            x for setup, some in found[quantity].items() if chosen in (None, setup) for x in some
        ]

    def _fullest_setups(self) -> dict[str, Setup]:
        times: dict[tuple[str, Setup], list[datetime]] = {}
        for quantity, by_setup in self._readings.items():
            for setup, readings in by_setup.items():
                if readings:
                    newest = max(reading.run.provenance.started for reading in readings)
                    times.setdefault((quantity.target, setup), []).append(newest)
        return dict(sorted(times, key=lambda key: (len(times[key]), max(times[key]))))


def _is_of(quantity: Quantity, run: Run) -> bool:
    if not quantity.code.is_source_of(run):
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
        is_exact = not quantity.exact or quantity.samples_in(run) == quantity.samples
        return is_exact and quantity.seed in (None, run.provenance.seed)

    return [reading for run in filter(is_usable, runs) if (reading := quantity.read(run))]
