"""The cookie of a signed-in browser. It counts on the pages, and never in the API."""

import hashlib
import hmac

from fastapi import HTTPException, Request, Response

from ..api.context import Service
from ..api.guard import READ_METHODS
from ..core.service.access import Caller
from ..db import tokens

COOKIE, CSRF_HEADER = "pqrig_session", "X-CSRF-Token"


def csrf_token(request: Request) -> str:
    """Only a page of ours knows it, and it does not give the cookie away."""
    return hashlib.sha256(f"csrf {request.cookies.get(COOKIE, '')}".encode()).hexdigest()


def caller(service: Service, request: Request) -> Caller | None:
    """None without a live session, and for a request that brings a token instead."""
    if COOKIE not in request.cookies or "authorization" in request.headers:
        return None
    with service.store.reading() as connection:
        found = tokens.authenticate_session(connection, request.cookies[COOKIE])
    if request.method not in READ_METHODS:
        if not found:
            raise HTTPException(401, "your session has ended; sign in again")
        given = request.headers.get(CSRF_HEADER, "")
        if not hmac.compare_digest(given.encode(), csrf_token(request).encode()):
            raise HTTPException(403, "this did not come from a current page of pqrig; reload it")
    return found


def begin(service: Service, request: Request, token: str, response: Response) -> None:
    with service.store.writing() as connection:
        tokens.end_session(connection, request.cookies.get(COOKIE, ""))
        secret = tokens.begin_session(connection, token)
    # Behind a proxy, only the browser knows whether it used TLS.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    seconds = int(tokens.SESSION_LIFETIME.total_seconds())
    response.set_cookie(COOKIE, secret, seconds, secure=secure, httponly=True, samesite="lax")


def end(service: Service, request: Request, response: Response) -> None:
    with service.store.writing() as connection:
        tokens.end_session(connection, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)
