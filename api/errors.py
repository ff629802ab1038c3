"""The body of every error response is `{"detail": "a sentence"}`."""

import logging

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ..core.errors import InputError
from ..core.text import excerpt
from ..db.store import StoreError

logger = logging.getLogger(__name__)


def error_response(error: HTTPException | StoreError) -> Response:
    if isinstance(error, StoreError):
        logger.error("%s", error)  # it names the database, so it goes only to the log
        error = HTTPException(503, "the database is out of reach; try again", {"Retry-After": "2"})
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


def install(app: FastAPI) -> None:
    for kind in (InputError, RequestValidationError, StoreError):
        app.add_exception_handler(kind, _refuse)


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, StoreError):
        return error_response(error)
    reason = str(error)
    if isinstance(error, RequestValidationError):
        reason = "; ".join(
            f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}"
            for each in error.errors()[:5]
        )
    return error_response(HTTPException(422, excerpt(reason, width=1000)))
