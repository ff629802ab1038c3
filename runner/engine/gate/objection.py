"""What each part of the gate returns."""

from dataclasses import dataclass

from ....core.catalog import FindingKind
from ....core.results import Finding, Location
from ....core.service.tasks import Thresholds


@dataclass(frozen=True)
class Objection:
    name: str
    """As --accept takes it."""
    kind: FindingKind
    message: str
    operation: str | None = None
    location: Location | None = None
    is_proven: bool = True
    remedy: str = ""
    """The line of pqrig.toml that would allow it for good."""

    def finding(self, thresholds: Thresholds) -> Finding:
        once = f"--accept {self.name}"
        if thresholds.accepts(self.name):
            severity, message = "note", f"accepted: {self.message}"
        else:
            severity = "failure" if self.is_proven else "review"
            remedy = f"{self.remedy} in the base's pqrig.toml, or once with " * bool(self.remedy)
            message = f"{self.message}\n  To allow it: {remedy}{once}"
        return Finding(
            kind=self.kind,
            message=message,
            severity=severity,
            operation=self.operation,
            location=self.location,
        )
