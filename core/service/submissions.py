"""A submission as the service reports it. This is public JSON."""

from pydantic import AwareDatetime, Field

from ..errors import ExitStatus
from ..model import Record
from .tasks import State, SubmitOptions, TaskError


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
