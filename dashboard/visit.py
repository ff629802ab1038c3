"""One request for a page: who asks, and the answer as HTML or as an export."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, model_validator

from ..api.context import Service, TheService
from ..api.guard import VOUCHED
from ..core.service.access import ANYONE, Caller
from ..report.table_formats import WRITERS
from . import links, session
from .rendering import render

_MEDIA_TYPES = {"csv": "text/csv", "md": "text/markdown", "tex": "text/x-tex"}


class Exportable(Protocol):
    @property
    def key(self) -> str: ...

    def written(self, suffix: str) -> str: ...


class Fields(BaseModel):
    """What a form sends. A field that was left blank has its default."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in given.items() if value != ""}


@dataclass(frozen=True)
class Visit:
    request: Request
    service: Service

    @property
    def caller(self) -> Caller:
        return self.request.scope.get(VOUCHED) or ANYONE

    @property
    def csrf_token(self) -> str:
        return session.csrf_token(self.request) if self.caller.token else ""

    @property
    def is_export(self) -> bool:
        return "export" in self.request.query_params

    def changed(self, **changes: object) -> str:
        """This page's address, with some of its state changed."""
        query = self.request.query_params
        state = {name: [each for each in query.getlist(name) if each] or None for name in query}
        return links.to(self.request.url.path, **state | changes)

    def page(self, template: str, grids: Sequence[Exportable] = (), **values: object) -> Response:
        """Or with `?export=KEY.csv`, one of its grids."""
        by_key = {grid.key: grid for grid in grids}
        if not self.is_export:
            return HTMLResponse(render(template, visit=self, grids=by_key, **values))
        name = self.request.query_params["export"]
        key, _, suffix = name.rpartition(".")
        if key not in by_key or suffix not in WRITERS:
            tables, formats = ", ".join(by_key) or "none", ", ".join(WRITERS)
            reason = f"this page has no such export; its tables: {tables}; formats: {formats}"
            raise HTTPException(404, reason)
        attachment = {"Content-Disposition": f'attachment; filename="pqrig-{name}"'}
        return Response(by_key[key].written(suffix), 200, attachment, _MEDIA_TYPES[suffix])


async def _visit(request: Request, service: TheService) -> Visit:
    return Visit(request, service)


TheVisit = Annotated[Visit, Depends(_visit)]
