"""The runners: what each offers, whether it is alive, and which of them may use its host."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, select, update

from ..core.model import Record
from ..core.service.tasks import BoardInfo, TargetInfo
from .sql import insert_new, now, role, serialise
from .tables import runners

_STALE_AFTER = timedelta(days=7)


class RunnerInfo(Record):
    """What a runner says of itself."""

    id: str
    name: str
    host: str
    """The same for all runners on one kernel."""
    version: str
    offers: tuple[TargetInfo, ...]
    boards: tuple[BoardInfo, ...]


class Runner(RunnerInfo):
    seen: datetime
    online: bool
    busy: bool


def heartbeat(connection: Connection, info: RunnerInfo, patience: timedelta) -> None:
    """A runner that was silent for longer than `patience` leaves the queue for its host."""
    moment, mine = now(connection), runners.c.id == info.id
    row = info.model_dump(mode="json") | {"seen": moment}
    if not insert_new(connection, runners, row | {"role": role(connection), "alone": False}):
        lapsed = runners.c.seen < moment - patience
        connection.execute(update(runners).where(mine, lapsed).values(turn=None))
        connection.execute(update(runners).where(mine).values(row))


def unregister(connection: Connection, runner: str) -> None:
    connection.execute(delete(runners).where(runners.c.id == runner))


def delete_stale(connection: Connection) -> None:
    connection.execute(delete(runners).where(runners.c.seen < now(connection) - _STALE_AFTER))


def acquire_host(connection: Connection, me: RunnerInfo, alone: bool, patience: timedelta) -> bool:
    """Joins its host's queue, and says whether it may start. Timed work needs the host `alone`."""
    mine, on_host = runners.c.id == me.id, runners.c.host == me.host
    if (turn := connection.scalar(select(runners.c.turn).where(mine))) is None:
        serialise(connection, f"host {me.host}")
        turn = (connection.scalar(select(func.max(runners.c.turn)).where(on_host)) or 0) + 1
        connection.execute(update(runners).where(mine).values(turn=turn, alone=alone))
    alive = runners.c.seen >= now(connection) - patience
    ahead = connection.scalars(select(runners.c.alone).where(on_host, alive, runners.c.turn < turn))
    return not any(alone or other for other in ahead)


def release_host(connection: Connection, runner: str) -> None:
    connection.execute(update(runners).where(runners.c.id == runner).values(turn=None))


def load(connection: Connection, patience: timedelta) -> Sequence[Runner]:
    moment, found = now(connection), list[Runner]()
    query = select(runners).order_by(runners.c.name, runners.c.seen.desc())
    for row in connection.execute(query).mappings():
        online = moment - row["seen"] <= patience
        state = {"online": online, "busy": online and row["turn"] is not None}
        known = {name: row[name] for name in (*RunnerInfo.model_fields, "seen")}
        with suppress(ValueError):  # a runner writes its own row, and must not spoil the list
            found.append(Runner.model_validate(known | state))
    return found
