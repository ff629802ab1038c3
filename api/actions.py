"""The changes to a submission that routes and pages share. Only its owner or an admin may ask."""

from dataclasses import replace

from fastapi import HTTPException

from ..core.service.access import Caller
from ..db import submissions
from . import intake, queries
from .context import Service


def cancel(service: Service, caller: Caller, submission: str) -> None:
    _require_owner(service, caller, submission)
    with service.store.writing() as connection:
        submissions.cancel(connection, submission)


def rerun(
    service: Service, caller: Caller, submission: str, key: str | None = None
) -> tuple[str, bool]:
    """The id of a submission with the same owner, archives and options, and whether it is new."""
    owner = _require_owner(service, caller, submission)
    with service.store.reading() as connection:
        archives = submissions.archives(connection, submission)
        options = submissions.task_options(connection, submission)
    return intake.submit(service, replace(caller, owner=owner), options, archives, key)


def _require_owner(service: Service, caller: Caller, submission: str) -> str:
    owner = queries.load_submission(service, caller, submission).owner
    if not caller.acts_for(owner):
        raise HTTPException(403, f"this submission is {owner}'s")
    return owner
