"""Timing two implementations on the same inputs, turn by turn."""

from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

from ..core.comparison import Ratio, paired_ratio
from ..core.errors import InputError, RigError
from ..core.results import Run, Series, Status
from .bench import Bench, Progress, Unavailable
from .evaluate import Recorder
from .jobs import build, speed
from .jobs.outcome import Outcome
from .rig import Entry, Rig
from .settings import Settings
from .supply import Scenario, Supply, require_success, scenarios
from .target import Call, Fault, Reply

_SECONDS = 3
"""For each operation."""
_SITTINGS = 10
"""Each has new processes, since where a process lies in memory can bias it by a percent."""
_BLOCK = 5
_PASSES = 3
"""Each input's least time counts, which removes interruptions but no slow input."""
_MIN_SAMPLES, _MAX_SAMPLES = 10, 4000
_SLOW_SAMPLES = 4


@dataclass(frozen=True)
class Comparison:
    runs: tuple[Run, Run]
    ratios: Sequence[Ratio]


@dataclass
class _Side:
    bench: Bench
    supply: Supply
    recorder: Recorder
    first_pass: dict[str, list[Reply]] = field(default_factory=dict[str, list[Reply]])
    least: dict[str, list[int]] = field(default_factory=dict[str, list[int]])
    problem: Exception | None = None

    @contextmanager
    def attributing(self) -> Generator[None]:
        """Whatever stops the comparison in here becomes this side's verdict."""
        try:
            yield
        except (Fault, Unavailable) as problem:
            self.problem = problem
            raise

    def prepared(self, operation: str, wanted: Sequence[Scenario]) -> "_Work":
        with self.attributing():
            calls = self.supply.calls(operation, wanted)
            return _Work(self, calls, self.supply.expected(operation, wanted))

    def outcome(self) -> Outcome:
        if self.problem:
            raise self.problem
        outcome = speed.summarised(self.bench, self.first_pass, (), self.supply.reuses_keys)
        unit = self.bench.target.unit
        paired = [
            Series(operation=operation, metric="paired_cycles", unit=unit, values=tuple(values))
            for operation, values in self.least.items()
        ]
        return replace(outcome, samples=[*outcome.samples, *paired])


@dataclass
class _Work:
    """One side's calls in one sitting."""

    side: _Side
    calls: Sequence[Call]
    expected: Sequence[dict[str, bytes]]
    replies: dict[int, list[Reply]] = field(default_factory=dict[int, list[Reply]])

    def time(self, block: range, warm_up: bool) -> None:
        # The other side has just had the caches, so a call that is not counted goes first.
        indices = [block.start - 1] * warm_up + list(block)
        with self.side.attributing():
            replies = self.side.bench.run([self.calls[index] for index in indices])
            for index, reply in list(zip(indices, replies, strict=True))[warm_up:]:
                require_success(self.calls[index], reply, self.expected[index])
                self.replies.setdefault(index, []).append(replace(reply, outputs={}))

    def least(self, index: int) -> int | None:
        possible = [reply for reply in self.replies[index] if reply.possible]
        undisturbed = [reply for reply in possible if not reply.lost]
        with self.side.attributing():
            return min(map(self.side.bench.net_cycles, undisturbed or possible), default=None)


def compare(
    rig: Rig, entries: tuple[Entry, Entry], settings: Settings, progress: Progress, command: str
) -> Comparison:
    if settings.samples == 1:
        raise InputError("an interval needs --samples of 2 or more")
    recorders = [Recorder(rig, entry, settings) for entry in entries]
    if obstacle := next(
        (f"{e.implementation.label}: {e.obstacle}" for e in entries if e.obstacle), ""
    ):
        skipped = dict[str, Outcome].fromkeys(["build", "speed"], Outcome(Status.SKIPPED, obstacle))
        run_a, run_b = (recorder.run(skipped, command=command) for recorder in recorders)
        return Comparison((run_a, run_b), [])

    with (
        closing(rig.bench(entries[0], settings, progress)) as bench_a,
        closing(rig.bench(entries[1], settings, progress)) as bench_b,
    ):
        a = _Side(bench_a, Supply(bench_a), recorders[0])
        b = _Side(bench_b, Supply(bench_b), recorders[1])
        builds = [s.recorder.guarded(lambda s=s: build.run(s.bench, s.supply)) for s in (a, b)]
        ratios: list[Ratio] = []
        if all(outcome.status is Status.PASS for outcome in builds):
            ratios = _ratios(a, b, progress)

        def record(side: _Side, built: Outcome) -> Run:
            timed = Outcome(Status.SKIPPED, "the comparison did not take place")
            if ratios or side.problem:
                timed = side.recorder.guarded(side.outcome)
            outcomes = {"build": built, "speed": timed}
            return side.recorder.run(outcomes, side.bench, side.supply, command)

        return Comparison((record(a, builds[0]), record(b, builds[1])), ratios)


def _ratios(a: _Side, b: _Side, progress: Progress) -> list[Ratio]:
    """Empty if a side failed, which that side then knows."""
    operations = [op for op in a.bench.measured_operations if op in b.bench.measured_operations]
    if not operations:
        among = f" among {', '.join(a.bench.settings.op)}" * bool(a.bench.settings.op)
        raise InputError(f"the two have no operation in common{among}")
    try:
        if a.bench.target.traits.board:
            return _one_after_the_other(a, b, operations, progress)
        a.supply.reuses_keys = b.supply.reuses_keys = _reuses_keys(a) | _reuses_keys(b)
        return [_ratio(a, b, operation, progress) for operation in operations]
    except (Fault, Unavailable):
        if not (a.problem or b.problem):
            raise
        return []


def _reuses_keys(side: _Side) -> bool:
    with side.attributing():
        return side.supply.reuses_keys


def _one_after_the_other(
    a: _Side, b: _Side, operations: Sequence[str], progress: Progress
) -> list[Ratio]:
    """For a board, where each turn costs a flashing. So A alone decides on keys and samples."""
    b.supply.reuses_keys = _reuses_keys(a)
    counts = {operation: _sample_count([a], operation, passes=2) for operation in operations}
    works: dict[str, list[_Work]] = {operation: [] for operation in operations}
    for turn, side in enumerate((a, b)):
        for done, (operation, count) in enumerate(counts.items(), turn * len(counts)):
            progress(f"timing {operation} of {'AB'[turn]}", done / (2 * len(counts)))
            works[operation].append(side.prepared(operation, scenarios(range(count))))
            works[operation][-1].time(range(count), warm_up=False)
        _ = side.bench.overhead  # while this side is on the board
    return [_of_groups(op, [[pair] for pair in _pairs(op, *both)]) for op, both in works.items()]


def _sample_count(sides: Sequence[_Side], operation: str, passes: int) -> int:
    """As many as fit the budget, going by a few that are not counted."""
    settings = sides[0].bench.settings
    if settings.samples:
        return settings.samples
    budget, spent, tried = _SECONDS * settings.budget, 0.0, 0
    while tried < _BLOCK and spent < budget / 10:
        for side in sides:
            start = side.bench.effort
            work = side.prepared(operation, [Scenario(-1 - tried)])
            ready = side.bench.effort
            work.time(range(1), warm_up=False)
            spent += ready - start + (side.bench.effort - ready) * passes
        tried += 1
    return min(max(int(budget * tried / max(spent, 1e-9)), _MIN_SAMPLES), _MAX_SAMPLES)


def _ratio(a: _Side, b: _Side, operation: str, progress: Progress) -> Ratio:
    noisy = not a.bench.target.traits.repeatable
    # A call of seconds is neither spoilt by an interruption nor helped by a warm cache.
    is_slow = any(side.bench.scheme.is_slow(operation) for side in (a, b))
    passes = _PASSES if noisy and not is_slow else 1
    count = a.bench.settings.samples or _SLOW_SAMPLES
    count = count if is_slow else _sample_count([a, b], operation, passes)
    sittings = min(_SITTINGS, count) if noisy else 1
    groups: list[list[tuple[int, int]]] = []
    for sitting in range(sittings):
        progress(f"comparing {operation}", sitting / sittings)
        wanted = scenarios(range(count * sitting // sittings, count * (sitting + 1) // sittings))
        if noisy:
            a.bench.close()
            b.bench.close()
        works = [side.prepared(operation, wanted) for side in (a, b)]
        size = _BLOCK if noisy else len(wanted)
        blocks = [range(at, min(at + size, len(wanted))) for at in range(0, len(wanted), size)]
        for turn, block in enumerate(blocks * passes, sitting):
            for work in works[:: -1 if turn % 2 else 1]:
                work.time(block, warm_up=noisy and not is_slow)
        groups.append(_pairs(operation, *works))
    if not noisy:
        groups = [[pair] for group in groups for pair in group]
    return _of_groups(operation, groups)


def _of_groups(operation: str, groups: Sequence[Sequence[tuple[int, int]]]) -> Ratio:
    if len(groups := [group for group in groups if group]) < 2:
        raise RigError(f"the counter gave too few possible samples of {operation}")
    return paired_ratio(operation, groups)


def _pairs(operation: str, a: _Work, b: _Work) -> list[tuple[int, int]]:
    both = ((a.least(index), b.least(index)) for index in range(len(a.calls)))
    pairs = [(x, y) for x, y in both if x is not None and y is not None]
    for position, work in enumerate((a, b)):
        first = (replies[0] for replies in work.replies.values())
        work.side.first_pass.setdefault(operation, []).extend(first)
        work.side.least.setdefault(operation, []).extend(pair[position] for pair in pairs)
    return pairs
