"""The service's limits. Each is read from the environment variable PQRIG_ and its name."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field, PositiveInt

from ..settings import FromEnvironment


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
