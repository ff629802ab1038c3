"""Who is asking, and what they may see of a run."""

from dataclasses import dataclass
from typing import Literal

from ..results import BUNDLED_OWNER, Check, Finding, Run, Status
from ..text import counted

Role = Literal["submitter", "admin", "runner"]

_WITHHELD = "only the owner and admins may read this"


@dataclass(frozen=True)
class Caller:
    token: str | None = None
    """Its id, which is no secret."""
    owner: str | None = None
    is_admin: bool = False
    may_use_boards: bool = False

    def acts_for(self, owner: str) -> bool:
        return self.is_admin or self.owner == owner

    def may_read_sources_of(self, owner: str) -> bool:
        return self.acts_for(owner) or owner == BUNDLED_OWNER


ANYONE = Caller()
OPERATOR = Caller(is_admin=True)
"""Whoever can open the store itself."""


def as_seen_by(caller: Caller, run: Run) -> Run:
    """Others get the verdicts and figures, and nothing that could quote the source."""
    if caller.may_read_sources_of(run.provenance.owner):
        return run
    checks = tuple(map(_redact, run.checks))
    return run.model_copy(update={"checks": checks, "profiles": (), "log": ""})


def _redact(check: Check) -> Check:
    # These details are in pqrig's own words. The others may be a compiler's or a sanitizer's.
    is_ours = check.status in (Status.PASS, Status.SKIPPED)
    count = f"{counted(len(check.findings), 'finding')}; " if check.findings else ""
    return Check(
        job=check.job,
        status=check.status,
        detail=check.detail if is_ours else count + _WITHHELD,
        findings=tuple(
            Finding(kind=each.kind, severity=each.severity, operation=each.operation, message="")
            for each in check.findings
        ),
        repeat=check.repeat,
        self_declared=check.self_declared,
    )
