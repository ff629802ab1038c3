"""The service's limits. Each is read from the environment variable PQRIG_ and its name."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated

from pydantic import Field, PositiveInt

from ..settings import FromEnvironment
from ..text import counted


class Policy(FromEnvironment):
    upload_mib: Annotated[int, Field(ge=1, le=512)] = 64
    """Of one request."""
    writes_per_hour: PositiveInt = 120
    """For one token."""
    queue_depth: PositiveInt = 2000
    """Tasks that have not ended."""
    queue_depth_per_owner: PositiveInt = 200
    task_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 120
    patience_seconds: Annotated[float, Field(ge=2, le=3600)] = 30
    """A runner that is silent for this long is taken for dead."""
    keep_archives_days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    """For good, if it is not set."""

    @property
    def patience(self) -> timedelta:
        return timedelta(seconds=self.patience_seconds)

    def refusal(self, queued: Mapping[str, int], owner: str, count: int) -> str | None:
        """Why an owner may not add so many tasks. `queued` counts the open ones, by owner."""
        for whose, depth, limit in (
            ("the queue", sum(queued.values()), self.queue_depth),
            (f"{owner}'s part of the queue", queued.get(owner, 0), self.queue_depth_per_owner),
        ):
            if depth + count > limit:
                held = f"{whose} holds {counted(depth, 'task')}"
                return f"{held}, and {count:,} more pass its limit of {limit:,}"
        return None
