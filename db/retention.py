"""Deleting uploaded archives that nothing needs any more. Results are never deleted."""

from datetime import timedelta

from sqlalchemy import Connection, case, delete, null, or_, select, update

from ..core.service.tasks import OPEN
from .sql import now
from .submissions import lock
from .tables import registered_schemes, submissions, tasks, uploads

_AT_A_TIME = 200
_HOLDERS = (tasks.c.code, tasks.c.base, tasks.c.reference)


def prune_archives(connection: Connection, age: timedelta) -> int:
    """Some of those that no reference has, and no submission that is open or younger than `age`.

    Returns how many; there may be more.
    """
    lock(connection)
    unfinished = select(tasks.c.submission_id).where(tasks.c.state.in_(OPEN))
    is_live = or_(submissions.c.created > now(connection) - age, submissions.c.id.in_(unfinished))
    sent = connection.scalars(select(submissions.c.picks).where(is_live))
    needed = {pick["upload"] for picks in sent for pick in picks}
    needed.update(pick["upload"] for pick in connection.scalars(select(registered_schemes.c.pick)))
    needed.update(connection.scalars(select(tasks.c.reference).join(submissions).where(is_live)))
    stale = sorted(set(connection.scalars(select(uploads.c.id))) - needed)[:_AT_A_TIME]
    if stale:
        released = {c: case((c.in_(stale), null()), else_=c) for c in _HOLDERS}
        holding = or_(*(column.in_(stale) for column in _HOLDERS))
        connection.execute(update(tasks).where(holding).values(released))
        connection.execute(delete(uploads).where(uploads.c.id.in_(stale)))
    return len(stale)
