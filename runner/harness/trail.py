"""Which call a finding is about. It is kept only while a debugger is to stop at that call."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...core.results import Finding
from ..build.platform import Flavour

if TYPE_CHECKING:
    from .target import Call


@dataclass(frozen=True)
class Batch:
    owner: object
    """Whose calls they are, since a reference makes some too."""
    flavour: Flavour
    calls: "Sequence[Call]"


@dataclass(frozen=True)
class Trail:
    batches: list[Batch]
    blamed: "dict[Finding, tuple[Call, int]]"
    """Each with its call, and with how many batches had been begun by then."""


_KEPT = ContextVar[Trail | None]("trail", default=None)


@contextmanager
def kept() -> Generator[Trail]:
    token = _KEPT.set(trail := Trail([], {}))
    try:
        yield trail
    finally:
        _KEPT.reset(token)


def note_batch(owner: object, flavour: Flavour, calls: "Sequence[Call]") -> None:
    if trail := _KEPT.get():
        trail.batches.append(Batch(owner, flavour, calls))


def blame(finding: Finding, call: "Call | None") -> Finding:
    if call and (trail := _KEPT.get()):
        trail.blamed.setdefault(finding, (call, len(trail.batches)))
    return finding
