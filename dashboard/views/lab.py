"""The queue, the runners and their boards."""

from collections.abc import Sequence

from fastapi import APIRouter, Response

from ...api import queries
from ...api.context import Cursor
from ...core.errors import ExitStatus
from ...core.service.tasks import OPEN, Submission, TargetInfo
from ...db.fleet import Runner
from ...report import links
from ...report.run_view import format_time
from ...report.table import Cell, Table, badge, columns
from ..context import ThePageContext

router = APIRouter()

_OPEN_SHOWN, _ENDED_SHOWN = 50, 15
OUTCOMES = {
    ExitStatus.OK: "pass",
    ExitStatus.CHECK_FAILED: "fail",
    ExitStatus.BAD_INPUT: "refused",
    ExitStatus.RIG_FAILED: "error",
    ExitStatus.UNDECIDED: "inconclusive",
}


@router.get("/lab")
def lab(context: ThePageContext, cursor: Cursor = None) -> Response:
    service, caller = context.service, context.caller
    waiting, more = queries.find_submissions(service, caller, _OPEN_SHOWN, is_open=True)
    ended, later = queries.find_submissions(service, caller, _ENDED_SHOWN, cursor, is_open=False)
    runners = queries.load_runners(service)
    return context.page(
        "lab.html",
        [
            _submissions("queue", "Queue", waiting[::-1]),
            _runners(runners),
            _boards(runners),
            _submissions("ended", "Ended", ended),
        ],
        is_cut=more is not None,
        earlier=cursor and context.changed(cursor=None),
        later=later and context.changed(cursor=later),
    )


def outcome_of(submission: Submission) -> str:
    """Its verdict, or else its state."""
    status = submission.exit_status
    return (
        submission.state if status is None or submission.state == "cancelled" else OUTCOMES[status]
    )


def _submissions(key: str, title: str, submissions: Sequence[Submission]) -> Table:
    def row(submission: Submission) -> list[Cell]:
        tasks = submission.tasks
        labels = list(dict.fromkeys(task.label for task in tasks))
        more = f" and {len(labels) - 1} more" if len(labels) > 1 else ""
        activity = next((t.activity for t in tasks if t.state in OPEN and t.activity), "")
        ended = sum(task.state not in OPEN for task in tasks)
        return [
            Cell(labels[0] + more, "name", links.submission(submission.id)),
            Cell(submission.owner),
            Cell(", ".join(dict.fromkeys(task.target for task in tasks)), "prose"),
            Cell(format_time(submission.created)),
            badge(outcome_of(submission)),
            Cell(f"{ended} of {len(tasks)}", note=activity),
        ]

    headings = columns("submission", "owner", "targets", "sent (UTC)", "state", "tasks ended")
    return Table(headings, [row(each) for each in submissions], title, key)


def _runners(runners: Sequence[Runner]) -> Table:
    rows = [
        [
            Cell(runner.name, "name"),
            badge("busy" if runner.busy else "online" if runner.online else "offline"),
            Cell(", ".join(map(_describe_target, runner.offers)), "prose"),
            Cell(runner.version),
            Cell(format_time(runner.seen)),
        ]
        for runner in runners
    ]
    headings = columns("runner", "state", "targets", "version", "last seen (UTC)")
    return Table(headings, rows, "Runners", "runners")


def _describe_target(offer: TargetInfo) -> str:
    return f"{offer.target} ({offer.obstacle})" if offer.obstacle else offer.target


def _boards(runners: Sequence[Runner]) -> Table:
    rows = [
        [
            Cell(board.name, "name"),
            badge("out of service" if board.out_of_service else state),
            Cell(board.target),
            Cell(runner.name),
            Cell(board.out_of_service, "prose"),
        ]
        for runner in runners
        for state in ["in service" if runner.online else "offline"]
        for board in runner.boards
    ]
    return Table(columns("board", "state", "target", "runner", "reason"), rows, "Boards", "boards")
