"""What a write must pass before its body is read: a token, that token's rate, and the size."""

from fastapi import HTTPException
from fastapi.security.utils import get_authorization_scheme_param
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


class Guard:
    """A route cannot do this, since FastAPI reads a whole body before it calls any of its code."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._limit = service.policy.upload_mib << 20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in READ_METHODS:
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
            await run_in_threadpool(self._admit, scope)
        except (HTTPException, StoreError) as error:
            await errors.error_response(error)(scope, receive, send)
        else:
            await self._app(scope, counting, send)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        scheme, credential = get_authorization_scheme_param(headers.get("authorization"))
        bearer = credential if scheme.lower() == "bearer" else None
        caller: Caller = scope.get(IDENTIFIED_CALLER) or self._service.identify(bearer)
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
