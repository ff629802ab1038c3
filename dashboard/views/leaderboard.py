"""Implementations ranked within one environment."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from ...api.context import paged
from ...core.ranking import Measure, ranked
from ...report.table import Cell, Column, Table
from .. import caveats, leaderboard_cells
from ..context import ThePageContext
from ..filters import Choices, select
from .published import welcome

router = APIRouter()

_ROWS = 100


class View(Choices):
    sort: Measure = "cycles"
    descending: bool = False
    start: int = Field(default=0, ge=0)


@router.get("/leaderboard")
def leaderboard(context: ThePageContext, view: Annotated[View, Query()]) -> Response:
    if not (chosen := select(context, view)):
        return welcome(context)
    order = ranked(chosen.within, chosen.operation, view.sort)
    if view.descending:
        order.sort(key=lambda row: -(row[0] or 0))
    page, following = (order, None) if context.is_export else paged(order, view.start, _ROWS)
    measures = list(chosen.measures)

    def heading(measure: Measure) -> Column:
        is_current = measure == view.sort
        turned = is_current and not view.descending
        href = context.changed(sort=measure, descending="true" if turned else None, start=None)
        direction = "descending" if view.descending else "ascending"
        return Column(chosen.heading(measure), href, direction if is_current else None)

    rows = [
        [
            Cell(rank, "rank", note="" if rank else "unranked"),
            *leaderboard_cells.names(standing),
            *leaderboard_cells.verdicts(standing),
            *leaderboard_cells.figures(standing, chosen.operation, measures, chosen.place.basis),
            Cell(None if rank else standing.unranked_reason or "it has no such figure"),
        ]
        for rank, standing in page
    ]
    table = Table(
        [
            Column("rank"),
            *leaderboard_cells.NAME_COLUMNS,
            *leaderboard_cells.VERDICT_COLUMNS,
            *map(heading, measures),
            Column("why unranked", hidden=True),
        ],
        rows,
        f"Ranked by {chosen.heading(view.sort).removesuffix(', bytes')}",
        "leaderboard",
        chosen.facts,
        runs=[
            (leaderboard_cells.run_of(each), leaderboard_cells.name_of(each)) for _, each in page
        ],
    )
    return context.page(
        "leaderboard.html",
        [table],
        chosen=chosen,
        view=view,
        caveats=caveats.of_standings(standing for _, standing in page),
        earlier=view.start and context.changed(start=max(view.start - _ROWS, 0)),
        later=following and context.changed(start=following),
    )
