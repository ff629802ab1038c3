"""Two or more runs against the first."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import StringConstraints

from ...api import queries
from ...api.context import ID
from ...core.errors import InputError
from ...report.comparison_view import MOST_COMPARED, Comparison
from ..context import ThePageContext

router = APIRouter()

_Ids = Annotated[list[Annotated[str, StringConstraints(pattern=ID)]] | None, Query()]


@router.get("/compare")
def compare(context: ThePageContext, run: _Ids = None) -> Response:
    ids = list(dict.fromkeys(run or ()))
    if len(ids) > MOST_COMPARED:
        raise InputError(f"{len(ids)} runs are more than the limit of {MOST_COMPARED}")
    if len(ids) < 2:
        return context.page("compare.html", comparison=None)
    comparison = Comparison(
        [queries.load_run(context.service, context.caller, each) for each in ids]
    )
    bases = {
        name: context.changed(run=list(dict.fromkeys([each.id, *ids])))
        for name, each in list(comparison.runs.items())[1:]
    }
    return context.page(
        "compare.html", [comparison.ratios, comparison.figures], comparison=comparison, bases=bases
    )
