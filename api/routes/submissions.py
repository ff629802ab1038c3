"""Submitting code, and following it."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, File, Form, Header, HTTPException, Response, UploadFile
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Json

from ...core.errors import InputError
from ...core.results import FORMAT
from ...core.service.access import Caller
from ...core.service.submissions import Submission, Task
from ...core.service.tasks import Line, State, SubmitOptions
from ...db import fleet, runs, submissions
from .. import intake
from ..context import Cursor, Id, Limit, Service, TheCaller, TheService, refusals

router = APIRouter(prefix="/submissions", tags=["submissions"])

_Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[!-~]{1,200}$",
        description="The same request with the same key gives the submission made the first time.",
    ),
]
_SUBMITTING = refusals(400, 403, 409, 413, 429) | {200: {"model": Submission}}


class Submissions(BaseModel):
    format: int = FORMAT
    submissions: list[Submission]
    next: str | None


@router.post("", status_code=201, responses=_SUBMITTING)
def submit(
    service: TheService,
    caller: TheCaller,
    response: Response,
    order: Annotated[Json[SubmitOptions] | None, Form(description="What to do, as JSON.")] = None,
    archive: Annotated[UploadFile | None, File(description="A .zip or .tar.gz.")] = None,
    base: Annotated[UploadFile | None, File(description="A revision to hold it to.")] = None,
    key: _Key = None,
) -> Submission:
    """Queue a task for each implementation in the archive and each target."""
    if base and not archive:
        raise InputError("a base needs an archive to go with it")
    archives = [(file.filename or "", file.file.read()) for file in (archive, base) if file]
    return _queued(service, caller, response, order or SubmitOptions(), archives, key)


@router.get("")
def list_submissions(
    service: TheService,
    caller: TheCaller,
    owner: Line | None = None,
    open: bool | None = None,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Submissions:
    """The newest first. `open` ones have a task that has not ended."""
    with service.store.reading() as connection:
        ids = submissions.find(connection, caller, owner, open, limit + 1, cursor)
    page = shown(service, caller, ids[:limit])
    return Submissions(submissions=page, next=ids[limit - 1] if len(ids) > limit else None)


@router.get("/{id}", responses=refusals(404))
def get_submission(service: TheService, caller: TheCaller, id: Id) -> Submission:
    """Its progress. Its results are at `/runs?submission=ID`."""
    if not (found := shown(service, caller, [id])):
        raise HTTPException(404, f"there is no submission {id}")
    return found[0]


@router.get("/{id}/log", response_class=PlainTextResponse, responses=refusals(403, 404))
def get_submission_log(service: TheService, caller: TheCaller, id: Id) -> str:
    """What became of each task so far, then what the compilers said."""
    submission = get_submission(service, caller, id)
    if not caller.may_read_sources_of(submission.owner):
        raise HTTPException(403, "only the owner and admins may read a log")
    parts = [f"== {task.label} on {task.target}\n{task.log}" for task in submission.tasks]
    with service.store.reading() as connection:
        logs = runs.logs(connection, submission.runs)
    return "\n".join(parts + [f"== run {run}\n{log}\n" for run, log in logs.items() if log])


@router.post("/{id}/cancel", responses=refusals(403, 404))
def cancel(service: TheService, caller: TheCaller, id: Id) -> Submission:
    """End the tasks that are queued or running. Results that exist are kept."""
    _own(service, caller, id)
    with service.store.writing() as connection:
        submissions.cancel(connection, id)
    return get_submission(service, caller, id)


@router.post("/{id}/rerun", status_code=201, responses=_SUBMITTING | refusals(404))
def rerun(
    service: TheService, caller: TheCaller, response: Response, id: Id, key: _Key = None
) -> Submission:
    """A new submission of the same owner, with the same archives and order."""
    earlier = _own(service, caller, id)
    with service.store.reading() as connection:
        archives = submissions.archives(connection, id)
        options = submissions.task_options(connection, id)
    as_owner = Caller(caller.token, earlier.owner, caller.is_admin, caller.may_use_boards)
    return _queued(service, as_owner, response, options, archives, key)


def shown(service: Service, caller: Caller, ids: Sequence[str]) -> list[Submission]:
    with service.store.reading() as connection:
        found = submissions.load(connection, caller, ids)
        runners = fleet.load(connection, service.policy.patience)
    offered = {o.target for r in runners if r.online for o in r.offers if not o.obstacle}

    def seen(task: Task, owner: str) -> Task:
        changes: dict[str, object] = {}
        if task.state is State.QUEUED and task.target not in offered:
            changes = {"unattended": True, "activity": f"no runner offers {task.target}"}
        if not caller.may_read_sources_of(owner):
            problem = task.problem and task.problem.model_copy(update={"message": ""})
            changes |= {"log": "", "problem": problem}
        return task.model_copy(update=changes)

    return [s.model_copy(update={"tasks": tuple(seen(t, s.owner) for t in s.tasks)}) for s in found]


def _own(service: Service, caller: Caller, submission: str) -> Submission:
    found = get_submission(service, caller, submission)
    if not caller.acts_for(found.owner):
        raise HTTPException(403, f"this submission is {found.owner}'s")
    return found


def _queued(
    service: Service,
    caller: Caller,
    response: Response,
    order: SubmitOptions,
    archives: Sequence[intake.Archive],
    key: str | None,
) -> Submission:
    submission, is_new = intake.submit(service, caller, order, archives, key)
    response.status_code = 201 if is_new else 200
    response.headers["Location"] = f"/api/v1/submissions/{submission}"
    return get_submission(service, caller, submission)
