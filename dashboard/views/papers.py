"""The papers, and each one's tables beside the stored results. Nothing is run from here."""

from fastapi import APIRouter, HTTPException, Response

from ...core.service.tasks import Line
from ...db import summaries
from ...papers import formats
from ...papers.cells import Absence
from ...papers.fill import from_store
from ...papers.paper import papers
from .. import links, published
from ..grids import Cell, Grid, columns
from ..paper_sheets import Export, TableSheet
from ..visit import TheVisit

router = APIRouter()


@router.get("/papers")
def index(visit: TheVisit) -> Response:
    printed = [
        [
            Cell(name, "name", links.paper(name)),
            Cell(paper.citation, "prose"),
            Cell(len(paper.description.tables)),
            Cell(len(paper.figures)),
        ]
        for name, paper in papers().items()
    ]
    with visit.service.store.reading() as connection:
        places = summaries.imported_environments(connection, visit.caller)
    imported = [
        [
            Cell(place.id[:8], "mono", links.published(place.id)),
            Cell(f"{place.target}, {place.counter}", "prose"),
            Cell(place.machine, "prose"),
            Cell(place.implementations),
        ]
        for place in places
    ]
    grids = [
        Grid("papers", "Publications", columns("paper", "citation", "tables", "figures"), printed),
        Grid(
            "imported",
            "Imported figures",
            columns("environment", "origin", "machine", "implementations"),
            imported,
        ),
    ]
    return visit.page("papers.html", grids)


@router.get("/papers/{name}")
def paper(visit: TheVisit, name: Line) -> Response:
    if name not in papers():
        raise HTTPException(404, f"there is no paper {name}; there are: {', '.join(papers())}")
    with visit.service.store.reading() as connection:
        filled = from_store(papers()[name], connection, visit.caller)
    sheets = [TableSheet(filled, table) for table in filled.tables]
    return visit.page(
        "paper.html",
        [Export(name, filled), *(sheet.export for sheet in sheets)],
        paper=filled,
        sheets=sheets,
        summary=formats.summary(filled),
        is_incomplete=any(c.ours and c.ours.absent is Absence.NOT_RUN for c in filled.cells),
        sources=published.of_paper(name),
    )
