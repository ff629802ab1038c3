"""Deleting a run, a submission or an import."""

from typing import Annotated

from fastapi import APIRouter, Path

from ...db.deletion import ID_PREFIX, Kind
from .. import intake
from ..context import Document, TheCaller, TheService, refusals

router = APIRouter(responses=refusals(403, 404))

_Id = Annotated[str, Path(pattern=ID_PREFIX, description="Its first eight digits will do.")]


class Deleted(Document):
    kind: Kind
    id: str
    runs: int


@router.delete("/runs/{id}", tags=["runs"])
def delete_run(service: TheService, caller: TheCaller, id: _Id) -> Deleted:
    """For its owner and admins. Its submission keeps its exit status, unless that was 0."""
    key, count = intake.delete(service, caller, "run", id)
    return Deleted(kind="run", id=key, runs=count)


@router.delete("/submissions/{id}", tags=["submissions"])
def delete_submission(service: TheService, caller: TheCaller, id: _Id) -> Deleted:
    """With its tasks, runs and archives. For its owner and admins."""
    key, count = intake.delete(service, caller, "submission", id)
    return Deleted(kind="submission", id=key, runs=count)


@router.delete("/imports/{id}", tags=["runs"])
def delete_import(service: TheService, caller: TheCaller, id: _Id) -> Deleted:
    """All the published figures of one environment. For admins."""
    key, count = intake.delete(service, caller, "import", id)
    return Deleted(kind="import", id=key, runs=count)
