"""A runner's side of a task. Nothing here takes effect once the attempt's ticket is void."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from ..core.service.tasks import State, TaskResult, TaskSpec
from .sql import now, role
from .tables import tasks, uploads


def log_lines(connection: Connection, *messages: str) -> dict[str, Any]:
    """The change that appends to a task's log."""
    stamp = f"{now(connection):%Y-%m-%d %H:%M:%S}"
    return {"log": tasks.c.log + "".join(f"{stamp} {message}\n" for message in messages)}


@dataclass(frozen=True)
class Attempt:
    task: str
    ticket: int
    runner: str

    def claim(self, connection: Connection) -> TaskSpec | None:
        moment = now(connection)
        statement = update(tasks).where(
            tasks.c.id == self.task, tasks.c.ticket == self.ticket, tasks.c.state == State.QUEUED
        )
        statement = statement.values(
            state=State.RUNNING,
            attempts=tasks.c.attempts + 1,
            runner=self.runner,
            role=role(connection),
            seen=moment,
            started=moment,
            **log_lines(connection, f"taken by {self.runner}"),
        )
        found = connection.scalar(statement.returning(tasks.c.assignment))
        return TaskSpec.model_validate(found) if found else None

    def archives(self, connection: Connection, spec: TaskSpec) -> dict[str, bytes]:
        query = select(uploads).where(uploads.c.id.in_(spec.uploads))
        return {row.id: row.content for row in connection.execute(query)}

    def report(
        self, connection: Connection, activity: str, progress: float, log: Sequence[str]
    ) -> bool:
        """The heartbeat. False if the task was cancelled, or given to another."""
        changes = {"activity": activity, "progress": progress} | log_lines(connection, *log)
        return self._change(connection, changes)

    def deliver(self, connection: Connection, result: TaskResult | None) -> bool:
        """With None it gives the task back."""
        packed = result and zlib.compress(result.model_dump_json().encode(), 1)
        return self._change(connection, {"state": State.DELIVERED, "delivery": packed})

    def _change(self, connection: Connection, changes: dict[str, Any]) -> bool:
        statement = update(tasks).where(
            tasks.c.id == self.task, tasks.c.ticket == self.ticket, tasks.c.state == State.RUNNING
        )
        return bool(connection.execute(statement.values(seen=now(connection), **changes)).rowcount)
