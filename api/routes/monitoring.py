"""Health checks, and the figures that Prometheus collects."""

from collections import Counter
from collections.abc import Iterator

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from ...core.service.tasks import OPEN
from ...db import submissions
from .. import queries
from ..context import Service, TheService, refusals

router = APIRouter(tags=["fleet"], responses=refusals(503))


@router.get("/healthz")
def health(service: TheService) -> dict[str, str]:
    """Whether the database answers."""
    service.store.ping()
    return {"status": "ok"}


@router.get("/readyz")
def readiness(service: TheService) -> dict[str, str]:
    """Whether the database answers, and some runner can take a task."""
    if not queries.served_targets(queries.load_runners(service)):
        raise HTTPException(503, "no runner is online")
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses=refusals(429))
def metrics(service: TheService) -> Response:
    """In Prometheus' text format."""
    registry = CollectorRegistry()
    for collector in (_State(service), service.task_seconds, service.wait_seconds):
        registry.register(collector)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class _State(Collector):
    """It is read from the store, so every server gives the same."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        runners = queries.load_runners(self._service)
        with self._service.store.reading() as connection:
            backlog = submissions.backlog(connection)
        offered = {offer.target for runner in runners for offer in runner.offers}
        targets = sorted(offered | {target for target, _ in backlog})

        tasks = GaugeMetricFamily(
            "pqrig_tasks", "Tasks that have not ended.", labels=["target", "state"]
        )
        oldest = GaugeMetricFamily(
            "pqrig_oldest_queued_seconds", "The age of the oldest queued task.", labels=["target"]
        )
        for target in targets:
            for state in OPEN:
                tasks.add_metric([target, state], backlog.get((target, state), (0, 0))[0])
            oldest.add_metric([target], backlog.get((target, OPEN[0]), (0, 0))[1])

        fleet = GaugeMetricFamily("pqrig_runners", "Runners.", labels=["state"])
        states = Counter("busy" if r.busy else "idle" if r.online else "offline" for r in runners)
        for state in ("idle", "busy", "offline"):
            fleet.add_metric([state], states[state])

        boards = GaugeMetricFamily(
            "pqrig_board_up",
            "Whether a board can take a task.",
            labels=["runner", "board", "target"],
        )
        # A runner that was restarted is listed twice, and its newer row comes first.
        up = {
            (runner.name, board.name, board.target): runner.online and not board.out_of_service
            for runner in reversed(runners)
            for board in runner.boards
        }
        for labels, is_up in up.items():
            boards.add_metric(labels, is_up)
        yield from (tasks, oldest, fleet, boards)
