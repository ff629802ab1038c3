"""Stored runs: whole, as flat figures, as raw samples, and the ratio of two."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from ...core.comparison import Ratio, stored_ratios
from ...core.results import Metric, Run, Series
from ...core.service.tasks import Line
from ...db import runs
from .. import queries
from ..context import ID, Document, Id, TheCaller, TheService, refusals

router = APIRouter(tags=["runs"])


class RunQuery(runs.Filter):
    limit: int = Field(20, ge=1, le=200, description="Runs on a page.")
    cursor: str | None = Field(None, pattern=ID, description="The `next` of the page before.")


class ResultQuery(RunQuery):
    operation: Line | None = None
    metric: Line | None = None
    statistic: Line | None = None


class Runs(Document):
    runs: list[Run]
    next: str | None = None


class Result(Metric):
    run: str
    scheme: str
    implementation: str
    owner: str
    target: str
    machine: str
    passed: bool


class Results(Document):
    results: list[Result]
    next: str | None


class Samples(Document):
    samples: Sequence[Series]


class Comparison(Document):
    runs: list[Run]
    ratios: list[Ratio]
    caveat: str | None


@router.get("/runs")
def list_runs(service: TheService, caller: TheCaller, query: Annotated[RunQuery, Query()]) -> Runs:
    """The newest first."""
    page, following = queries.find_runs(service, caller, query, query.limit, query.cursor)
    return Runs(runs=page, next=following)


@router.get("/results")
def list_results(
    service: TheService, caller: TheCaller, query: Annotated[ResultQuery, Query()]
) -> Results:
    """The figures of a page of runs, one to a row."""
    page, following = queries.find_runs(service, caller, query, query.limit, query.cursor)
    wanted = query.model_dump(include={"operation", "metric", "statistic"}, exclude_none=True)
    results = [
        Result(
            run=run.id,
            scheme=run.scheme,
            implementation=run.implementation,
            owner=run.provenance.owner,
            target=run.target,
            machine=run.provenance.environment.machine,
            passed=passed,
            **vars(metric),
        )
        for run, passed in ((run, run.passed) for run in page)
        for metric in run.metrics
        if all(getattr(metric, name) == value for name, value in wanted.items())
    ]
    return Results(results=results, next=following)


@router.get("/runs/{id}", responses=refusals(404))
def get_run(service: TheService, caller: TheCaller, id: Id) -> Runs:
    return Runs(runs=[queries.load_run(service, caller, id, complete=False)])


@router.get("/runs/{id}/log", response_class=PlainTextResponse, responses=refusals(403, 404))
def get_run_log(service: TheService, caller: TheCaller, id: Id) -> str:
    """The compiler's output."""
    run = queries.load_run(service, caller, id)
    if not caller.may_read_sources_of(run.provenance.owner):
        raise HTTPException(403, "only the owner and admins may read a log")
    return run.log


@router.get(
    "/runs/{id}/samples",
    response_model=Samples,
    responses=refusals(404) | {200: {"content": {"text/csv": {}}}},
)
def get_samples(
    service: TheService, caller: TheCaller, id: Id, format: Literal["json", "csv"] = "json"
) -> Samples | Response:
    """Every raw sample, in the order taken."""
    if format == "csv":
        return queries.samples_file(service, caller, id)
    return Samples(samples=queries.load_run(service, caller, id).samples)


@router.get("/compare", responses=refusals(404))
def compare(
    service: TheService,
    caller: TheCaller,
    a: Annotated[str, Query(pattern=ID)],
    b: Annotated[str, Query(pattern=ID)],
) -> Comparison:
    """B's cycles over A's, for two runs with the same environment and seed."""
    pair = [queries.load_run(service, caller, each) for each in (a, b)]
    ratios, caveat = stored_ratios(*pair)
    return Comparison(runs=pair, ratios=ratios, caveat=caveat)
