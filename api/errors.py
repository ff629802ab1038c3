"""The body of every error response is `{"detail": "a sentence"}`."""

import logging

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError

from ..core.errors import InputError
from ..core.text import excerpt
from ..db.store import StoreError

logger = logging.getLogger(__name__)


def unavailable(error: StoreError) -> HTTPException:
    """The cause names the database, so it goes only to the log."""
    logger.error("%s", error)
    return HTTPException(503, "the database is out of reach; try again", {"Retry-After": "2"})


def install(app: FastAPI) -> None:
    for kind in (InputError, RequestValidationError, StoreError):
        app.add_exception_handler(kind, _refuse)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, StoreError):
        return await http_exception_handler(request, unavailable(error))
    reason = str(error)
    if isinstance(error, RequestValidationError):
        reason = "; ".join(
            f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}"
            for each in error.errors()[:5]
        )
    return await http_exception_handler(request, HTTPException(422, excerpt(reason, width=1000)))
