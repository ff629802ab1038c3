"""The body of every error response is `{"detail": "a sentence"}`."""

import logging

from fastapi import HTTPException, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ..core.text import excerpt
from ..db.store import StoreError

logger = logging.getLogger(__name__)


def error_response(error: Exception) -> Response:
    if isinstance(error, StoreError):
        logger.error("%s", error)  # it names the database, so it goes only to the log
        error = HTTPException(503, "the database is out of reach; try again", {"Retry-After": "2"})
    elif not isinstance(error, HTTPException):
        error = HTTPException(422, excerpt(_reason(error), width=1000))
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


def _reason(error: Exception) -> str:
    if not isinstance(error, RequestValidationError):
        return str(error)
    return "; ".join(
        f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}"
        for each in error.errors()[:5]
    )
