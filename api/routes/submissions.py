"""Submitting code, and following it."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Header, HTTPException, Response, UploadFile
from fastapi.responses import PlainTextResponse
from pydantic import Json

from ...core.errors import InputError
from ...core.service.access import Caller
from ...core.service.tasks import Line, Submission, SubmitOptions
from ...db import runs
from .. import intake, queries
from ..context import Cursor, Document, Id, Limit, Service, TheCaller, TheService, refusals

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


class Submissions(Document):
    submissions: list[Submission]
    next: str | None


@router.post("", status_code=201, responses=_SUBMITTING)
def submit(
    service: TheService,
    caller: TheCaller,
    response: Response,
    order: Annotated[Json[SubmitOptions] | None, Form(description="The options, as JSON.")] = None,
    archive: Annotated[UploadFile | None, File(description="A .zip or .tar.gz.")] = None,
    base: Annotated[UploadFile | None, File(description="The base to compare it with.")] = None,
    key: _Key = None,
) -> Submission:
    """Queue a task for each implementation in the archive and each target."""
    if base and not archive:
        raise InputError("a base needs an archive to go with it")
    archives = [(file.filename or "", file.file.read()) for file in (archive, base) if file]
    queued = intake.submit(service, caller, order or SubmitOptions(), archives, key)
    return _created(service, caller, response, *queued)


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
    page, following = queries.find_submissions(service, caller, limit, cursor, owner, open)
    return Submissions(submissions=page, next=following)


@router.get("/{id}", responses=refusals(404))
def get_submission(service: TheService, caller: TheCaller, id: Id) -> Submission:
    """Its progress. Its results are at `/runs?submission=ID`."""
    return queries.load_submission(service, caller, id)


@router.get("/{id}/log", response_class=PlainTextResponse, responses=refusals(403, 404))
def get_submission_log(service: TheService, caller: TheCaller, id: Id) -> str:
    """The log of each task so far, followed by the compilers' output."""
    submission = queries.load_submission(service, caller, id)
    if not caller.may_read_sources_of(submission.owner):
        raise HTTPException(403, "only the owner and admins may read a log")
    parts = [f"== {task.label} on {task.target}\n{task.log}" for task in submission.tasks]
    with service.store.reading() as connection:
        logs = runs.logs(connection, submission.runs)
    return "\n".join(parts + [f"== run {run}\n{log}\n" for run, log in logs.items() if log])


@router.post("/{id}/cancel", responses=refusals(403, 404))
def cancel(service: TheService, caller: TheCaller, id: Id) -> Submission:
    """Cancel the tasks that are queued or running. Existing results are kept."""
    intake.cancel(service, caller, id)
    return queries.load_submission(service, caller, id)


@router.post("/{id}/rerun", status_code=201, responses=_SUBMITTING | refusals(404))
def rerun(
    service: TheService, caller: TheCaller, response: Response, id: Id, key: _Key = None
) -> Submission:
    """A new submission of the same owner, with the same archives and options."""
    return _created(service, caller, response, *intake.rerun(service, caller, id, key))


def _created(
    service: Service, caller: Caller, response: Response, submission: str, is_new: bool
) -> Submission:
    response.status_code = 201 if is_new else 200
    response.headers["Location"] = f"/api/v1/submissions/{submission}"
    return queries.load_submission(service, caller, submission)
