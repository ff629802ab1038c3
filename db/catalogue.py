"""What the stored runs are about: environments, schemes, and who stands where."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, func, select

from ..core.ranking import LeaderboardEntry
from ..core.results import Environment
from ..core.service.access import Caller
from . import tables
from .runs import visible_to


class Place(Environment):
    """An environment that has results."""

    id: str
    target: str
    implementations: int


class Imported(NamedTuple):
    """A published figure."""

    run: str
    scheme: str
    implementation: str
    standing: str | None
    operation: str | None
    metric: str
    statistic: str
    value: float


def places(connection: Connection, caller: Caller, target: str | None = None) -> list[Place]:
    """The fullest first."""
    environments, standings = tables.environments, tables.standings
    count = func.count().label("implementations")
    query = select(environments, count).join(standings).where(visible_to(caller, standings))
    if target:
        query = query.where(environments.c.target == target)
    query = query.group_by(*environments.c).order_by(count.desc(), environments.c.id)
    return [Place.model_validate(row) for row in connection.execute(query).mappings()]


def published_places(connection: Connection, caller: Caller) -> list[Place]:
    """Those of imported figures, in which nothing stands. The latest import first."""
    environments, runs = tables.environments, tables.runs
    query = select(environments, func.count().label("implementations")).join(runs)
    query = query.where(runs.c.environment_id.in_(_published(connection)), visible_to(caller, runs))
    query = query.group_by(*environments.c).order_by(func.max(runs.c.started).desc())
    return [Place.model_validate(row) for row in connection.execute(query).mappings()]


def _published(connection: Connection) -> Sequence[str]:
    """Asked apart: in a join, the planner would expect a third of all runs to be published."""
    environments = tables.environments
    query = select(environments.c.id).where(environments.c.basis == "published")
    return connection.scalars(query).all()


def published_figures(
    connection: Connection,
    caller: Caller,
    place: str,
    metrics: Collection[str],
    scheme: str | None = None,
) -> list[Imported]:
    runs, figures = tables.runs, tables.metrics
    query = select(
        *runs.c["id", "scheme", "implementation", "standing"],
        *figures.c["operation", "metric", "statistic", "value"],
    ).join(figures)
    query = query.where(runs.c.environment_id == place, visible_to(caller, runs))
    query = query.where(figures.c.metric.in_(metrics), *[runs.c.scheme == scheme] * bool(scheme))
    return [Imported(*row) for row in connection.execute(query.order_by(figures.c.position))]


def standings(
    connection: Connection, caller: Caller, place: str | None, scheme: str | None = None
) -> Sequence[LeaderboardEntry]:
    """In one environment, or in all."""
    table = tables.standings
    query = select(cast(table.c.entry, Text)).where(visible_to(caller, table))
    if place:
        query = query.where(table.c.environment_id == place)
    if scheme:
        query = query.where(table.c.entry["scheme"]["parameter_set"].as_string() == scheme)
    return [_parsed(entry) for entry in connection.scalars(query).all()]


@lru_cache(maxsize=4096)
def _parsed(entry: str) -> LeaderboardEntry:
    """Most of a leaderboard's time would go to parsing rows that have not changed."""
    return LeaderboardEntry.model_validate_json(entry)


def unit_of_time(connection: Connection, of_one_place: Sequence[LeaderboardEntry]) -> str:
    """Cycles or ticks, which follows from an environment's counter."""
    timed = (each.checks["speed"] for each in of_one_place if "speed" in each.checks)
    run, metrics = next((verdict.run for verdict in timed if verdict.figures), ""), tables.metrics
    query = select(metrics.c.unit).where(metrics.c.run_id == run, metrics.c.metric == "cycles")
    return connection.scalar(query.where(metrics.c.statistic == "median").limit(1)) or "cycles"


def schemes(connection: Connection, caller: Caller) -> Sequence[tuple[str, str, str]]:
    """Each set that stands somewhere, with the name and the owner of each implementation."""
    table = tables.standings
    entry = table.c.entry
    names = entry["scheme"]["parameter_set"].as_string(), entry["implementation"].as_string()
    query = select(*names, table.c.owner).where(visible_to(caller, table)).distinct()
    return [(scheme, name, owner) for scheme, name, owner in connection.execute(query).all()]
