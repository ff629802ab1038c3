"""Timing several implementations interleaved, on the same inputs.

A host's speed drifts by as much as a factor of two. When every operation's samples are spread over
the same stretch of time, the drift affects all of them alike, and their ratios hold.
"""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ...core.calibration import Calibration
from ...core.catalog import BUILD, SPEED
from ...core.estimate import Guide
from ...core.request import USUAL_MESSAGE_BYTES, Request
from ...core.results import INTERLEAVING, Run
from ..harness.target import Call, Reply
from ..jobs import speed_figures
from ..jobs.context import JobContext, Progress, counted_cycles
from ..jobs.inputs import SampleId, require_success
from ..jobs.outcome import Outcome
from ..jobs.sampling import Sampling
from ..jobs.speed_figures import Timed
from .evaluate import Evaluation
from .rig import Rig, RunSpec

BLOCK = 5
"""Calls that one side makes before the next has its turn."""
_ROUNDS = 10
"""Each has new processes, since where a process lies in memory can bias it by a percent."""
_WORTH_WARMING_SECONDS = 0.02


def digest_of(context: JobContext, reply: Reply) -> int:
    """Of the outputs whose format is the scheme's."""
    values = context.interface.values
    return hash(tuple(value for name, value in reply.outputs.items() if not values[name].opaque))


class Batch:
    """One side's calls of one operation in one round, and each one's replies."""

    def __init__(self, side: "Side", operation: str, samples: Sequence[SampleId]) -> None:
        self.side, self.operation, self._samples = side, operation, samples
        self._called = side.evaluation.context.called_for(operation)
        self.replies: list[list[Reply]] = [[] for _ in samples]

    @cached_property
    def calls(self) -> list[tuple[Call, Mapping[str, bytes]]]:
        """Each with the outputs that it must recover."""
        inputs, wanted = self.side.sampling.inputs, (self._called, self._samples)
        return list(zip(inputs.calls(*wanted), inputs.expected(*wanted), strict=True))

    def prepare(self) -> None:
        _ = self.calls

    def time(self, turn: int = 0, turns: int = 1, warm_up: bool = False) -> None:
        """Makes this turn's share of the calls."""
        context, count = self.side.evaluation.context, len(self.calls)
        if not (block := range(count * turn // turns, count * (turn + 1) // turns)):
            return
        # Another side has just had the caches, so a call that is not counted goes first.
        indices = [block.start - 1, *block] if warm_up else block
        start = context.effort
        replies = context.run([self.calls[index][0] for index in indices])[-len(block) :]
        if context.effort - start > _WORTH_WARMING_SECONDS * len(indices):
            self.side.too_long_to_warm.add(self.operation)
        for index, reply in zip(block, replies, strict=True):
            call, expected = self.calls[index]
            require_success(call, reply, expected)
            counted_cycles(reply)  # or the counter misses some of its work, and timing can stop
            self.side.digests[self.operation, self._samples[index]] = digest_of(context, reply)
            self.replies[index].append(replace(reply, outputs={}))
        _ = context.overhead  # read now, while this side is on the board


class Side:
    """An implementation that has been built. It drops out at its first failure."""

    def __init__(
        self, evaluation: Evaluation, message_length: int, calibration: Calibration | None = None
    ) -> None:
        self.evaluation, self.message_length = evaluation, message_length
        self.sampling = Sampling(evaluation.context, evaluation.inputs, message_length, calibration)
        self.samples: dict[str, range] = {}
        """The positions of those to take next, of each operation."""
        self.rounds: dict[str, list[list[list[Reply]]]] = {}
        """Replies by operation, round, input and pass."""
        self.guides: dict[str, Guide | None] = {}
        self.digests: dict[tuple[str, SampleId], int] = {}
        """Of the outputs of each call."""
        self.changed: dict[str, tuple[Call, object]] = {}
        """Calls with changed inputs, by their digests, and what came of each."""
        self.too_long_to_warm: set[str] = set()

    def batches(self, number: int, rounds: int) -> Iterator[Batch]:
        for operation, every in self.samples.items():
            share = every[len(every) * number // rounds : len(every) * (number + 1) // rounds]
            batch = Batch(self, operation, self.sampling.samples(operation, share))
            self.rounds.setdefault(operation, []).append(batch.replies)
            yield batch

    def first_pass(self, operation: str) -> list[Reply]:
        """A distribution of single timings."""
        return [passes[0] for replies in self.rounds[operation] for passes in replies]

    def find_guides(self) -> None:
        """For the samples so far, of the operations that were timed last."""
        context = self.evaluation.context
        with closing(self.sampling):
            for operation in self.samples:
                replies = self.first_pass(operation)
                cycles = [context.net_cycles(reply) for reply in replies if reply.possible]
                is_whole, called = len(cycles) == len(replies), context.called_for(operation)
                self.guides[operation] = self.sampling.guide(called, cycles) if is_whole else None

    def outcome(self, *further: "Side") -> Outcome:
        """That of job `speed`. `further` are of the same code, at other lengths of message."""
        by_length = {
            side.message_length: {
                op: Timed(side.first_pass(op), side.guides.get(op)) for op in side.rounds
            }
            for side in (self, *further)
        }
        context = self.evaluation.context
        return speed_figures.summarise(context, self.sampling, by_length, judges_precision=False)


def interleave(
    sides: Sequence[Side], progress: Progress, passes: int = 1, needs_all: bool = False
) -> None:
    """Times each input `passes` times. With `needs_all`, one side's failure stops the others.

    Where timings repeat exactly, each side makes all its calls at once, since on a board every
    change of sides costs a flashing.
    """
    noisy = any(side.evaluation.spec.target.traits.noisy for side in sides)
    most = max((len(each) for side in sides for each in side.samples.values()), default=0)
    rounds = min(_ROUNDS, most) if noisy else 1
    for number in range(rounds):
        progress(f"round {number + 1} of {rounds}", number / rounds)
        batches = [batch for side in sides for batch in side.batches(number, rounds)]
        if noisy:
            for side in sides:
                side.evaluation.context.close()
        at_once = ((batch, batch.time) for batch in batches)
        for batch, step in _steps(batches, number, passes) if noisy else at_once:
            if batch.side.evaluation.is_sound:
                batch.side.evaluation.attempt(SPEED.name, step)
            elif needs_all:
                return


def _steps(
    batches: Sequence[Batch], number: int, passes: int
) -> Iterator[tuple[Batch, Callable[[], None]]]:
    """Inputs are all made first. The order of the sides is then reversed at every turn.

    That of the operations is not, or one side of the first and of the last would always run twice
    in a row, and be half a percent faster for it.
    """
    yield from ((batch, batch.prepare) for batch in batches)
    operations = list(dict.fromkeys(batch.operation for batch in batches))
    turns = -(-max(len(batch.replies) for batch in batches) // BLOCK)
    for step in range(passes * turns):
        order = reversed(batches) if (number + step) % 2 else batches
        for batch in sorted(order, key=lambda each: operations.index(each.operation)):
            # A call of seconds is neither spoilt by an interruption nor helped by a warm cache.
            is_slow = batch.side.evaluation.context.scheme.is_slow(batch.operation)
            if step < turns or not is_slow:
                warm_up = not (is_slow or batch.operation in batch.side.too_long_to_warm)
                yield batch, partial(batch.time, step % turns, turns, warm_up)


@dataclass(frozen=True)
class Timing:
    spec: RunSpec
    request: Request
    samples: Mapping[str, int]
    """By operation."""


def time_together(rig: Rig, timings: Sequence[Timing], progress: Progress) -> list[Run]:
    """A run of job `speed` for each, marked as interleaved with the others."""
    with ExitStack() as stack:
        evaluations: list[Evaluation] = []
        sides: list[Side] = []
        for timing in timings:
            progress(f"preparing {timing.spec.implementation.label}", 0)
            evaluation = stack.enter_context(Evaluation(rig, timing.spec, timing.request, progress))
            evaluation.run_job(BUILD)
            evaluations.append(evaluation)
            if evaluation.is_sound:
                sides.append(side := Side(evaluation, USUAL_MESSAGE_BYTES))
                operations = evaluation.context.measured_operations
                side.samples = {name: range(timing.samples[name]) for name in operations}
                evaluation.attempt(SPEED.name, evaluation.inputs.prepare)
            else:
                evaluation.run_job(SPEED)  # which is skipped, with the reason
        interleave([side for side in sides if side.samples], progress)
        for side in sides:
            if side.evaluation.is_sound:
                side.evaluation.attempt(SPEED.name, side.outcome)
        mark = {INTERLEAVING: uuid.uuid4().hex}
        return [evaluation.record(None, **mark) for evaluation in evaluations]
