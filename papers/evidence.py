"""The stored runs that a table may draw on, and which of them gives each figure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, select

from ..core.results import INTERLEAVING, Check, Environment, Run, Status
from ..core.service.access import Caller, as_seen_by
from ..db import runs as stored_runs
from ..db import tables
from ..db.sql import key_of
from .code import Code
from .needs import Need, Reading

_CORRECTNESS = ("test", "kat")
_RUNS_OF_ONE_SOURCE = 500


@dataclass(frozen=True)
class Setup:
    """All of a target's figures come from one."""

    environment: Environment
    compiler_version: str

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.provenance.environment, run.provenance.build.compiler_version)


def build_key(run: Run) -> str:
    return key_of(run.provenance.build.model_dump(mode="json"))


def sitting_of(run: Run) -> str | None:
    sitting = run.provenance.conditions.get(INTERLEAVING)
    return sitting if isinstance(sitting, str) else None


def load(connection: Connection, caller: Caller, needs: Iterable[Need]) -> list[Run]:
    """Those of the needs' sources. Samples and profiles come only where a need reads them."""
    in_full: dict[tuple[Code, str], bool] = {}
    for need in needs:
        key = need.code, need.target
        in_full[key] = in_full.get(key, False) or bool(
            need.steps or need.attempts or (need.is_length and need.is_sampled)
        )
    runs, found = tables.runs, list[Run]()
    for (code, target), complete in in_full.items():
        query = (
            select(runs.c.id)
            .select_from(runs.join(tables.builds).join(tables.revisions))
            .where(runs.c.scheme == code.scheme, runs.c.implementation == code.name)
            .where(runs.c.owner == code.owner, runs.c.target == target)
            .where(tables.revisions.c.source_hash.startswith(code.source_hash, autoescape=True))
            .where(stored_runs.visible_to(caller, runs))
            .order_by(runs.c.started.desc())
            .limit(_RUNS_OF_ONE_SOURCE)
        )
        found += stored_runs.load(connection, connection.scalars(query).all(), complete)
    return [as_seen_by(caller, run) for run in found]


class Evidence:
    def __init__(
        self, runs: Iterable[Run], needs: Iterable[Need], setups: Mapping[str, Setup] | None = None
    ) -> None:
        """A target that `setups` leaves out gets the one that meets the most needs."""
        by_name: dict[tuple[str, str, str], list[Run]] = {}
        for run in sorted(runs, key=lambda run: run.provenance.started, reverse=True):
            by_name.setdefault((run.scheme, run.implementation, run.target), []).append(run)
        self._runs = {
            need: [
                run
                for run in by_name.get((need.code.scheme, need.code.name, need.target), ())
                if _fits(need, run)
            ]
            for need in needs
        }
        self._readings = {need: _readings(need, runs) for need, runs in self._runs.items()}
        self._setups = self._fullest_setups() | dict(setups or {})

    def readings(self, need: Need) -> list[Reading]:
        """The newest first."""
        return [each for each in self._readings[need] if self._is_in_setup(need, each.run)]

    def best(self, need: Need, sitting: str | None = None) -> Reading | None:
        """From the sitting, if it can be; then with enough samples; then the newest."""

        def merit(reading: Reading) -> tuple[bool, int]:
            is_of_sitting = bool(sitting) and sitting_of(reading.run) == sitting
            return is_of_sitting, min(need.samples_in(reading.run), need.samples or 0)

        return max(self.readings(need), key=merit, default=None)

    def best_sitting(self, needs: Iterable[Need]) -> str | None:
        """The one that meets the most of them."""
        enough, at_all = Counter[str](), Counter[str]()
        latest: dict[str, Run] = {}
        for need in needs:
            runs = {sitting_of(each.run) or "": each.run for each in self.readings(need)}
            runs.pop("", None)
            latest |= runs
            at_all.update(runs.keys())
            enough.update(s for s in runs if need.samples_in(runs[s]) >= (need.samples or 0))
        return max(
            latest, key=lambda s: (enough[s], at_all[s], latest[s].provenance.started), default=None
        )

    def is_checked(self, need: Need) -> bool:
        """Whether its code has been held to known answers, or found to have none."""
        return any(run.check("kat") for run in self._runs[need] if self._is_in_setup(need, run))

    def failure(self, need: Need) -> tuple[Run, Check] | None:
        """The newest failure that stands in the way of the figure."""
        failures = (
            (run, check)
            for run in self._runs[need]
            if self._is_in_setup(need, run)
            for check in run.checks
            if check.status is Status.FAIL
            and (check.job in ("build", *_CORRECTNESS) or run.check(need.job))
        )
        return next(failures, None)

    def excuse(self, need: Need) -> str | None:
        """Why its job was skipped, in the newest run that was built and had that job."""
        checks = (
            run.check(need.job)
            for run in self._runs[need]
            if run.passed and self._is_in_setup(need, run)
        )
        check = next(filter(None, checks), None)
        return check.detail if check and check.status is Status.SKIPPED else None

    def _is_in_setup(self, need: Need, run: Run) -> bool:
        is_pinned = need.environment and need.build
        return bool(is_pinned) or self._setups.get(need.target) in (None, Setup.of(run))

    def _fullest_setups(self) -> dict[str, Setup]:
        met = Counter[tuple[str, Setup]]()
        newest: dict[tuple[str, Setup], float] = {}
        for need, readings in self._readings.items():
            for reading in readings:
                key, when = (need.target, Setup.of(reading.run)), reading.run.provenance.started
                newest[key] = max(newest.get(key, 0), when.timestamp())
            met.update({(need.target, Setup.of(reading.run)) for reading in readings})
        return dict(sorted(met, key=lambda key: (met[key], newest[key])))


def _fits(need: Need, run: Run) -> bool:
    build = run.provenance.build
    if not need.code.made(run):
        return False
    if need.environment and not stored_runs.environment_key(run).startswith(need.environment):
        return False
    if need.build:
        return build_key(run).startswith(need.build)
    return build.flags[:1] == (f"-{need.optimisation}",) and need.code.hashes_as(run)


def _readings(need: Need, runs: Sequence[Run]) -> list[Reading]:
    """Code that once gave a wrong answer has no figures, whatever a later run says."""
    wrong = {Setup.of(run) for run in runs for job in _CORRECTNESS if _has_failed(run, job)}

    def is_usable(run: Run) -> bool:
        if run.provenance.environment.basis == "published":
            return bool(need.environment)
        if need.seed not in (None, run.provenance.seed) or Setup.of(run) in wrong:
            return False
        return run.passed and not (need.exact and need.samples_in(run) != need.samples)

    return [reading for run in filter(is_usable, runs) if (reading := need.read(run))]


def _has_failed(run: Run, job: str) -> bool:
    check = run.check(job)
    return bool(check and check.status is Status.FAIL)
