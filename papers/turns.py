"""Timing many operations of many implementations in turns.

A host's speed drifts, by as much as twice. Each operation's samples are spread over the same
rounds, so that the drift reaches all alike, and their ratios hold.
"""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

from ..core.results import Run, Status
from ..runner.bench import Bench, Progress
from ..runner.evaluate import Recorder
from ..runner.jobs import build, speed
from ..runner.jobs.outcome import Outcome
from ..runner.rig import Entry, Rig
from ..runner.settings import Settings
from ..runner.supply import Supply, scenarios
from ..runner.target import Reply
from .evidence import SITTING

_BLOCK = 5
_MAX_ROUNDS = 200
_WORTH_WARMING_SECONDS = 0.02


@dataclass(frozen=True)
class Timing:
    entry: Entry
    settings: Settings
    samples: Mapping[str, int]
    """By operation."""


class _Side:
    def __init__(self, rig: Rig, timing: Timing, bench: Bench) -> None:
        self._timing, self._bench, self._supply = timing, bench, Supply(bench)
        self._recorder = Recorder(rig, timing.entry, timing.settings)
        self._built = self._recorder.guarded(lambda: build.run(bench, self._supply))
        self._timed = Outcome(Status.SKIPPED, "the build did not pass")
        self._replies: dict[str, list[Reply]] = {}
        self._is_quick: dict[str, bool] = {}
        if self._built.status is Status.PASS:
            self._timed = self._recorder.guarded(self._prepared)

    def take_turn(self, number: int, rounds: int) -> None:
        if self._timed.status is Status.PASS:
            self._timed = self._recorder.guarded(lambda: self._turn(number, rounds))

    def run(self, sitting: str) -> Run:
        bench, timed = self._bench, self._timed
        if timed.status is Status.PASS:
            reused = self._supply.reuses_keys
            timed = self._recorder.guarded(
                lambda: speed.summarised(bench, self._replies, (), reused)
            )
        run = self._recorder.run({"build": self._built, "speed": timed}, bench, self._supply)
        conditions = {**run.provenance.conditions, SITTING: sitting}
        source = run.provenance.model_copy(update={"conditions": conditions})
        return run.model_copy(update={"provenance": source})

    def _prepared(self) -> Outcome:
        self._supply.prepare()
        self._replies = {operation: [] for operation in self._bench.measured_operations}
        return Outcome(Status.PASS, "")

    def _turn(self, number: int, rounds: int) -> Outcome:
        bench, supply = self._bench, self._supply
        for operation, replies in self._replies.items():
            total = self._timing.samples[operation]
            wanted = scenarios(range(total * number // rounds, total * (number + 1) // rounds))
            if not wanted:
                continue
            supply.calls(operation, wanted)  # making inputs would undo the warm-up
            # Others have just had the caches, so a call that is not counted goes first.
            is_quick = self._is_quick.get(operation, not bench.scheme.is_slow(operation))
            calls = wanted[-1:] * is_quick + wanted
            start = bench.effort
            replies += (trial.reply for trial in supply.trials(operation, calls)[is_quick:])
            self._is_quick[operation] = bench.effort - start < _WORTH_WARMING_SECONDS * len(calls)
        return Outcome(Status.PASS, "")


def time_in_turns(rig: Rig, timings: Sequence[Timing], progress: Progress) -> list[Run]:
    """A run for each. One that fails drops out, and the others go on."""
    most = max(count for timing in timings for count in timing.samples.values())
    rounds = min(-(-most // _BLOCK), _MAX_ROUNDS)
    with ExitStack() as benches:
        sides: list[_Side] = []
        for timing in timings:
            progress(f"preparing {timing.entry.implementation.label}", 0)
            bench = rig.bench(timing.entry, timing.settings, progress)
            sides.append(_Side(rig, timing, benches.enter_context(closing(bench))))
        for number in range(rounds):
            progress(f"round {number + 1} of {rounds}", number / rounds)
            for side in sides:
                side.take_turn(number, rounds)
        sitting = uuid.uuid4().hex
        runs = [side.run(sitting) for side in sides]
    rig.sandbox.forget_trees()
    return runs
