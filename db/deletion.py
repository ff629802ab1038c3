"""Deleting a run, a submission or an import, with all that was derived from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, Table, Text, cast, delete, exists, or_, select, update

from ..core.errors import InputError
from ..core.results import Run, exit_status
from ..core.service.access import Caller
from ..core.service.tasks import SubmitOptions, TaskError
from ..core.text import counted
from . import dispatch, runs, tables
from .attempts import log_lines
from .runs import visible_to
from .submissions import lock
from .tables import environments, registered_schemes, submissions, tasks, uploads

Kind = Literal["run", "submission", "import"]
ID_PREFIX = r"^[0-9a-f]{8,32}$"
"""As long as pqrig ever shows one, since a deletion cannot be undone."""


@dataclass(frozen=True)
class Deletable:
    kind: Kind
    id: str
    owner: str | None
    """None if it is for admins alone."""


def find(connection: Connection, caller: Caller, prefix: str) -> list[Deletable]:
    """All that the caller can see whose id begins so. An import goes by its environment's."""
    if not re.fullmatch(ID_PREFIX, prefix):
        raise InputError(f"{prefix[:40]} is no id; give at least its first eight digits")
    last, found = prefix + "f" * 32, list[Deletable]()
    kinds: dict[Kind, Table] = {"run": tables.runs, "submission": submissions}
    for kind, table in kinds.items():
        query = select(table.c.id, table.c.owner).where(table.c.id.between(prefix, last))
        rows = connection.execute(query.where(visible_to(caller, table)))
        found += (Deletable(kind, *row) for row in rows)
    query = select(environments.c.id).where(environments.c.id.between(prefix, last))
    imports = connection.scalars(query.where(environments.c.basis == "published"))
    return [*found, *(Deletable("import", key, None) for key in imports)]


def remove(connection: Connection, what: Deletable) -> int:
    """Returns how many runs went."""
    if what.kind == "submission":
        return _remove_submission(connection, what.id)
    column = tables.runs.c["id" if what.kind == "run" else "environment_id"]
    doomed = runs.load(
        connection, connection.scalars(select(tables.runs.c.id).where(column == what.id)).all()
    )
    for run in doomed:
        _keep_verdict(connection, run)
    runs.remove(connection, doomed)
    return len(doomed)


def describe(kind: Kind, key: str, count: int) -> str:
    return f"Deleted the {kind} {key[:8]}" + (
        "." if kind == "run" else f", with {counted(count, 'run')}."
    )


def _keep_verdict(connection: Connection, run: Run) -> None:
    """A submission must not turn into a pass by losing the run that failed."""
    submission = run.provenance.submission
    order = connection.scalar(select(submissions.c.order).where(submissions.c.id == submission))
    if order is None:
        return
    changes = log_lines(connection, f"run {run.id[:8]} was deleted")
    own = (tasks.c.submission_id == submission) & (tasks.c.target == run.target)
    own &= tasks.c.label == f"{run.scheme}/{run.implementation}"
    earlier = connection.scalar(select(tasks.c.problem).where(own).with_for_update())
    status = exit_status([run], SubmitOptions.model_validate(order).jobs)
    if status and not (earlier and earlier["status"] <= status):
        problem = TaskError(message="a run that had not passed was deleted", status=status)
        changes["problem"] = problem.model_dump(mode="json")
    connection.execute(update(tasks).where(own).values(changes))


def _remove_submission(connection: Connection, submission: str) -> int:
    """A runner that has one of its tasks finds that gone, and drops its work."""
    own = tasks.c.submission_id == submission
    # Locks are taken in the order in which storing a delivery takes them.
    connection.execute(select(tasks.c.id).where(own).with_for_update())
    lock(connection)
    query = select(registered_schemes.c.name).where(
        registered_schemes.c.submission_id == submission
    )
    if name := connection.scalar(query):
        raise InputError(f"it is the reference of {name}, which an admin must withdraw first")
    dispatch.dequeue(
        connection, connection.scalars(delete(tasks).where(own).returning(tasks.c.ticket)).all()
    )
    ids = connection.scalars(select(tables.runs.c.id).where(tables.runs.c.submission == submission))
    doomed = runs.load(connection, ids.all())
    runs.remove(connection, doomed)
    connection.execute(
        delete(tables.notifications).where(tables.notifications.c.submission_id == submission)
    )
    statement = delete(submissions).where(submissions.c.id == submission)
    picks: Sequence[dict[str, str]] = (
        connection.scalar(statement.returning(submissions.c.picks)) or ()
    )
    for upload in (pick["upload"] for pick in picks):
        is_sent = exists().where(cast(submissions.c.picks, Text).contains(upload))
        is_held = exists().where(
            or_(*(tasks.c[name] == upload for name in ("code", "base", "reference")))
        )
        connection.execute(delete(uploads).where(uploads.c.id == upload, ~is_sent, ~is_held))
    return len(doomed)
