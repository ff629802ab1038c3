"""The list of runs, and each run in full."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from ...api.context import ID, Id
from ...api.routes import runs
from ...core.results import Basis
from ...core.service.tasks import Line
from .. import run_tables
from ..sheets import RunSheet
from ..visit import Fields, TheVisit
from .published import welcome

router = APIRouter()

_ROWS = 25


class View(Fields):
    scheme: Line | None = None
    implementation: Line | None = None
    owner: Line | None = None
    target: Line | None = None
    commit: Line | None = None
    basis: Basis | None = None
    passed: bool | None = None
    cursor: str | None = Field(default=None, pattern=ID)


@router.get("/runs")
def index(visit: TheVisit, view: Annotated[View, Query()]) -> Response:
    wanted = view.model_dump(exclude_none=True)
    page = runs.list_runs(visit.service, visit.caller, runs.RunQuery(**wanted, limit=_ROWS))
    if not (page.runs or wanted):
        return welcome(visit)
    return visit.page(
        "runs.html",
        [run_tables.index(page.runs)],
        view=view,
        earlier=view.cursor and visit.changed(cursor=None),
        later=page.next and visit.changed(cursor=page.next),
    )


@router.get("/runs/{id}")
def run(visit: TheVisit, id: Id) -> Response:
    sheet = RunSheet(runs.visible_run(visit.service, visit.caller, id))
    may_read = visit.caller.may_read_sources_of(sheet.run.provenance.owner)
    return visit.page("run.html", sheet.grids, sheet=sheet, may_read=may_read)


@router.get("/runs/{id}/samples.csv")
def samples(visit: TheVisit, id: Id) -> Response:
    """The API's own, for a browser that has a cookie and no token."""
    response = runs.get_samples(visit.service, visit.caller, id, "csv")
    assert isinstance(response, Response)
    return response


@router.get("/runs/{id}/leakage")
def leakage(visit: TheVisit, id: Id, operation: Line) -> Response:
    """Apart from the page, since it computes the test a dozen times over."""
    sheet = RunSheet(runs.visible_run(visit.service, visit.caller, id))
    return JSONResponse(sheet.leakage(operation))
