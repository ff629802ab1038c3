"""The leaderboard's rows, kept up as runs are saved so that reading them is quick."""

from sqlalchemy import Connection, select, update

from ..core.ranking import LeaderboardEntry
from ..core.results import REGRESSION, Run, Status
from . import tables
from .sql import insert_new, key_of


def note(connection: Connection, run: Run, environment_id: str) -> None:
    """A proposed change, held to its base, does not displace what was merged."""
    if run.provenance.environment.basis == "published":
        return
    if run.check(REGRESSION) or all(check.status is Status.SKIPPED for check in run.checks):
        return
    table, source, new = tables.standings, run.provenance, LeaderboardEntry.of(run)
    row = {"environment_id": environment_id, "owner": source.owner, "private": source.private}
    scheme = source.scheme.model_dump(exclude={"standing", "level"})
    key = key_of(row | scheme | {"implementation": run.implementation, "build": new.build})
    if not insert_new(connection, table, row | {"id": key, "entry": new.model_dump(mode="json")}):
        query = select(table.c.entry).where(table.c.id == key).with_for_update()
        merged = LeaderboardEntry.model_validate(connection.scalar(query)).merged(new)
        entry = merged.model_dump(mode="json")
        connection.execute(update(table).where(table.c.id == key).values(entry=entry))
