"""What a submitter asks of the service, what that hands to a runner, and what it reports.

A `Submission`, with all that it holds, is public JSON.
"""

from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from .. import catalog
from ..catalog import Architecture
from ..errors import ExitStatus
from ..model import Record
from ..pairing import Outline
from ..request import CommonOptions, Request
from ..results import FullRun
from ..source_options import SourceOptions

_ONE_LINE = r"^[^\x00-\x1f\x7f-\x9f]+$"

Line = Annotated[str, StringConstraints(pattern=_ONE_LINE, max_length=300)]
Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9:._+-]{0,63}$")]
Compiler = Annotated[
    str, StringConstraints(pattern=r"^((gcc|clang)(-[0-9]{1,2})?|arm-none-eabi-gcc)$")
]
"""A runner starts this program outside its sandbox, so a submitter cannot name just any."""
MAX_LABEL = 200
MAX_PERCENT = 10_000
Percent = Annotated[float, Field(ge=0, le=MAX_PERCENT, allow_inf_nan=False)]


ACCEPTABLE = ("outputs", "waivers", "settings", "checks", "removal")
"""What the gate can be told to let pass, besides figures."""


class Thresholds(Record):
    """How far a revision may fall behind its base, where the base's budgets do not say."""

    slowdown: Percent = 5
    growth: Percent = 0
    """Of code, flash and RAM."""
    new_waivers: bool = False
    """The same as accepting `waivers`."""
    accept: Annotated[tuple[Word, ...], Field(max_length=100)] = ()

    def accepts(self, name: str) -> bool:
        """A figure may be named with its operation or without. Code and flash go together."""
        accepted = {*self.accept, *["waivers"] * self.new_waivers}
        figure, sizes = name.rpartition(".")[2], {catalog.CODE.name, catalog.FLASH.name}
        if figure == catalog.CODE.name:
            return any(each.rpartition(".")[2] in sizes for each in accepted)
        return not accepted.isdisjoint({name, figure, *(sizes if figure in sizes else ())})


class SubmitOptions(CommonOptions):
    """A submission's `order`. It narrows the limits of the options that `pqrig run` has too."""

    bundled: Line | None = None
    """A bundled subject to evaluate, in place of an archive. For admins."""
    only: Annotated[tuple[Line, ...], Field(max_length=100)] = ()
    base_only: Annotated[tuple[Line, ...], Field(max_length=100)] | None = None
    """What to pick from the base, if not the same."""
    scheme: Line | None = None
    source: SourceOptions = SourceOptions()
    base_source: SourceOptions | None = None
    """Those of the base, if not the same."""
    targets: Annotated[tuple[Word, ...], Field(max_length=16)] = ()
    jobs: Annotated[tuple[Word, ...], Field(max_length=16)] = ()
    cc: Annotated[tuple[Compiler, ...], Field(max_length=4)] = ()
    opt: Annotated[tuple[Word, ...], Field(max_length=4)] = ()
    budget: Annotated[float, Field(gt=0, le=100)] = 1
    timeout: Annotated[float, Field(gt=0, le=3600)] | None = None
    thresholds: Thresholds = Thresholds()
    """They apply if a base is sent too."""
    proposal: bool = False
    """It is gated, and so stays off the leaderboard, even though no base is sent."""
    repository: Line | None = None
    branch: Line | None = None
    commit: Line | None = None
    private: bool = False

    def request(self, target: str) -> Request | None:
        """What its task on this target runs. None if it names compilers, but none for there."""
        cpu = catalog.target(target).cpu
        compilers = [name for name in self.cc if catalog.cpu_of_compiler(name) == cpu]
        if self.cc and not compilers:
            return None
        common = self.model_dump(include=set(CommonOptions.model_fields))
        return Request.model_validate(common | {"targets": [target], "cc": compilers})


class SourceRef(Record):
    """One implementation in an upload."""

    upload: str | None
    """The archive's SHA-256, or None for bundled code."""
    subject: str
    """The archive's file name, or the bundled set/implementation."""
    only: tuple[str, ...] = ()
    scheme: str | None = None
    options: SourceOptions = SourceOptions()


class TaskSpec(Record):
    """One implementation on one target: all that a runner is told."""

    owner: str
    target: str
    order: SubmitOptions
    code: SourceRef
    is_gated: bool = False
    base: SourceRef | None = None
    """None, though it is gated, if the implementation is new."""
    has_vanished: bool = False
    """The revision lacks it, and `code` is of the base."""
    reference: SourceRef | None = None
    """Code that an admin registered as the reference of this scheme."""
    lists_for: tuple[str, ...] = ()
    """If any, it only lists what the uploads hold, which then gets tasks on these targets."""

    @property
    def uploads(self) -> list[str]:
        picks = (self.code, self.base, self.reference)
        return [pick.upload for pick in picks if pick and pick.upload]


class TaskError(Record):
    """Why a task has no runs."""

    message: str
    status: ExitStatus


class Found(Outline):
    """An implementation in an upload."""

    scheme: Annotated[str, StringConstraints(max_length=MAX_LABEL)]
    name: Annotated[str, StringConstraints(max_length=MAX_LABEL)]
    is_of_bundled_scheme: bool


class Listing(Record):
    found: tuple[Found, ...]
    bases: tuple[Found, ...] = ()


class TaskResult(Record):
    """What a runner hands back."""

    runs: tuple[FullRun, ...] = ()
    listing: Listing | None = None
    problem: TaskError | None = None


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DELIVERED = "delivered"
    """The runner is through, and the service has yet to store its runs."""
    DONE = "done"
    FAILED = "failed"
    """It has no runs. A task whose checks failed is done."""
    CANCELLED = "cancelled"


OPEN = (State.QUEUED, State.RUNNING, State.DELIVERED)


class TargetInfo(Record):
    """A target that a runner has."""

    target: str
    architecture: Architecture
    board: bool = False
    obstacle: str | None = None
    """Why it takes no work for it now."""


class BoardInfo(Record):
    name: str
    target: str
    out_of_service: str | None = None


class Task(Record):
    """One implementation on one target."""

    id: str
    label: str
    target: str
    state: State
    attempts: int
    runner: str | None
    started: AwareDatetime | None
    progress: float
    activity: str
    unattended: bool = Field(False, description="It is queued, and no runner offers its target.")
    log: str = Field(description="Empty for all but the owner and admins.")
    problem: TaskError | None


class Submission(Record):
    id: str
    owner: str
    created: AwareDatetime
    order: SubmitOptions
    state: State
    exit_status: ExitStatus | None = Field(description="As of `pqrig run`, once it has ended.")
    tasks: tuple[Task, ...]
    runs: tuple[str, ...]
