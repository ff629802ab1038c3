"""The webhooks that are owed. Each is written with its submission, so a restart loses none."""

import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from ..core.service.tasks import OPEN
from .sql import key_of, now
from .tables import notifications, tasks

MAX_ATTEMPTS = 8

_FIRST_WAIT = timedelta(seconds=15)
"""Longer than one attempt may take. It triples each time, so the last comes after 4.5 hours."""


class Notification(NamedTuple):
    id: str
    submission_id: str
    address: str
    attempts: int


def address_key(url: str) -> str:
    """An address may hold a secret, so only this is stored."""
    return key_of({"url": url})


def add(connection: Connection, submission: str, urls: Iterable[str]) -> None:
    for url in urls:
        row = {"id": uuid.uuid4().hex, "submission_id": submission, "address": address_key(url)}
        connection.execute(insert(notifications).values(**row, attempts=0, due=now(connection)))


def next_due(connection: Connection) -> Notification | None:
    """One of a submission that has ended."""
    table = notifications
    unfinished = select(tasks.c.submission_id).where(tasks.c.state.in_(OPEN))
    query = select(*table.c[Notification._fields]).where(table.c.due <= now(connection))
    query = query.where(table.c.submission_id.not_in(unfinished))
    row = connection.execute(query.order_by(table.c.attempts, table.c.due).limit(1)).first()
    return Notification(*row) if row else None


def begin_attempt(connection: Connection, owed: Notification) -> bool:
    """False if another server has. Unless it is then settled, it will be due again."""
    table, due = notifications, now(connection) + _FIRST_WAIT * 3**owed.attempts
    statement = update(table).where(table.c.id == owed.id, table.c.attempts == owed.attempts)
    return bool(connection.execute(statement.values(attempts=owed.attempts + 1, due=due)).rowcount)


def settle(connection: Connection, owed: Notification) -> None:
    connection.execute(delete(notifications).where(notifications.c.id == owed.id))
