"""An implementation's standing as cells, alike on every page."""

from collections.abc import Sequence

from ..core.ranking import LeaderboardEntry, Measure
from ..core.results import BUNDLED_OWNER, Basis, Status
from ..report import links
from ..report.table import Cell, Column, badge, columns
from .filters import verdict

NAME_COLUMNS = [
    Column("scheme"),
    Column("implementation"),
    *columns("owner", "build", "level", hidden=True),
    Column("standing"),
]
VERDICT_COLUMNS = columns("correct", "constant time")


def name_of(standing: LeaderboardEntry) -> str:
    owner = f" ({standing.owner})" * (standing.owner != BUNDLED_OWNER)
    return f"{standing.scheme.parameter_set}/{standing.implementation}{owner}"


def run_of(standing: LeaderboardEntry) -> str:
    """The one that timed it, or else the latest."""
    latest = max(standing.checks.values(), key=lambda each: each.started)
    return standing.checks.get("speed", latest).run


def names(standing: LeaderboardEntry) -> list[Cell]:
    scheme = standing.scheme
    owner = f"{standing.owner}, " * (standing.owner != BUNDLED_OWNER)
    level = f"level {scheme.level}" if scheme.level else ""
    return [
        Cell(scheme.parameter_set, "name", links.scheme(scheme.parameter_set), level),
        Cell(standing.implementation, "name", links.run(run_of(standing)), owner + standing.build),
        *map(Cell, (standing.owner, standing.build, scheme.level)),
        badge(scheme.standing),
    ]


def _failures(standing: LeaderboardEntry) -> list[str]:
    return [job for job, each in standing.checks.items() if each.status is Status.FAIL]


def verdicts(standing: LeaderboardEntry) -> list[Cell]:
    """Whether it is correct, and whether it is constant-time."""
    failed = _failures(standing)
    correctness = ["test", "kat", *(job for job in failed if job not in ("taint", "dudect"))]
    found = verdict(standing, *correctness), verdict(standing, "taint", "dudect")
    cells = [badge(word, run and links.run(run), jobs) for word, run, jobs in found]
    if standing.other_version and cells[0].value == Status.PASS:
        cells[0] = badge("other version", links.run(standing.checks["kat"].run), cells[0].note)
    return cells


def figures(
    standing: LeaderboardEntry, operation: str, measures: Sequence[Measure], basis: Basis
) -> list[Cell]:
    style = f"{basis} void" if _failures(standing) else basis
    return [Cell(standing.figure(operation, measure), style) for measure in measures]
