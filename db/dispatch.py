"""How a queued task reaches a runner: through Procrastinate, or in SQLite by polling.

Each attempt at a task is a job of its own, whose id is the task's ticket. So whatever a runner that
was thought dead does to its job when it comes back, it cannot touch the attempt that followed.
"""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import procrastinate
import psycopg
from procrastinate.exceptions import ConnectorException
from sqlalchemy import Connection, bindparam, func, select, text

from ..core.results import BUNDLED_OWNER
from ..core.service.tasks import State
from .sql import is_postgresql
from .store import Store, StoreError
from .tables import submissions, tasks

_NAME = "evaluate"
_POLL_SECONDS = 0.2
_FALLBACK_POLL_SECONDS = 2
"""In case a notification is lost."""
_TURNS_AHEAD = 8

_app = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
"""It is never opened: each call is given the caller's connection."""


class Queued(NamedTuple):
    id: str
    ticket: int
    target: str
    owner: str
    turn: int
    """How many of its owner's tasks for this target are ahead of it."""


def enqueue(connection: Connection, task: str, target: str, owner: str) -> int:
    """Returns a new ticket. The job is committed with the caller's transaction."""
    if not is_postgresql(connection):
        return secrets.randbits(62)
    driver = connection.connection.driver_connection
    job = _app.configure_task(
        _NAME, queue=target, priority=_least_priority(owner), connection=driver
    )
    try:
        return job.defer(task=task)
    except ConnectorException as error:
        raise StoreError(f"cannot use the queue: {error.__cause__}") from None


def _least_priority(owner: str) -> int:
    return -1 if owner == BUNDLED_OWNER else 0


def fair_order(connection: Connection) -> list[Queued]:
    """On each target the owners take turns, and the one who was served longest ago goes first.

    The bundled schemes come after everyone.
    """
    source = submissions.c
    query = select(*tasks.c["id", "ticket", "target"], source.owner, source.created).join(
        submissions
    )
    query = query.where(tasks.c.state == State.QUEUED).order_by(source.created, tasks.c.position)
    if not (rows := connection.execute(query).all()):
        return []
    since = rows[0].created
    latest = select(source.owner, tasks.c.target, func.max(tasks.c.started)).join(submissions)
    latest = latest.where(tasks.c.started >= since).group_by(source.owner, tasks.c.target)
    served = {(owner, target): moment for owner, target, moment in connection.execute(latest)}
    turns: dict[tuple[str, str], Iterator[int]] = defaultdict(count)
    queued = [
        Queued(r.id, r.ticket, r.target, r.owner, next(turns[r.owner, r.target])) for r in rows
    ]
    return sorted(
        queued,
        key=lambda q: (q.owner == BUNDLED_OWNER, q.turn, served.get((q.owner, q.target), since)),
    )


def prioritise(connection: Connection) -> None:
    """Makes Procrastinate follow `fair_order`, for as many turns as runners may take meanwhile."""
    soon = [
        q for q in fair_order(connection) if q.turn < _TURNS_AHEAD and not _least_priority(q.owner)
    ]
    statement = text("""
        WITH wanted AS (
            SELECT id, coalesce(array_position(CAST(:tickets AS bigint[]), id), 0) AS priority
            FROM procrastinate_jobs
            WHERE status = 'todo' AND priority >= 0
                AND priority <> coalesce(array_position(CAST(:tickets AS bigint[]), id), 0)
            FOR UPDATE SKIP LOCKED)
        UPDATE procrastinate_jobs AS jobs SET priority = wanted.priority
        FROM wanted WHERE jobs.id = wanted.id""")
    if soon:
        connection.execute(statement, {"tickets": [each.ticket for each in reversed(soon)]})


def dequeue(connection: Connection, tickets: Sequence[int]) -> None:
    if is_postgresql(connection) and tickets:
        statement = text("DELETE FROM procrastinate_jobs WHERE id IN :tickets")
        connection.execute(statement.bindparams(bindparam("tickets", tickets, expanding=True)))


def still_queued(connection: Connection, tickets: Collection[int]) -> Collection[int]:
    """Those that no runner has taken yet."""
    if not is_postgresql(connection):
        return tickets
    return set(connection.scalars(text("SELECT id FROM procrastinate_jobs WHERE status = 'todo'")))


def serve(
    store: Store, targets: Sequence[str], work: Callable[[str, int], None], stop: Callable[[], bool]
) -> None:
    """Calls `work` with one task and ticket after another, until `stop` or a loss of the store."""
    if store.is_embedded or not targets:
        _poll(store, targets, work, stop)
        return
    try:
        asyncio.run(_listen(store, targets, work, stop))
    except (ConnectorException, psycopg.Error) as error:
        raise StoreError(f"lost the queue: {error.__cause__ or error}") from None


def _poll(
    store: Store, targets: Sequence[str], work: Callable[[str, int], None], stop: Callable[[], bool]
) -> None:
    while not stop():
        found = None
        if targets:
            with store.reading() as connection:
                found = next((q for q in fair_order(connection) if q.target in targets), None)
        if found:
            work(found.id, found.ticket)
        else:
            time.sleep(_POLL_SECONDS)


async def _listen(
    store: Store, targets: Sequence[str], work: Callable[[str, int], None], stop: Callable[[], bool]
) -> None:
    connector = procrastinate.PsycopgConnector(
        conninfo=store.url.set(drivername="postgresql").render_as_string(hide_password=False),
        min_size=1,
        max_size=2,
        timeout=10,
    )
    app = procrastinate.App(connector=connector)

    def evaluate(context: procrastinate.JobContext, task: str) -> None:
        work(task, context.job.id or 0)

    app.task(name=_NAME, pass_context=True)(evaluate)  # pyright: ignore[reportUnknownMemberType]
    async with app.open_async():
        worker = asyncio.create_task(
            app.run_worker_async(
                queues=targets,
                delete_jobs="always",
                install_signal_handlers=False,
                fetch_job_polling_interval=_FALLBACK_POLL_SECONDS,
            )
        )
        while not (worker.done() or stop()):
            await asyncio.wait([worker], timeout=_POLL_SECONDS)
        worker.cancel()  # it finishes the task in hand first
        with suppress(asyncio.CancelledError):
            await worker
