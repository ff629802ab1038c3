"""What a job returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...core.catalog import FindingKind
from ...core.results import CallStacks, Finding, Metric, Series, Status
from ..harness import printed
from ..harness.target import Reply


@dataclass(frozen=True)
class Outcome:
    status: Status
    detail: str
    findings: Sequence[Finding] = ()
    metrics: Sequence[Metric] = ()
    samples: Sequence[Series] = ()
    profiles: Sequence[CallStacks] = ()
    self_declared: bool = False
    conditions: Mapping[str, str] = field(default_factory=dict[str, str])
    """For the run's provenance."""

    @classmethod
    def of(
        cls,
        detail: str,
        findings: Sequence[Finding] = (),
        metrics: Sequence[Metric] = (),
        samples: Sequence[Series] = (),
    ) -> "Outcome":
        """A pass with `detail`, unless one of the findings is a failure, or is for review."""
        for severity, status in (("failure", Status.FAIL), ("review", Status.INCONCLUSIVE)):
            if first := next((each for each in findings if each.severity == severity), None):
                return cls(status, first.message.partition("\n")[0], findings, metrics, samples)
        return cls(Status.PASS, detail, findings, metrics, samples)


def target_notes(replies: Iterable[Reply], operation: str) -> list[Finding]:
    messages = dict.fromkeys(
        message
        for reply in replies
        for message in (*reply.notes, *[printed.NOTE] * bool(reply.printed))
    )
    return [note(FindingKind.TARGET, f"{operation}: {message}", operation) for message in messages]


def review(kind: FindingKind, message: str, operation: str | None = None) -> Finding:
    return Finding(kind=kind, message=message, severity="review", operation=operation)


def note(kind: FindingKind, message: str, operation: str | None = None) -> Finding:
    return Finding(kind=kind, message=message, severity="note", operation=operation)
