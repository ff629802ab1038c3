"""The targets `m4-sim`, `m4-sim:stm32f407` and `m4-sim:large`."""

from collections.abc import Callable, Mapping
from functools import cache

from pydantic import JsonValue

from ...core import catalog
from ...core.results import Environment
from ..build.cache import Cache
from ..build.image import Image
from ..build.platform import Platform
from ..build.steps import StepRunner
from ..firmware import board, platform
from ..firmware.board import Board
from ..sources.description import Implementation
from .process import build_simulator, simulator_problem
from .program import LARGE_KIB, Program
from .session import SimSession

_LARGE = catalog.default_target(catalog.M4, large=True)
MORE_ROOM = f"; --target {_LARGE} has more"
"""Ends a message about something that does not fit."""

TIMING_MODEL = "1"
"""Raise it whenever any program's cycles change. A test ties it to cpu/timing.c and .h."""


class SimTarget:
    unit = "cycles"

    def __init__(
        self,
        name: str,
        board: Board,
        runner: StepRunner,
        simulator: Callable[[], bytes],
        replies: Cache,
    ) -> None:
        self.name, self.traits, self.board = name, catalog.target(name), board
        self._runner, self._simulator, self._replies = runner, simulator, replies
        self._remedy = "" if self.traits.large else MORE_ROOM

    def skip_reason(self, implementation: Implementation | None = None) -> str | None:
        return simulator_problem() or platform.skip_reason(implementation)

    def platform(self, implementation: Implementation) -> Platform:
        return platform.platform(self.board, self._remedy)

    def environment(self) -> Environment:
        return platform.environment(self.board, "simulated", TIMING_MODEL)

    def conditions(self) -> Mapping[str, JsonValue]:
        return {}

    def open(self, image: Image, timeout: float) -> SimSession:
        return SimSession(self.program(image, timeout), self._replies)

    def program(self, image: Image, timeout: float) -> Program:
        sandbox, simulator = self._runner.sandbox, self._simulator()
        return Program(sandbox, simulator, self.board, image, timeout, self._remedy)


def simulated_targets(runner: StepRunner, replies: Cache) -> list[SimTarget]:
    nucleo = board.load("nucleo-l4r5zi")
    boards = {
        "m4-sim": nucleo,
        "m4-sim:stm32f407": board.load("stm32f4discovery"),
        _LARGE: nucleo.enlarged(LARGE_KIB),
    }
    simulator = cache(lambda: build_simulator(runner))
    return [SimTarget(name, each, runner, simulator, replies) for name, each in boards.items()]
