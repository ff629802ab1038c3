"""What every route may ask for: the service, and who is calling."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import Histogram
from pydantic import BaseModel

from ..core.results import FORMAT
from ..core.service.access import ANYONE, Caller
from ..core.service.policy import Policy
from ..core.service.tasks import TargetInfo
from ..db import tokens
from ..db.store import Store


def _histogram(name: str, about: str) -> Histogram:
    buckets = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
    return Histogram(name, about, ["target"], registry=None, buckets=buckets)


@dataclass(frozen=True)
class Service:
    store: Store
    policy: Policy
    built_in_targets: Sequence[TargetInfo]
    task_seconds: Histogram = field(
        default_factory=partial(_histogram, "pqrig_task_seconds", "How long an attempt took.")
    )
    wait_seconds: Histogram = field(
        default_factory=partial(_histogram, "pqrig_wait_seconds", "From submission to attempt.")
    )

    def identify(self, credential: str | None) -> Caller:
        if credential is None:
            return ANYONE
        with self.store.reading() as connection:
            if not (caller := tokens.authenticate(connection, credential)):
                raise unauthorised("the token is unknown, or was revoked")
        return caller


class Document(BaseModel):
    format: int = FORMAT


class Refusal(BaseModel):
    detail: str


def unauthorised(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's documentation."""
    return {status: {"model": Refusal} for status in statuses}


async def _service(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _caller(service: TheService, bearer: _Bearer) -> Caller:
    return service.identify(bearer and bearer.credentials)


TheCaller = Annotated[Caller, Depends(_caller)]


async def _admin(caller: TheCaller) -> Caller:
    if not caller.is_admin:
        raise HTTPException(403, "this needs an admin's token")
    return caller


Admin = Annotated[Caller, Depends(_admin)]

ID = r"^[0-9a-f]{1,32}$"
Id = Annotated[str, Path(pattern=ID)]
Limit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str | None, Query(pattern=ID, description="The `next` of the page before.")]
Offset = Annotated[int, Query(alias="cursor", ge=0, description="The `next` of the page before.")]

Item = TypeVar("Item")


def paged(items: Sequence[Item], offset: int, limit: int) -> tuple[list[Item], int | None]:
    """A page of a short list, and the cursor of the next."""
    end = offset + limit
    return list(items[offset:end]), end if end < len(items) else None
