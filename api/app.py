"""The application."""

import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ..core.errors import InputError
from ..core.service.policy import Policy
from ..db.store import Store, StoreError
from ..runner.engine.rig import open_rig
from . import maintenance
from .context import Service, refusals
from .errors import error_response
from .guard import Guard
from .routes import deletions, fleet, monitoring, runs, schemes, submissions

PREFIX = "/api/v1"
LOOPBACK = ("127.0.0.1", "localhost", "::1", "[::1]")

logger = logging.getLogger(__name__)


def create_app(store: Store, policy: Policy, loopback_only: bool = False) -> FastAPI:
    with open_rig([], confined=False) as rig:
        service = Service(store, policy, rig.describe_targets())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncGenerator[None]:
        with maintenance.run_in_background(service):
            yield

    app = FastAPIOffline(
        title="pqrig",
        summary="Benchmarks and checks post-quantum signatures. Every write needs a token.",
        version=version("pqrig"),
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=f"{PREFIX}/docs",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.state.service = service
    for routes in (submissions, runs, deletions, schemes, fleet):
        app.include_router(routes.router, prefix=PREFIX, responses=refusals(401, 422, 429, 503))
    app.include_router(monitoring.router)
    for kind in (InputError, RequestValidationError, StoreError):
        app.add_exception_handler(kind, lambda _, error: error_response(error))
    app.add_middleware(Guard, service)
    app.middleware("http")(_log_request)
    if loopback_only:  # or a web page could reach it through a name of its own
        app.add_middleware(TrustedHostMiddleware, LOOPBACK)
    return app


async def _log_request(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    start = time.monotonic()
    response = await answer(request)
    # A log that quotes a submitter's source must not be taken for a page.
    response.headers["X-Content-Type-Options"] = "nosniff"
    fields = {"method": request.method, "path": request.url.path, "status": response.status_code}
    is_routine = request.method == "GET" and response.status_code < 400
    fields["milliseconds"] = round((time.monotonic() - start) * 1000)
    logger.log(logging.DEBUG if is_routine else logging.INFO, "request", extra=fields)
    return response
