"""The runners and their boards."""

from fastapi import APIRouter

from ...core.service.tasks import BoardInfo, Line
from ...db.fleet import Runner
from .. import queries
from ..context import Document, Limit, Offset, TheService, paged

router = APIRouter(tags=["fleet"])


class Runners(Document):
    runners: list[Runner]
    next: int | None


class Board(BoardInfo):
    runner: str
    online: bool


class Boards(Document):
    boards: list[Board]
    next: int | None


@router.get("/runners")
def list_runners(
    service: TheService,
    target: Line | None = None,
    online: bool | None = None,
    limit: Limit = 100,
    cursor: Offset = 0,
) -> Runners:
    wanted = [
        runner
        for runner in queries.load_runners(service)
        if online in (None, runner.online) and target in (None, *(o.target for o in runner.offers))
    ]
    page, following = paged(wanted, cursor, limit)
    return Runners(runners=page, next=following)


@router.get("/boards")
def list_boards(
    service: TheService, target: Line | None = None, limit: Limit = 100, cursor: Offset = 0
) -> Boards:
    boards = [
        Board(**dict(board), runner=runner.name, online=runner.online)
        for runner in queries.load_runners(service)
        for board in runner.boards
        if target in (None, board.target)
    ]
    page, following = paged(boards, cursor, limit)
    return Boards(boards=page, next=following)
