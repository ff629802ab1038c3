"""Storing the results that runners deliver, trying lost tasks again, and deleting old archives."""

import logging
import zlib
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, case, delete, null, or_, select, update
from sqlalchemy.exc import DataError

from ..core.errors import ExitStatus, PqrigError, RigError
from ..core.results import Run, Status
from ..core.service.expansion import expand
from ..core.service.policy import Policy
from ..core.service.tasks import OPEN, Listing, State, TaskError, TaskResult, TaskSpec
from ..core.text import counted, excerpt
from . import dispatch, fleet, references, runs
from .attempts import log_lines
from .sql import key_of, now
from .store import Store
from .submissions import add_tasks, lock, open_tasks
from .tables import registered_schemes, submissions, tasks, uploads

MAX_ATTEMPTS = 3

_MAX_DELIVERY_BYTES = 256 << 20
_Task = Row[*tuple[Any, ...]]

logger = logging.getLogger(__name__)

_AT_A_TIME = 200
_HOLDERS = (tasks.c.code, tasks.c.base, tasks.c.reference)


class Times(NamedTuple):
    """Of one attempt at a task, in seconds."""

    target: str
    waited: float
    worked: float


def store_deliveries(store: Store, policy: Policy) -> list[Times]:
    """Each in one transaction with the end of its task, and so whole and once."""
    times: list[Times] = []
    with store.reading() as connection:
        ids = connection.scalars(select(tasks.c.id).where(tasks.c.state == State.DELIVERED)).all()
    for key in ids:
        with store.writing() as connection:
            for task in _locked(
                connection, (tasks.c.id == key) & (tasks.c.state == State.DELIVERED)
            ):
                _process_delivery(connection, task, policy)
                query = select(submissions.c.created).where(submissions.c.id == task.submission_id)
                sent = connection.execute(query).scalar_one()
                spans = (task.started or sent) - sent, task.seen - (task.started or task.seen)
                times.append(Times(task.target, *(each.total_seconds() for each in spans)))
    return times


def requeue_lost(store: Store, patience: timedelta) -> None:
    """Tasks whose runner sends no heartbeat, and those that were dequeued but never claimed."""
    with store.writing() as connection:
        overdue = tasks.c.seen < now(connection) - patience
        for task in _locked(connection, overdue & (tasks.c.state == State.RUNNING)):
            _retry(connection, task, f"{task.runner} fell silent")
        queued = overdue & (tasks.c.state == State.QUEUED)
        tickets = set(connection.scalars(select(tasks.c.ticket).where(queued)))
        lost = tickets.difference(dispatch.still_queued(connection, tickets))
        for task in _locked(connection, queued & tasks.c.ticket.in_(lost)):
            _requeue(connection, task)
        fleet.delete_stale(connection)


def _locked(connection: Connection, condition: ColumnElement[bool]) -> list[_Task]:
    query = select(tasks).where(condition).with_for_update(skip_locked=True)
    return list(connection.execute(query))


def _process_delivery(connection: Connection, task: _Task, policy: Policy) -> None:
    if task.delivery is None:
        _retry(connection, task, f"{task.runner} gave it back")
        return
    try:
        with connection.begin_nested():
            result, spec = _unpack(task.delivery), TaskSpec.model_validate(task.assignment)
            if spec.lists_for and result.listing:
                _queue_listed(connection, task, spec, result.listing, policy)
            else:
                _accept(connection, task, result)
    except (ValueError, OverflowError, zlib.error, DataError) as error:
        _retry(connection, task, f"{task.runner} sent damaged results: {excerpt(str(error), 2)}")


def _unpack(packed: bytes) -> TaskResult:
    return TaskResult.model_validate_json(
        zlib.decompressobj().decompress(packed, _MAX_DELIVERY_BYTES)
    )


def _queue_listed(
    connection: Connection, task: _Task, whole: TaskSpec, listing: Listing, policy: Policy
) -> None:
    lock(connection)
    try:
        work = expand(whole, listing, references.picks(connection))
        if refusal := policy.refusal(open_tasks(connection), whole.owner, len(work) - 1):
            raise RigError(refusal)
    except PqrigError as error:
        _fail(connection, task, TaskError(message=str(error), status=error.status))
        return
    add_tasks(connection, task.submission_id, work)
    found = counted(len(listing.found), "implementation")
    _set_state(connection, task, State.DONE, f"found {found}", progress=1)


def _accept(connection: Connection, task: _Task, result: TaskResult) -> None:
    problem, made = result.problem, [each.joined() for each in result.runs]
    errors = [c.detail for run in made for c in run.checks if c.status is Status.ERROR]
    if problem and problem.status is not ExitStatus.RIG_FAILED:
        _fail(connection, task, problem)
    elif problem or not made:
        _retry(connection, task, problem.message if problem else "there were no runs")
    elif errors and task.attempts < MAX_ATTEMPTS:
        _retry(connection, task, errors[0])
    else:
        for number, run in enumerate(made):
            runs.save(connection, _attribute(run, task, number))
        _set_state(connection, task, State.DONE, f"stored {counted(len(made), 'run')}", progress=1)


def _attribute(run: Run, task: _Task, number: int) -> Run:
    """Whose a run is, and what it is of, is for the service to say and not for the runner."""
    spec = TaskSpec.model_validate(task.assignment)
    order, source = spec.order, run.provenance
    if (f"{run.scheme}/{run.implementation}", run.target) != (task.label, task.target):
        raise ValueError(f"they are of {run.scheme}/{run.implementation} on {run.target}")
    origin = order.model_dump(include={"repository", "branch", "commit"})
    changes = {
        "owner": spec.owner,
        "revision": source.revision.model_copy(update=origin),
        "started": task.started + timedelta(microseconds=number),
        "conditions": {**source.conditions, "runner": task.runner},
        "submission": task.submission_id,
        "private": order.private,
    }
    key = key_of({"task": task.id, "run": number})
    return run.model_copy(update={"id": key, "provenance": source.model_copy(update=changes)})


def _retry(connection: Connection, task: _Task, cause: str) -> None:
    if task.attempts < MAX_ATTEMPTS:
        _requeue(connection, task, f"queued again: {cause}")
    else:
        message = f"gave up after {MAX_ATTEMPTS} attempts: {cause}"
        _fail(connection, task, TaskError(message=message, status=ExitStatus.RIG_FAILED))


def _requeue(connection: Connection, task: _Task, why: str = "queued again") -> None:
    ticket = dispatch.enqueue(connection, task.id, task.target, task.assignment["owner"])
    _set_state(
        connection, task, State.QUEUED, why, ticket=ticket, runner=None, role=None, progress=0
    )


def _fail(connection: Connection, task: _Task, problem: TaskError) -> None:
    problem = problem.model_copy(update={"message": excerpt(problem.message)})
    _set_state(
        connection, task, State.FAILED, problem.message, problem=problem.model_dump(mode="json")
    )


def _set_state(connection: Connection, task: _Task, state: State, why: str, **changes: Any) -> None:
    dispatch.dequeue(connection, [task.ticket])
    changes |= {"state": state, "seen": now(connection), "activity": "", "delivery": None}
    changes |= log_lines(connection, excerpt(why))
    connection.execute(update(tasks).where(tasks.c.id == task.id).values(changes))
    logger.info("task %s", state, extra={"task": task.id, "attempts": task.attempts})


def prune_archives(connection: Connection, age: timedelta) -> int:
    """Some of those that no reference has, and no submission that is open or younger than `age`.

    Returns how many; there may be more. Results stay.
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
