"""The papers, and each one's tables beside the stored results. Nothing is run from here."""

from fastapi import APIRouter, HTTPException, Response

from ...core.service.tasks import Line
from ...db import summaries
from ...papers.cells import Absence, Filled
from ...papers.fill import from_store
from ...papers.output import formats
from ...papers.output.tables import for_page
from ...papers.paper import papers
from ...report import links
from ...report.table import Cell, Table, columns
from .. import published
from ..context import Export, ThePageContext

router = APIRouter()

_FORMATS = {suffix: name for name, suffix in formats.SUFFIXES.items()}


@router.get("/papers")
def index(context: ThePageContext) -> Response:
    printed = [
        [
            Cell(name, "name", links.paper(name)),
            Cell(paper.citation, "prose"),
            Cell(len(paper.description.tables)),
            Cell(len(paper.figures)),
        ]
        for name, paper in papers().items()
    ]
    with context.service.store.reading() as connection:
        files = summaries.imported_environments(connection, context.caller)
    imported = [
        [
            Cell(file.id[:8], "mono", links.published(file.id)),
            Cell(f"{file.target}, {file.counter}", "prose"),
            Cell(file.machine, "prose"),
            Cell(file.implementations),
        ]
        for file in files
    ]
    headings = columns("environment", "origin", "machine", "implementations")
    tables = [
        Table(columns("paper", "citation", "tables", "figures"), printed, "Publications", "papers"),
        Table(headings, imported, "Imported figures", "imported"),
    ]
    return context.page("papers.html", tables)


@router.get("/papers/{name}")
def paper(context: ThePageContext, name: Line) -> Response:
    if name not in papers():
        raise HTTPException(404, f"there is no paper {name}; there are: {', '.join(papers())}")
    with context.service.store.reading() as connection:
        filled = from_store(papers()[name], connection, context.caller)
    tables = [for_page(table) for table in filled.tables]
    exports = {name: _export(filled)}
    for shown, table in zip(tables, filled.tables, strict=True):
        alone = filled.model_copy(update={"tables": (table,), "provenance": table.provenance})
        exports[shown.key] = _export(alone)
    return context.page(
        "paper.html",
        tables,
        exports,
        paper=filled,
        summary=formats.summary(filled),
        is_incomplete=any(c.ours and c.ours.absent is Absence.NOT_RUN for c in filled.cells),
        sources=published.of_paper(name),
    )


def _export(filled: Filled) -> Export:
    """The same as `pqrig reproduce` writes."""
    return lambda suffix: formats.WRITERS[_FORMATS[suffix]](filled)
