"""Queuing, cancelling and deleting submissions. What can be refused at once is refused here."""

import hashlib
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fastapi import HTTPException

from ..core.catalog import DEFAULT_TARGETS
from ..core.errors import InputError
from ..core.results import BUNDLED_OWNER
from ..core.service.access import Caller
from ..core.service.expansion import expand
from ..core.service.tasks import Listing, SourceRef, SubmitOptions, TargetInfo, TaskSpec
from ..core.source_options import SourceOptions
from ..db import deletion, fleet, notifications, references, submissions
from ..runner.sources import bundled
from ..runner.sources.discovery import Reading
from ..runner.sources.listing import listed
from ..runner.sources.packing import Package
from ..runner.sources.reader import ReadLog
from ..runner.sources.subjects import resolve, unknown_name
from . import queries
from .context import Service

_unpacking = threading.Semaphore(2)

Archive = tuple[str, bytes]
"""A file's name and content."""


def submit(
    service: Service,
    caller: Caller,
    order: SubmitOptions,
    archives: Sequence[Archive],
    key: str | None,
) -> tuple[str, bool]:
    """The submission's id, and whether it is new. A second archive is the base."""
    owner = BUNDLED_OWNER if order.bundled else caller.owner or ""
    if order.bundled and not caller.is_admin:
        raise HTTPException(403, "only an admin may queue bundled code")
    if bool(order.bundled) == bool(archives):
        raise InputError("send an archive, or else name a bundled subject")
    picked = order.only, order.only if order.base_only is None else order.base_only
    packages = [
        Package(_safe_name(name), data, only)
        for (name, data), only in zip(archives, picked, strict=False)
    ]
    picks = [SourceRef(upload=submissions.digest(p.data), subject=p.name) for p in packages]
    parts = order.model_dump_json(), [(p.name, submissions.digest(p.data)) for p in packages]
    fingerprint = hashlib.sha256(repr(parts).encode()).hexdigest()

    with service.store.reading() as connection:
        if key and (earlier := submissions.by_idempotency_key(connection, owner, key)):
            return _require_same_submission(earlier, fingerprint), False
        runners = fleet.load(connection, service.policy.patience)
        registered = references.picks(connection)
    offers = [*(offer for runner in runners for offer in runner.offers), *service.built_in_targets]
    targets = _targets(order, {offer.target: offer for offer in offers}, caller)
    whole = _whole(owner, order, packages, targets)
    with _unpacking:
        listing = _listing(order, packages)
    work = expand(whole, listing, registered) if listing else [(f"{packages[0].name}/*", whole)]
    draft = submissions.NewSubmission(owner, order, picks, [p.data for p in packages], work)

    with service.store.writing() as connection:
        submissions.lock(connection)
        if key and (earlier := submissions.by_idempotency_key(connection, owner, key)):
            return _require_same_submission(earlier, fingerprint), False
        if refusal := service.policy.refusal(submissions.open_tasks(connection), owner, len(work)):
            raise HTTPException(429, refusal, {"Retry-After": "60"})
        submission = submissions.add(connection, draft, key, fingerprint)
        notifications.add(connection, submission, service.policy.webhooks)
        return submission, True


def cancel(service: Service, caller: Caller, submission: str) -> None:
    _require_owner(service, caller, submission)
    with service.store.writing() as connection:
        submissions.cancel(connection, submission)


def delete(service: Service, caller: Caller, kind: deletion.Kind, prefix: str) -> tuple[str, int]:
    """Returns its whole id, and how many runs went."""
    with service.store.writing() as connection:
        found = [each for each in deletion.find(connection, caller, prefix) if each.kind == kind]
        if not found:
            raise HTTPException(404, f"there is no {kind} {prefix}")
        what, *others = found
        if others:
            raise InputError(f"several ids begin with {prefix}; give more of it")
        if not (caller.is_admin or (what.owner and caller.acts_for(what.owner))):
            raise HTTPException(
                403, f"only {'its owner or ' * bool(what.owner)}an admin may delete it"
            )
        return what.id, deletion.remove(connection, what)


def rerun(
    service: Service, caller: Caller, submission: str, key: str | None = None
) -> tuple[str, bool]:
    """The id of a submission with the same owner, archives and options, and whether it is new."""
    owner = _require_owner(service, caller, submission)
    with service.store.reading() as connection:
        archives = submissions.archives(connection, submission)
        options = submissions.task_options(connection, submission)
    return submit(service, replace(caller, owner=owner), options, archives, key)


def _require_owner(service: Service, caller: Caller, submission: str) -> str:
    """Only its owner or an admin may change a submission."""
    owner = queries.load_submission(service, caller, submission).owner
    if not caller.acts_for(owner):
        raise HTTPException(403, f"this submission is {owner}'s")
    return owner


def _require_same_submission(earlier: tuple[str, str], fingerprint: str) -> str:
    if earlier[1] != fingerprint:
        raise HTTPException(409, "this idempotency key was used for a different submission")
    return earlier[0]


def _safe_name(name: str) -> str:
    """It becomes a file's name, and that of an implementation that has no folder of its own."""
    last = re.split(r"[/\\]", name)[-1]
    kept = re.sub(r"[^\w .+-]", "_", last).lstrip(".- ")
    return kept.encode()[-200:].decode(errors="ignore") or "archive"


def _targets(
    order: SubmitOptions, known: Mapping[str, TargetInfo], caller: Caller
) -> list[TargetInfo]:
    order.selected_jobs()
    order.builds()
    names = dict.fromkeys(name.lower() for name in order.targets or DEFAULT_TARGETS)
    for name in names:
        if name not in known:
            raise InputError(f"unknown target {name}; there are: {', '.join(sorted(known))}")
        if known[name].board and not caller.may_use_boards:
            raise HTTPException(403, f"{name} is a board, and this token was made without --boards")
    return [known[name] for name in names]


def _source_options(order: SubmitOptions) -> tuple[SourceOptions, SourceOptions]:
    """Of the archive, and of its base."""
    return order.source, order.base_source or order.source


def _whole(
    owner: str, order: SubmitOptions, packages: Sequence[Package], targets: Sequence[TargetInfo]
) -> TaskSpec:
    """As a task, it lists the archives. That needs no board, so it avoids their queues."""
    code, *base = [
        SourceRef(
            upload=submissions.digest(each.data),
            subject=each.name,
            only=each.only,
            scheme=order.scheme,
            options=options,
        )
        for each, options in zip(packages, _source_options(order), strict=False)
    ] or [SourceRef(upload=None, subject=order.bundled or "")]
    return TaskSpec(
        owner=owner,
        target=min(targets, key=lambda each: each.board).target,
        order=order,
        code=code,
        is_gated=bool(base) or order.proposal,
        base=base[0] if base else None,
        lists_for=tuple(each.target for each in targets),
    )


def _listing(order: SubmitOptions, packages: Sequence[Package]) -> Listing | None:
    """None if that takes a build system or a compiler, which only a runner may start."""
    if subject := order.bundled:
        # A name, never a path on this machine.
        if subject.startswith((".", "/")) or not bundled.matching(subject):
            raise unknown_name(subject)
        if order.source != SourceOptions():
            raise InputError("bundled code is built as it is; send a copy to vary it")
        return Listing(found=listed(subject, resolve([subject], order.only, None, Reading())))
    log = ReadLog()
    found, *bases = (
        listed(each.name, each.implementations(order.scheme, Reading(options, log=log)))
        for each, options in zip(packages, _source_options(order), strict=False)
    )
    return None if log.needs_survey else Listing(found=found, bases=bases[0] if bases else ())
