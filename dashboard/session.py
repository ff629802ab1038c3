"""Signing in and out. The session's cookie counts on the pages, and never in the API."""

import hashlib
import hmac

from fastapi import APIRouter, HTTPException, Request, Response

from ..api.context import Service, TheCaller, TheService, unauthorised
from ..api.guard import READ_METHODS
from ..core.service.access import Caller
from ..db import tokens
from .rendering import go_to

router = APIRouter()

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


@router.post("/sign-in")
def sign_in(service: TheService, request: Request, bearer: TheCaller) -> Response:
    """The token comes in a header, which no other site's page can send: nobody is signed in
    against their will."""
    if not bearer.token:
        raise unauthorised("signing in needs a token")
    with service.store.writing() as connection:
        tokens.end_session(connection, request.cookies.get(COOKIE, ""))
        secret = tokens.begin_session(connection, bearer.token)
    # Behind a proxy, only the browser knows whether it used TLS.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    seconds = int(tokens.SESSION_LIFETIME.total_seconds())
    response = go_to("/submit")
    response.set_cookie(COOKIE, secret, seconds, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(service: TheService, request: Request) -> Response:
    with service.store.writing() as connection:
        tokens.end_session(connection, request.cookies.get(COOKIE, ""))
    response = go_to("/")
    response.delete_cookie(COOKIE)
    return response
