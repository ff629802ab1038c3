"""The service's limits. Each is read from the environment variable PQRIG_ and its name."""

import base64
from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, PositiveInt, model_validator
from pydantic_settings import NoDecode

from ..errors import InputError
from ..settings import FromEnvironment
from ..text import counted

_LEAST_KEY_BYTES = 24
_Url = Annotated[str, AfterValidator(lambda text: str(HttpUrl(text)))]


def _words(given: object) -> object:
    return given.split() if isinstance(given, str) else given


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
    reads_per_minute: PositiveInt = 600
    """From one address, without a token."""
    webhooks: Annotated[tuple[_Url, ...], NoDecode, BeforeValidator(_words)] = ()
    webhook_secret: Annotated[str, Field(repr=False)] = ""

    @model_validator(mode="after")
    def _can_sign(self) -> Self:
        if self.webhooks and len(self.webhook_key) < _LEAST_KEY_BYTES:
            raise InputError(
                f"PQRIG_WEBHOOKS needs a PQRIG_WEBHOOK_SECRET of at least {_LEAST_KEY_BYTES} bytes "
                "in base64, such as `openssl rand -base64 32` prints"
            )
        return self

    @property
    def webhook_key(self) -> bytes:
        try:
            return base64.b64decode(self.webhook_secret.removeprefix("whsec_"), validate=True)
        except ValueError:
            return b""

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
