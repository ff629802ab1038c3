"""Submitting code, and following it."""

import io
import tarfile
from collections.abc import Sequence
from pathlib import PurePosixPath

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from ...api import intake, queries
from ...api.context import Id
from ...core import catalog
from ...core.catalog import OPTIONAL_JOBS
from ...core.errors import InputError
from ...core.model import validate
from ...core.results import Run, Status
from ...core.service.tasks import State, SubmitOptions, Task
from ...db import runs
from ...report import links, run_view
from ..context import PageContext, ThePageContext
from ..rendering import go_to
from .lab import OUTCOMES, outcome_of

router = APIRouter()

MAX_FILES = 5000

_MOST_RUNS = 200
_LISTS = ("targets", "jobs")
_SINGLES = ("scheme", "seed", "budget", "repository", "branch", "commit", "private")


@router.get("/submit")
def form(context: ThePageContext) -> Response:
    if not context.caller.token:
        return context.page("sign_in.html")
    runners = queries.load_runners(context.service)
    offers = [offer for runner in runners if runner.online for offer in runner.offers]
    targets = {
        offer.target: catalog.target(offer.target)
        for offer in (*context.service.built_in_targets, *offers)
        if context.caller.may_use_boards or not offer.board
    }
    return context.page(
        "submit.html",
        targets=targets.values(),
        served=queries.served_targets(runners),
        jobs=OPTIONAL_JOBS,
        max_files=MAX_FILES,
    )


@router.post("/submit")
async def submit(context: ThePageContext, request: Request) -> Response:
    async with request.form(max_files=MAX_FILES) as fields:
        return go_to(links.submission(await run_in_threadpool(_enqueue, context, fields)))


def _enqueue(context: PageContext, fields: FormData) -> str:
    for name in _LISTS:
        if not fields.getlist(name):
            raise InputError(f"choose at least one of the {name}")
    given: dict[str, object] = {name: fields.getlist(name) for name in _LISTS}
    given |= {name: value for name in _SINGLES if (value := str(fields.get(name, "")).strip())}
    given["only"] = str(fields.get("only", "")).split()
    if given["jobs"] == [job.name for job in OPTIONAL_JOBS if job.default]:
        # Jobs that are named must all give a verdict.
        del given["jobs"]
    folder, archive = (
        [file for file in fields.getlist(name) if isinstance(file, UploadFile) and file.filename]
        for name in ("folder", "archive")
    )
    if bool(folder) + len(archive) != 1:
        raise InputError("choose a folder or an archive, and not both")
    sent = _pack(folder) if folder else (archive[0].filename or "", archive[0].file.read())
    order = validate(SubmitOptions, given, "the form")
    return intake.submit(context.service, context.caller, order, [sent], None)[0]


def _pack(files: Sequence[UploadFile]) -> intake.Archive:
    """A browser sends a folder's files under their paths, which the intake checks as in any tar."""
    paths = {(file.filename or "").replace("%22", '"'): file for file in files}
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for path, file in sorted(paths.items()):
            (member := tarfile.TarInfo(path)).size = file.size or 0
            tar.addfile(member, file.file)
    return f"{next(iter(PurePosixPath(min(paths)).parts), '')}.tar", buffer.getvalue()


@router.get("/submissions/{id}")
def follow(context: ThePageContext, id: Id) -> Response:
    service, caller = context.service, context.caller
    submission = queries.load_submission(service, caller, id)
    made, _ = queries.find_runs(service, caller, runs.Filter(submission=id), _MOST_RUNS)
    leaderboards = {
        run.target: links.to("/leaderboard", environment=runs.environment_key(run)) for run in made
    }
    return context.page(
        "submission.html",
        [run_view.index(made)],
        submission=submission,
        outcome=outcome_of(submission),
        of_tasks={task.id: _outcome_of_task(task, made) for task in submission.tasks},
        leaderboards=leaderboards,
    )


def _outcome_of_task(task: Task, made: Sequence[Run]) -> str:
    """One that is done has only ended, which does not make it good."""
    if task.state is not State.DONE or task.label.endswith("/*"):
        return task.state
    own = (
        r for r in made if (f"{r.scheme}/{r.implementation}", r.target) == (task.label, task.target)
    )
    outcomes = {
        *map(run_view.outcome, own),
        *([OUTCOMES[task.problem.status]] if task.problem else []),
    }
    return next(
        (each for each in (*run_view.WORST_FIRST, Status.SKIPPED) if each in outcomes), "ended"
    )


@router.post("/submissions/{id}/cancel")
def cancel(context: ThePageContext, id: Id) -> Response:
    intake.cancel(context.service, context.caller, id)
    return go_to(links.submission(id))


@router.post("/submissions/{id}/delete")
def delete(context: ThePageContext, id: Id) -> Response:
    intake.delete(context.service, context.caller, "submission", id)
    return go_to("/lab")


@router.post("/submissions/{id}/rerun")
def rerun(context: ThePageContext, id: Id) -> Response:
    again, _ = intake.rerun(context.service, context.caller, id)
    return go_to(links.submission(again))
