"""The threads that store runners' results, keep the queue, prune archives and send webhooks."""

import logging
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager
from datetime import timedelta

from ..db import dispatch, maintenance
from ..db.store import StoreError
from . import webhooks
from .context import Service

_ROUND_SECONDS = 0.2
_WEBHOOK_SECONDS = 1
_PRUNING_SECONDS = 3600

logger = logging.getLogger(__name__)


@contextmanager
def run_in_background(service: Service) -> Generator[None]:
    """Several may serve one store."""
    stopping = threading.Event()
    # A slow receiver of webhooks must not hold up the queue.
    loops = [_maintain, *[_announce] * bool(service.policy.webhooks)]
    threads = [
        threading.Thread(target=each, args=(service, stopping), daemon=True) for each in loops
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _maintain(service: Service, stopping: threading.Event) -> None:
    # While the database was away no runner could be heard, so each gets its full time again.
    patience = service.policy.patience_seconds
    next_search = time.monotonic() + patience
    next_pruning = time.monotonic()
    while not stopping.wait(_ROUND_SECONDS):
        try:
            for times in maintenance.store_deliveries(service.store, service.policy):
                service.wait_seconds.labels(times.target).observe(times.waited)
                service.task_seconds.labels(times.target).observe(times.worked)
            if not service.store.is_embedded:
                with service.store.writing() as connection:
                    dispatch.prioritise(connection)
            if time.monotonic() >= next_search:
                maintenance.requeue_lost(service.store, service.policy.patience)
                next_search = time.monotonic() + patience / 4
            if time.monotonic() >= next_pruning and not _prune_archives(service):
                next_pruning = time.monotonic() + _PRUNING_SECONDS
        except Exception as error:  # the queue would stall without this thread
            logger.error("%s", error, exc_info=not isinstance(error, StoreError))
            next_search = time.monotonic() + patience
            stopping.wait(1)


def _announce(service: Service, stopping: threading.Event) -> None:
    while not stopping.wait(_WEBHOOK_SECONDS):
        try:
            while not stopping.is_set() and webhooks.send_next(service):
                pass
        except Exception as error:
            logger.error("%s", error, exc_info=not isinstance(error, StoreError))


def _prune_archives(service: Service) -> bool:
    """One batch. Returns whether there may be more."""
    if not (days := service.policy.keep_archives_days):
        return False
    with service.store.writing() as connection:
        count = maintenance.prune_archives(connection, timedelta(days=days))
    if count:
        logger.info("archives pruned", extra={"archives": count})
    return count > 0
