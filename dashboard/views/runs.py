"""The list of runs, and each run in full."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from ...api.context import ID, Id
from ...api.routes import runs
from ...core.results import Basis
from ...core.service.tasks import Line
from ...db.runs import environment_key
from ...report import run_view
from ..charts.samples import leakage_growth
from ..context import FormFields, ThePageContext
from .published import welcome

router = APIRouter()

_ROWS = 25


class View(FormFields):
    scheme: Line | None = None
    implementation: Line | None = None
    owner: Line | None = None
    target: Line | None = None
    commit: Line | None = None
    basis: Basis | None = None
    passed: bool | None = None
    cursor: str | None = Field(default=None, pattern=ID)


@router.get("/runs")
def index(context: ThePageContext, view: Annotated[View, Query()]) -> Response:
    wanted = view.model_dump(exclude_none=True)
    page = runs.list_runs(context.service, context.caller, runs.RunQuery(**wanted, limit=_ROWS))
    if not (page.runs or wanted):
        return welcome(context)
    return context.page(
        "runs.html",
        [run_view.index(page.runs)],
        view=view,
        earlier=view.cursor and context.changed(cursor=None),
        later=page.next and context.changed(cursor=page.next),
    )


@router.get("/runs/{id}")
def run(context: ThePageContext, id: Id) -> Response:
    found = runs.visible_run(context.service, context.caller, id)
    return context.page(
        "run.html",
        run_view.tables(found),
        run=found,
        environment=environment_key(found),
        may_read=context.caller.may_read_sources_of(found.provenance.owner),
    )


@router.get("/runs/{id}/samples.csv")
def samples(context: ThePageContext, id: Id) -> Response:
    """The API's own, for a browser that has a cookie and no token."""
    response = runs.get_samples(context.service, context.caller, id, "csv")
    assert isinstance(response, Response)
    return response


@router.get("/runs/{id}/leakage")
def leakage(context: ThePageContext, id: Id, operation: Line) -> Response:
    """Apart from the page, since it computes the test a dozen times over."""
    found = runs.visible_run(context.service, context.caller, id)
    return JSONResponse(leakage_growth(found, operation))
