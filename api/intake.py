"""Queuing and cancelling submissions. What can be refused at once is refused here."""

import hashlib
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from fastapi import HTTPException

from ..core.catalog import DEFAULT_TARGETS, Architecture
from ..core.errors import InputError
from ..core.results import BUNDLED_OWNER
from ..core.service.access import Caller
from ..core.service.tasks import SourceRef, SubmitOptions, TargetInfo, TaskSpec
from ..core.text import counted, folded
from ..db import fleet, references, submissions
from ..db.references import Reference
from ..runner.engine.gate import counterpart
from ..runner.sources import bundled
from ..runner.sources.description import Implementation
from ..runner.sources.packing import Package
from ..runner.sources.subjects import resolve, unknown_name
from . import queries
from .context import Service

MAX_IMPLEMENTATIONS = 100

_MAX_LABEL = 200
_unpacking = threading.Semaphore(2)

Archive = tuple[str, bytes]
"""A file's name and content."""


@dataclass(frozen=True)
class _Found:
    """What is kept of an implementation, whose sources may be large."""

    label: str
    architecture: Architecture | None
    pick: SourceRef
    reference: SourceRef | None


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
        registered = references.by_folded_name(connection)
    offers = [*(offer for runner in runners for offer in runner.offers), *service.built_in_targets]
    targets = _targets(order, {offer.target: offer for offer in offers}, caller)
    with _unpacking:
        work = list(_work(owner, order, packages, targets, registered))
    if not work:
        names = " or ".join(target.target for target in targets)
        compilers = ", with these compilers" if order.cc else ""
        raise InputError(f"none of it is for {names}{compilers}")
    draft = submissions.NewSubmission(owner, order, picks, [p.data for p in packages], work)

    with service.store.writing() as connection:
        submissions.lock(connection)
        if key and (earlier := submissions.by_idempotency_key(connection, owner, key)):
            return _require_same_submission(earlier, fingerprint), False
        _require_room(service, submissions.open_tasks(connection), owner, len(work))
        return submissions.add(connection, draft, key, fingerprint), True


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


def _require_room(service: Service, queued: Mapping[str, int], owner: str, count: int) -> None:
    policy = service.policy
    for whose, depth, limit in (
        ("the queue", sum(queued.values()), policy.queue_depth),
        (f"{owner}'s part of the queue", queued.get(owner, 0), policy.queue_depth_per_owner),
    ):
        if depth + count > limit:
            reason = f"{whose} holds {counted(depth, 'task')}, and {count:,} more pass its limit"
            raise HTTPException(429, f"{reason} of {limit:,}", {"Retry-After": "60"})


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


def _work(
    owner: str,
    order: SubmitOptions,
    packages: Sequence[Package],
    targets: Sequence[TargetInfo],
    registered: Mapping[str, Reference],
) -> Iterator[tuple[str, TaskSpec]]:
    found = _bundled(order) if order.bundled else _in_package(packages[0], order, registered)
    is_gated = len(packages) > 1
    bases = _in_package(packages[1], order, registered) if is_gated else []
    for each in found:
        position = counterpart([base.label for base in bases], each.label, len(found) == 1)
        for target in targets:
            fits = each.architecture in (None, target.architecture)
            if fits and order.request(target.target):
                spec = TaskSpec(
                    owner=owner,
                    target=target.target,
                    order=order,
                    code=each.pick,
                    is_gated=is_gated,
                    base=None if position is None else bases[position].pick,
                    reference=each.reference,
                )
                yield each.label, spec


def _bundled(order: SubmitOptions) -> list[_Found]:
    subject = order.bundled or ""
    # A name, never a path on this machine.
    if subject.startswith((".", "/")) or not bundled.matching(subject):
        raise unknown_name(subject)
    return [
        _Found(each.label, each.architecture, SourceRef(upload=None, subject=each.label), None)
        for each in resolve([subject], order.only, None)
    ]


def _in_package(
    package: Package, order: SubmitOptions, registered: Mapping[str, Reference]
) -> list[_Found]:
    upload = submissions.digest(package.data)

    def kept(implementation: Implementation) -> _Found:
        name, words = implementation.scheme.name, implementation.arguments
        if bundled.of_set(name) and not implementation.is_of_bundled_scheme:
            raise InputError(
                f"{name} is a bundled scheme's name; rename it, or implement that scheme"
            )
        if len(implementation.label) > _MAX_LABEL:
            raise InputError(f"its name is longer than the limit of {_MAX_LABEL} characters")
        only = (words[2],) if words[1:2] == ("--only",) else ()
        pick = SourceRef(upload=upload, subject=package.name, only=only, scheme=order.scheme)
        reference = None if implementation.is_of_bundled_scheme else registered.get(folded(name))
        label = f"{reference.name if reference else name}/{implementation.name}"
        return _Found(label, implementation.architecture, pick, reference and reference.pick)

    found = list(islice(map(kept, package.implementations(order.scheme)), MAX_IMPLEMENTATIONS + 1))
    if len(found) > MAX_IMPLEMENTATIONS:
        raise InputError(
            f"{package.name} holds more than the limit of {MAX_IMPLEMENTATIONS} implementations; "
            "choose some with `only`"
        )
    return found
