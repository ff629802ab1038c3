"""The schemes, and each one's implementations side by side."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from ...api.routes.schemes import list_schemes
from ...core.ranking import LeaderboardEntry, Measure, ranked
from ...core.results import BUNDLED_OWNER
from ...core.service.tasks import Line
from ...db import summaries
from ...db.summaries import EnvironmentSummary
from ...report import links
from ...report.run_view import environment_facts
from ...report.table import Cell, Column, Table, badge, columns
from ...runner.sources import bundled
from .. import caveats, charts, leaderboard_cells, published, published_parts
from ..context import ThePageContext
from ..filters import MEASURES, figure_rows, operations_of
from ..published import Source

router = APIRouter()

_SIDE_BY_SIDE = 6
_NAMES_LISTED = 8


@dataclass(frozen=True)
class _Side:
    place: EnvironmentSummary
    table: Table
    chart: charts.Part | None
    runs: Sequence[str]
    left_out: int


@dataclass(frozen=True)
class _Quoted:
    source: Source
    machines: str
    table: Table
    chart: charts.Part | None


@router.get("/schemes")
def index(context: ThePageContext) -> Response:
    rows: list[list[Cell]] = []
    for scheme in list_schemes(context.service, context.caller, limit=sys.maxsize).schemes:
        names = list(dict.fromkeys(each.name for each in scheme.implementations))
        listed = ", ".join(names[:_NAMES_LISTED]) + ", …" * (len(names) > _NAMES_LISTED)
        rows.append(
            [
                Cell(scheme.name, "name", links.scheme(scheme.name)),
                badge(scheme.standing),
                Cell(scheme.level),
                Cell(scheme.version, "prose"),
                Cell(listed or None, "prose"),
            ]
        )
    headings = columns("scheme", "standing", "level", "version", "implementations with results")
    return context.page("schemes.html", [Table(headings, rows, "Parameter sets", "schemes")])


@router.get("/scheme")
def scheme(context: ThePageContext, name: Line) -> Response:
    known = next((each.scheme for each in bundled.of_set(name)), None)
    with context.service.store.reading() as connection:
        found = [
            (place, standings, summaries.unit_of_time(connection, standings))
            for place in summaries.environments(connection, context.caller)
            if (standings := summaries.leaderboard(connection, context.caller, place.id, name))
        ]
        quoted = list(map(_quoted, published.of_set(connection, context.caller, name)))
    if known and not found and known.name != name:
        return RedirectResponse(context.changed(name=known.name))
    if not (found or known or quoted):
        raise HTTPException(404, f"there is no scheme {name}")
    found.sort(key=lambda each: (each[0].target != "x86", each[0].target))
    limit = None if context.is_export else _SIDE_BY_SIDE
    sides = [_side(name, place, standings, unit, limit) for place, standings, unit in found]
    identity = found[0][1][0].scheme if found else None
    return context.page(
        "scheme.html",
        [side.table for side in (*sides, *quoted)],
        name=name,
        scheme=known or identity,
        level=known.parameters.level if known else identity and identity.level,
        sides=sides,
        quoted=quoted,
        is_bundled=known is not None,
        caveats=caveats.of_standings(each for _, standings, _ in found for each in standings),
    )


def _side(
    name: str,
    place: EnvironmentSummary,
    every: Sequence[LeaderboardEntry],
    unit: str,
    limit: int | None,
) -> _Side:
    """The bundled code comes first, led by its reference; then the fastest of the rest."""
    operations = operations_of(every)
    deciding = "sign" if "sign" in operations else next(iter(operations), "")
    standings = [standing for _, standing in ranked(every, deciding, "cycles")]
    standings.sort(key=lambda each: (each.owner != BUNDLED_OWNER, each.implementation != "ref"))
    standings = standings[:limit]
    several_builds = len({each.build for each in standings}) > 1
    titles = [
        leaderboard_cells.name_of(each).removeprefix(f"{name}/")
        + f", {each.build}" * several_builds
        for each in standings
    ]

    def figures(title: str, operation: str, measure: Measure) -> list[Cell]:
        cells = (leaderboard_cells.figures(s, operation, [measure], place.basis) for s in standings)
        return [Cell(title), *(cell for (cell,) in cells)]

    verdicts = zip(*map(leaderboard_cells.verdicts, standings), strict=True)
    rows = [
        [Cell(column.heading), *cells]
        for column, cells in zip(leaderboard_cells.VERDICT_COLUMNS, verdicts, strict=True)
    ]
    for measure, operation in figure_rows(operations):
        title = f"median {unit}" if measure == "cycles" else f"{MEASURES[measure]}, bytes"
        row = figures(f"{operation} {title}".strip(), operation, measure)
        rows += [row] * any(cell.value is not None for cell in row[1:])
    pasts = (links.history(name, s.implementation, s.owner, place.id) for s in standings)
    rows.append(
        [Cell("history, up to"), *(Cell(_revision(s), "mono", next(pasts)) for s in standings)]
    )
    runs = [leaderboard_cells.run_of(each) for each in standings]
    headings = [Column(title, links.run(run)) for title, run in zip(titles, runs, strict=True)]
    facts = {"scheme": name, **environment_facts(place.target, place)}
    table = Table(
        f"scheme-{place.id[:8]}", place.target, [Column("figure"), *headings], rows, facts
    )
    sound = {t: s for t, s in zip(titles, standings, strict=True) if not s.unranked_reason}
    return _Side(place, table, _bars(place, sound, unit), runs, len(every) - len(standings))


def _revision(standing: LeaderboardEntry) -> str:
    return (standing.revision.commit or standing.revision.source_hash)[:8]


def _bars(
    place: EnvironmentSummary, standings: dict[str, LeaderboardEntry], unit: str
) -> charts.Part | None:
    operations = operations_of(list(standings.values()))
    series = {
        title: [standing.figure(operation, "cycles") for operation in operations]
        for title, standing in standings.items()
    }
    return charts.bars(
        f"Speed on {place.target}", f"median {unit}", place.basis, operations, series
    )


def _quoted(source: Source) -> _Quoted:
    speeds = published_parts.speeds(source.results, source.operations)
    chart = charts.bars("Speed, as published", "cycles", "published", source.operations, speeds)
    return _Quoted(
        source, published_parts.machines(source), published_parts.by_figure(source), chart
    )
