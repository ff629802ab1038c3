"""How a queued task reaches a runner: through Procrastinate, or in SQLite by polling.

Each attempt at a task is a job of its own, whose id is the task's ticket. So whatever a runner that
was thought dead does to its job when it comes back, it cannot touch the attempt that followed.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import procrastinate
import psycopg
from procrastinate.exceptions import ConnectorException
from sqlalchemy import Connection, bindparam, select, text

from ..core.service.tasks import State
from .sql import is_postgresql
from .store import Store, StoreError
from .tables import submissions, tasks

_NAME = "evaluate"
_POLL_SECONDS = 0.2
_FALLBACK_POLL_SECONDS = 2
"""In case a notification is lost."""

_app = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
"""It is never opened: each call is given the caller's connection."""


def enqueue(connection: Connection, task: str, target: str, urgent: bool = False) -> int:
    """Returns a new ticket. The job is committed with the caller's transaction."""
    if not is_postgresql(connection):
        return secrets.randbits(62)
    driver = connection.connection.driver_connection
    job = _app.configure_task(_NAME, queue=target, priority=int(urgent), connection=driver)
    try:
        return job.defer(task=task)
    except ConnectorException as error:
        raise StoreError(f"cannot use the queue: {error.__cause__}") from None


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
    query = select(tasks.c.id, tasks.c.ticket).join(submissions)
    query = query.where(tasks.c.state == State.QUEUED, tasks.c.target.in_(targets))
    query = query.order_by(submissions.c.created, tasks.c.position).limit(1)
    while not stop():
        found = None
        if targets:
            with store.reading() as connection:
                found = connection.execute(query).first()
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
