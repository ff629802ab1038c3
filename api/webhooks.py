"""Telling the admin's addresses that a submission has ended, as Standard Webhooks specifies."""

import base64
import hmac
import json
import logging
import time
from datetime import UTC, datetime

import httpx2

from ..core.results import FORMAT
from ..core.service.access import OPERATOR
from ..core.service.tasks import Submission
from ..db import notifications, submissions
from .context import Service

_TIMEOUT_SECONDS = 3

logger = logging.getLogger(__name__)


def send_next(service: Service) -> bool:
    """Returns whether one was due."""
    with service.store.reading() as connection:
        if not (owed := notifications.next_due(connection)):
            return False
        found = submissions.load(connection, OPERATOR, [owed.submission_id])
    with service.store.writing() as connection:
        if not notifications.begin_attempt(connection, owed):
            return True
    urls = [
        url for url in service.policy.webhooks if notifications.address_key(url) == owed.address
    ]
    if (
        found
        and urls
        and (trouble := _post(urls[0], owed.id, _body(found[0]), service.policy.webhook_key))
    ):
        is_last = owed.attempts + 1 >= notifications.MAX_ATTEMPTS
        about = {"host": httpx2.URL(urls[0]).host, "submission": owed.submission_id}
        logger.warning("webhook %s: %s", "given up" if is_last else "failed", trouble, extra=about)
        if not is_last:
            return True
    with service.store.writing() as connection:
        notifications.settle(connection, owed)
    return True


def _body(submission: Submission) -> bytes:
    """Nothing in it can quote the source."""
    data = submission.model_dump(
        mode="json", include={"id", "owner", "state", "exit_status", "runs"}
    )
    data |= submission.order.model_dump(include={"repository", "branch", "commit", "private"})
    event = {
        "format": FORMAT,
        "type": "submission.ended",
        "timestamp": datetime.now(UTC).isoformat(),
    }
    return json.dumps(event | {"data": data}).encode()


def _post(url: str, message_id: str, body: bytes, key: bytes) -> str | None:
    """What went wrong, if anything did. The answer's body is never read."""
    moment = str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{moment}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": moment,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with httpx2.stream(
            "POST", url, content=body, headers=headers, timeout=_TIMEOUT_SECONDS
        ) as answer:
            return None if answer.is_success else f"status {answer.status_code}"
    except httpx2.RequestError as error:
        return type(error).__name__
