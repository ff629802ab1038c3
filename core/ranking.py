"""Where an implementation stands in one environment, going by all runs of its latest source."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import AwareDatetime

from .model import Record
from .results import Revision, Run, SchemeIdentity, Status

Measure = Literal[
    "cycles", "stack", "memory", "code", "public_key", "verification_key", "signature", "ciphertext"
]

_HEADLINES = {
    ("cycles", "median"): "speed",
    ("stack", "max"): "stack",
    ("memory", "max"): "stack",
    ("code", "total"): "size",
    **{(size, "declared"): "size" for size in ("public_key", "secret_key", "verification_key")},
    **{(size, "declared"): "size" for size in ("signature", "ciphertext")},
}
"""The figures that are kept, and the job that gives each."""
_CORRECTNESS = ("test", "kat")


class Verdict(Record):
    status: Status
    run: str
    started: AwareDatetime
    self_declared: bool = False
    """It rests on the submitter's own waivers."""
    figures: Mapping[str, int | float] = {}
    """By `operation.metric`, or by the metric alone."""

    @property
    def weight(self) -> tuple[bool, bool, AwareDatetime]:
        """A failure stands until the source changes or waives it: a shorter run might miss it."""
        is_final = self.status is Status.FAIL or (self.status is Status.PASS and self.self_declared)
        return is_final, not is_final and self.status is Status.PASS, self.started


class LeaderboardEntry(Record):
    scheme: SchemeIdentity
    implementation: str
    owner: str
    revision: Revision
    build: str
    built_with: str = ""
    """The compiler's version and the hash code, to which verdicts belong too."""
    checks: Mapping[str, Verdict]
    other_version: bool = False
    """It gave the known answers of another version than the scheme's own."""

    @classmethod
    def of(cls, run: Run) -> Self:
        source = run.provenance
        checks = {
            check.job: Verdict(
                status=check.status,
                run=run.id,
                started=source.started,
                self_declared=check.self_declared,
                figures={
                    ".".join(filter(None, [m.operation, m.metric])): m.value
                    for m in run.metrics
                    if _HEADLINES.get((m.metric, m.statistic)) == check.job
                },
            )
            for check in run.checks
        }
        return cls(
            scheme=source.scheme,
            implementation=run.implementation,
            owner=source.owner,
            revision=source.revision,
            build=source.build.label,
            built_with=f"{source.build.compiler_version}; {source.build.hash_library}",
            checks=checks,
            other_version=is_other_version(run),
        )

    @property
    def latest(self) -> AwareDatetime:
        return max(verdict.started for verdict in self.checks.values())

    @property
    def figures(self) -> dict[str, int | float]:
        return {name: value for c in self.checks.values() for name, value in c.figures.items()}

    @property
    def obstacle(self) -> str | None:
        """Why it is not ranked."""
        if failed := [job for job, c in self.checks.items() if c.status is Status.FAIL]:
            return f"it failed {', '.join(failed)}"
        if self.other_version:
            return f"it is of another version of {self.scheme.parameter_set}"
        passed = {job for job, verdict in self.checks.items() if verdict.status is Status.PASS}
        return None if passed.intersection(_CORRECTNESS) else "it has passed neither test nor kat"

    def figure(self, operation: str, measure: Measure) -> int | float | None:
        figures = self.figures
        return figures.get(f"{operation}.{measure}", figures.get(measure))

    def merged(self, other: "LeaderboardEntry") -> "LeaderboardEntry":
        older, newer = sorted((self, other), key=lambda each: each.latest)
        if len({(each.revision.source_hash, each.built_with) for each in (self, other)}) > 1:
            return newer
        checks = dict(older.checks)
        for job, verdict in newer.checks.items():
            checks[job] = max(verdict, checks.get(job, verdict), key=lambda each: each.weight)
        other_version = self.other_version or other.other_version
        return newer.model_copy(update={"checks": checks, "other_version": other_version})


def is_other_version(run: Run) -> bool:
    """A failed check has such a note too, but there it is only a guess."""
    kat = run.check("kat")
    return bool(kat and kat.status is Status.PASS and "version" in (f.kind for f in kat.findings))


def ranked(
    standings: Sequence[LeaderboardEntry], operation: str, measure: Measure
) -> list[tuple[int | None, LeaderboardEntry]]:
    """The least first. Equal figures share a rank, and those without one come last."""

    def merit(standing: LeaderboardEntry) -> float:
        figure = None if standing.obstacle else standing.figure(operation, measure)
        return float("inf") if figure is None else figure

    merits = sorted(
        ((merit(s), s.scheme.parameter_set, s.implementation, s.owner, s.build), at)
        for at, s in enumerate(standings)
    )
    ranks: dict[float, int | None] = {float("inf"): None}
    return [
        (ranks.setdefault(key[0], position), standings[at])
        for position, (key, at) in enumerate(merits, 1)
    ]
