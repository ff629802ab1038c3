"""What a request must pass before its body is read: a write its token, rate and size, and an
anonymous read its rate."""

import time
from contextlib import suppress

from fastapi import HTTPException
from fastapi.security.utils import get_authorization_scheme_param
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.service.access import Caller
from ..db import tokens
from ..db.store import StoreError
from . import errors
from .context import Service, unauthorised

IDENTIFIED_CALLER = "pqrig.caller"
"""The key under which an outer middleware may put a caller that it has identified itself."""
READ_METHODS = ("GET", "HEAD", "OPTIONS")

_NOT_RATE_LIMITED = ("/cancel", "/sign-out")
"""Whoever flooded the queue can still clear it, and sign out."""
_FREE_TO_READ = ("/healthz", "/readyz", "/static/")


class Guard:
    """A route cannot do this, since FastAPI reads a whole body before it calls any of its code."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._limit = service.policy.upload_mib << 20
        self._readers = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._require_within_limit(received)
            return message

        try:
            is_read = scope["method"] in READ_METHODS
            await run_in_threadpool(self._admit_read if is_read else self._admit_write, scope)
        except (HTTPException, StoreError) as error:
            await errors.error_response(error)(scope, receive, send)
        else:
            await self._app(scope, counting, send)

    def _caller(self, scope: Scope) -> Caller:
        header = Headers(scope=scope).get("authorization")
        scheme, credential = get_authorization_scheme_param(header)
        bearer = credential if scheme.lower() == "bearer" else None
        return scope.get(IDENTIFIED_CALLER) or self._service.identify(bearer)

    def _admit_read(self, scope: Scope) -> None:
        with suppress(HTTPException):  # a wrong token is counted as none, and refused by the route
            if scope["path"].startswith(_FREE_TO_READ) or self._caller(scope).token:
                return
        rate = RateLimitItemPerMinute(self._service.policy.reads_per_minute)
        address = (scope.get("client") or [""])[0]
        if not self._readers.hit(rate, address):
            end = self._readers.get_window_stats(rate, address).reset_time
            seconds = str(max(int(end - time.time()), 0) + 1)
            reason = (
                f"this address has made its {rate.amount:,} reads of the minute; "
                f"wait {seconds} s, or use a token"
            )
            raise HTTPException(429, reason, {"Retry-After": seconds})

    def _admit_write(self, scope: Scope) -> None:
        headers, caller = Headers(scope=scope), self._caller(scope)
        if not caller.token:
            raise unauthorised("this needs a token, as `Authorization: Bearer TOKEN`")
        if (length := headers.get("content-length", "")).isdecimal():
            self._require_within_limit(int(length[:20]))
        if caller.is_admin or scope["path"].endswith(_NOT_RATE_LIMITED):
            return
        rate = self._service.policy.writes_per_hour
        with self._service.store.writing() as connection:
            if wait := tokens.count_write(connection, caller.token, rate):
                seconds = str(int(wait.total_seconds()) + 1)
                reason = f"this token has made its {rate:,} writes of the hour; wait {seconds} s"
                raise HTTPException(429, reason, {"Retry-After": seconds})

    def _require_within_limit(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(413, f"the request is over the limit of {self._limit >> 20} MiB")
