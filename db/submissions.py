"""Submissions and their tasks: adding, reading and cancelling."""

import hashlib
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from ..core.errors import ExitStatus, InputError
from ..core.results import Status, exit_status_of
from ..core.service.access import Caller
from ..core.service.tasks import OPEN, SourceRef, State, Submission, SubmitOptions, Task, TaskSpec
from . import dispatch, tables
from .attempts import log_lines
from .runs import visible_to
from .sql import insert_new, newest_first, now, serialise, without
from .tables import submissions, tasks, uploads


@dataclass(frozen=True)
class NewSubmission:
    owner: str
    order: SubmitOptions
    picks: Sequence[SourceRef]
    """The whole archive, and that of its base."""
    archives: Iterable[bytes]
    work: Sequence[tuple[str, TaskSpec]]
    """Each with its implementation's label."""


def digest(archive: bytes) -> str:
    return hashlib.sha256(archive).hexdigest()


def lock(connection: Connection) -> None:
    """Until this transaction ends, no other adds a submission."""
    serialise(connection, "submissions")


def by_idempotency_key(connection: Connection, owner: str, key: str) -> tuple[str, str] | None:
    """The id and the fingerprint of the submission that has this idempotency key."""
    query = select(submissions.c.id, submissions.c.fingerprint)
    query = query.where(submissions.c.owner == owner, submissions.c.idempotency_key == key)
    found = connection.execute(query).first()
    return (found.id, found.fingerprint) if found else None


def open_tasks(connection: Connection) -> dict[str, int]:
    """By owner."""
    query = select(submissions.c.owner, func.count()).join(tasks).where(tasks.c.state.in_(OPEN))
    return dict(connection.execute(query.group_by(submissions.c.owner)).all())


def backlog(connection: Connection) -> dict[tuple[str, str], tuple[int, float]]:
    """By target and state, how many tasks are open, and the age of the oldest in seconds."""
    keys = tasks.c.target, tasks.c.state
    query = select(*keys, func.count(), func.min(submissions.c.created)).join(submissions)
    rows = connection.execute(query.where(tasks.c.state.in_(OPEN)).group_by(*keys)).all()
    moment = now(connection)
    return {
        (target, state): (n, (moment - first).total_seconds()) for target, state, n, first in rows
    }


def add(connection: Connection, draft: NewSubmission, key: str | None, fingerprint: str) -> str:
    submission, moment = uuid.uuid4().hex, now(connection)
    for archive in draft.archives:
        insert_new(connection, uploads, {"id": digest(archive), "content": archive})
    connection.execute(
        insert(submissions).values(
            id=submission,
            owner=draft.owner,
            fingerprint=fingerprint,
            idempotency_key=key,
            private=draft.order.private,
            created=moment,
            order=draft.order.model_dump(mode="json"),
            picks=[pick.model_dump(mode="json") for pick in draft.picks],
        )
    )
    add_tasks(connection, submission, draft.work)
    return submission


def add_tasks(
    connection: Connection, submission: str, work: Sequence[tuple[str, TaskSpec]]
) -> None:
    """After those that it has."""
    moment = now(connection)
    first = connection.scalar(select(func.count()).where(tasks.c.submission_id == submission)) or 0
    for position, (label, spec) in enumerate(work, first):
        task = uuid.uuid4().hex
        picks = {name: getattr(spec, name) for name in ("code", "base", "reference")}
        connection.execute(
            insert(tasks).values(
                id=task,
                submission_id=submission,
                position=position,
                label=label,
                target=spec.target,
                assignment=spec.model_dump(mode="json"),
                **{name: pick and pick.upload for name, pick in picks.items()},
                state=State.QUEUED,
                ticket=dispatch.enqueue(connection, task, spec.target, spec.owner),
                attempts=0,
                seen=moment,
                progress=0,
                activity="",
                log="",
            )
        )


def cancel(connection: Connection, submission: str) -> None:
    """What a runner has delivered is still stored."""
    statement = update(tasks).where(
        tasks.c.submission_id == submission, tasks.c.state.in_([State.QUEUED, State.RUNNING])
    )
    changes = {"state": State.CANCELLED, "activity": ""} | log_lines(connection, "cancelled")
    tickets = connection.scalars(statement.values(changes).returning(tasks.c.ticket)).all()
    dispatch.dequeue(connection, tickets)


def archives(connection: Connection, submission: str) -> list[tuple[str, bytes]]:
    """Its own and its base's, each with its name. Raises InputError if one was pruned."""
    picks = connection.scalar(select(submissions.c.picks).where(submissions.c.id == submission))
    found: list[tuple[str, bytes]] = []
    for pick in map(SourceRef.model_validate, picks or ()):
        content = connection.scalar(select(uploads.c.content).where(uploads.c.id == pick.upload))
        if content is None:
            raise InputError(f"{pick.subject} has been deleted for its age; submit it again")
        found.append((pick.subject, content))
    return found


def task_spec(connection: Connection, task: str) -> TaskSpec:
    query = select(tasks.c.assignment).where(tasks.c.id == task)
    return TaskSpec.model_validate(connection.scalar(query))


def task_options(connection: Connection, submission: str) -> SubmitOptions:
    """What its tasks run with. Migrations keep these current, and not its public `order`."""
    query = select(tasks.c.assignment).where(tasks.c.submission_id == submission).limit(1)
    return TaskSpec.model_validate(connection.scalar(query)).order


def find(
    connection: Connection,
    caller: Caller,
    owner: str | None,
    is_open: bool | None,
    count: int,
    after: str | None,
) -> Sequence[str]:
    query = select(submissions.c.id).where(visible_to(caller, submissions))
    if owner:
        query = query.where(submissions.c.owner == owner)
    if is_open is not None:
        unfinished = select(tasks.c.submission_id).where(tasks.c.state.in_(OPEN))
        query = query.where(
            (submissions.c.id.in_ if is_open else submissions.c.id.not_in)(unfinished)
        )
    return connection.scalars(newest_first(query, submissions.c.created, after).limit(count)).all()


def load(connection: Connection, caller: Caller, ids: Sequence[str]) -> list[Submission]:
    """Those that the caller may see, in the order given, and with all that their owners see."""
    query = select(submissions).where(submissions.c.id.in_(ids), visible_to(caller, submissions))
    rows = {row.id: row for row in connection.execute(query)}
    columns = (tasks.c[name] for name in Task.model_fields if name in tasks.c)
    query = select(tasks.c.submission_id, *columns).where(tasks.c.submission_id.in_(rows))
    work: dict[str, list[Task]] = {key: [] for key in rows}
    for task in connection.execute(query.order_by(tasks.c.position)).mappings():
        work[task["submission_id"]].append(Task.model_validate(without(task, "submission_id")))
    # Read after the tasks, so that a task that is done has its runs here.
    verdicts = _verdicts(connection, list(rows))
    return [_assemble(rows[key], work[key], verdicts[key]) for key in ids if key in rows]


def _verdicts(
    connection: Connection, ids: Sequence[str]
) -> Mapping[str, Mapping[str, list[tuple[str, Status]]]]:
    """By submission and run."""
    runs, checks = tables.runs, tables.checks
    query = select(runs.c.submission, runs.c.id, checks.c.job, checks.c.status).join(checks)
    query = query.where(runs.c.submission.in_(ids)).order_by(runs.c.started)
    found: dict[str, dict[str, list[tuple[str, Status]]]] = {key: {} for key in ids}
    for submission, run, job, status in connection.execute(query):
        found[submission].setdefault(run, []).append((job, Status(status)))
    return found


def _assemble(
    row: Any, work: Sequence[Task], runs: Mapping[str, Sequence[tuple[str, Status]]]
) -> Submission:
    order, states = SubmitOptions.model_validate(row.order), {task.state for task in work}
    state, status = State.QUEUED if states == {State.QUEUED} else State.RUNNING, None
    if states.isdisjoint(OPEN):
        state = next(each for each in (State.CANCELLED, State.FAILED, State.DONE) if each in states)
        statuses = [task.problem.status for task in work if task.problem]
        if state is State.CANCELLED:
            statuses.append(ExitStatus.UNDECIDED)
        statuses.append(exit_status_of([dict(each) for each in runs.values()], order.jobs))
        status = min(filter(None, statuses), default=ExitStatus.OK)
    return Submission(
        id=row.id,
        owner=row.owner,
        created=row.created,
        order=order,
        state=state,
        exit_status=status,
        tasks=tuple(work),
        runs=tuple(runs),
    )
