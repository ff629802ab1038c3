"""Implementations ranked within one environment."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from ...api.context import paged
from ...core.ranking import Measure, ranked
from .. import caveats, standing_cells
from ..grids import Cell, Column, Grid
from ..selection import Choices, select
from ..visit import TheVisit
from .published import welcome

router = APIRouter()

_ROWS = 100


class View(Choices):
    sort: Measure = "cycles"
    descending: bool = False
    start: int = Field(default=0, ge=0)


@router.get("/leaderboard")
def leaderboard(visit: TheVisit, view: Annotated[View, Query()]) -> Response:
    if not (chosen := select(visit, view)):
        return welcome(visit)
    order = ranked(chosen.within, chosen.operation, view.sort)
    if view.descending:
        order.sort(key=lambda row: -(row[0] or 0))
    page, following = (order, None) if visit.is_export else paged(order, view.start, _ROWS)
    measures = list(chosen.measures)

    def heading(measure: Measure) -> Column:
        is_current = measure == view.sort
        turned = is_current and not view.descending
        href = visit.changed(sort=measure, descending="true" if turned else None, start=None)
        direction = "descending" if view.descending else "ascending"
        return Column(chosen.heading(measure), href, direction if is_current else None)

    rows = [
        [
            Cell(rank, "rank", note="" if rank else "unranked"),
            *standing_cells.names(standing),
            *standing_cells.verdicts(standing),
            *standing_cells.figures(standing, chosen.operation, measures, chosen.place.basis),
            Cell(None if rank else standing.unranked_reason or "it has no such figure"),
        ]
        for rank, standing in page
    ]
    grid = Grid(
        "leaderboard",
        f"Ranked by {chosen.heading(view.sort).removesuffix(', bytes')}",
        [
            Column("rank"),
            *standing_cells.NAME_COLUMNS,
            *standing_cells.VERDICT_COLUMNS,
            *map(heading, measures),
            Column("why unranked", hidden=True),
        ],
        rows,
        chosen.facts,
        [(standing_cells.run_of(each), standing_cells.name_of(each)) for _, each in page],
    )
    return visit.page(
        "leaderboard.html",
        [grid],
        chosen=chosen,
        view=view,
        caveats=caveats.of_standings(standing for _, standing in page),
        earlier=view.start and visit.changed(start=max(view.start - _ROWS, 0)),
        later=following and visit.changed(start=following),
    )
