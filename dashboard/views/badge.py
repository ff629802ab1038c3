"""The badge of an implementation: its verdict, or one of its figures."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...api.context import TheService
from ...core.catalog import CONSTANT_TIME_JOBS, CORRECTNESS_JOBS, CYCLES, METRICS
from ...core.ranking import LeaderboardEntry, Measure
from ...core.results import BUNDLED_OWNER, Status
from ...core.service.access import ANYONE
from ...core.service.tasks import Line
from ...db import summaries
from ...report.badge import Tone, as_svg
from ..context import FormFields

router = APIRouter()


class View(FormFields):
    scheme: Line
    implementation: Line
    owner: Line = BUNDLED_OWNER
    target: Line | None = None
    measure: Measure | None = None
    operation: Line = "verify"


@router.get("/badge.svg")
def badge(service: TheService, view: Annotated[View, Query()]) -> Response:
    """Of public results alone, since a badge is made to be passed on."""
    with service.store.reading() as connection:
        by_target: dict[str, list[LeaderboardEntry]] = {}
        for each in summaries.environments(connection, ANYONE, view.target):
            if each.message_bytes is None:
                by_target.setdefault(each.target, []).extend(
                    entry
                    for entry in summaries.leaderboard(connection, ANYONE, each.id, view.scheme)
                    if (entry.implementation, entry.owner) == (view.implementation, view.owner)
                )
        placed = [(entry, target) for target, entries in by_target.items() for entry in entries]
        label, (message, tone) = "pqrig", _verdict([*(entry for entry, _ in placed)])
        if view.measure and tone != "bad" and placed:
            newest, target = max(placed, key=lambda each: each[0].latest)
            is_time = view.measure == CYCLES.name
            unit = summaries.unit_of_time(connection, [newest]) if is_time else "bytes"
            figure = None if newest.unranked_reason else newest.figure(view.operation, view.measure)
            label = f"{_words(view)} on {target}"
            message, tone = _amount(figure, unit), "plain" if figure is None else "good"
    return Response(as_svg(label, message, tone), media_type="image/svg+xml")


def _verdict(entries: Sequence[LeaderboardEntry]) -> tuple[str, Tone]:
    """That of the newest source, over all of its targets and builds."""
    if not entries:
        return "no results", "plain"
    source = max(entries, key=lambda each: each.latest).revision.source_hash
    verdicts = [
        (job, verdict.status)
        for each in entries
        if each.revision.source_hash == source
        for job, verdict in each.checks.items()
    ]
    for status in (Status.FAIL, Status.ERROR, Status.INCONCLUSIVE):
        if jobs := dict.fromkeys(job for job, each in verdicts if each is status):
            return f"{', '.join(jobs)}: {status}", "bad" if status is Status.FAIL else "plain"
    passed = [
        job for job in (*CORRECTNESS_JOBS, *CONSTANT_TIME_JOBS) if (job, Status.PASS) in verdicts
    ]
    is_ranked = any(not e.unranked_reason for e in entries if e.revision.source_hash == source)
    return (f"{', '.join(passed)}: pass", "good") if is_ranked else ("not checked", "plain")


def _words(view: View) -> str:
    kind = METRICS[view.measure or CYCLES.name]
    return " ".join([*[view.operation] * kind.per_operation, *[kind.words] * (kind is not CYCLES)])


def _amount(figure: float | None, unit: str) -> str:
    """A time has three digits, since there is no room for its interval."""
    if figure is None:
        return "no figure"
    return f"{figure:,} bytes" if unit == "bytes" else f"≈{float(f'{figure:.3g}'):,.0f} {unit}"
