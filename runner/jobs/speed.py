"""Job `speed`: cycles for each operation, on fresh inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...core import statistics
from ...core.results import Finding, Metric, Series, Status
from ...core.text import counted
from ..bench import Bench
from ..sim import profiler
from ..supply import Scenario, Supply, scenarios
from ..target import Reply
from .outcome import Outcome, note, target_notes

_NOISY_SPREAD = _PREEMPTED_SHARE = 0.05
_SECONDS = 1
_MIN_SAMPLES, _MIN_SAMPLES_WHEN_SLOW, _MAX_SAMPLES = 200, 10, 500
_WARM_UP = Scenario(-1)
_WATCH_SECONDS = 0.02
"""Operations that take longer than this are not repeated just to watch the machine."""


def run(bench: Bench, supply: Supply) -> Outcome:
    supply.prepare()
    replies: dict[str, list[Reply]] = {}
    spreads: list[float] = []
    is_slow = bench.target.traits.slow or bench.scheme.slow_keys
    at_least = _MIN_SAMPLES_WHEN_SLOW if is_slow else _MIN_SAMPLES
    for operation in bench.measured_operations:
        watch = _Watch(bench, supply, operation)
        replies[operation] = []
        batches = bench.paced(f"timing {operation}", _SECONDS, at_least, _MAX_SAMPLES)
        if bench.settings.samples:
            batches = bench.exactly(f"timing {operation}", bench.settings.samples)
        for batch in batches:
            supply.calls(operation, scenarios(batch))  # making inputs would undo the warm-up
            watch.warm_up()
            replies[operation] += (t.reply for t in supply.trials(operation, scenarios(batch)))
        if len(watch.cycles) > 3:
            spreads.append(statistics.spread(watch.cycles))
    findings: list[Finding] = []
    if (spread := max(spreads, default=0)) > _NOISY_SPREAD:
        message = f"the machine is noisy: identical calls varied by {spread:.0%}; use `compare`"
        findings.append(note("noise", message))
    outcome = summarised(bench, replies, findings, keys_reused=supply.reuses_keys)
    metrics = [*outcome.metrics, *profiler.flash_reads(bench, supply, replies)]
    return replace(outcome, metrics=metrics, profiles=profiler.sketches(bench, supply, replies))


class _Watch:
    """Warms the caches before each batch with one fixed call, whose time shows any drift."""

    def __init__(self, bench: Bench, supply: Supply, operation: str) -> None:
        self._bench, self._supply, self._operation = bench, supply, operation
        self._active = not (bench.target.traits.repeatable or bench.scheme.is_slow(operation))
        self.cycles: list[int] = []

    def warm_up(self) -> None:
        if not self._active:
            return
        self._supply.calls(self._operation, [_WARM_UP])
        start = self._bench.effort
        self._supply.trials(self._operation, [_WARM_UP])
        self._active = self._bench.effort - start < _WATCH_SECONDS
        if self._active:
            replies = [t.reply for t in self._supply.trials(self._operation, [_WARM_UP] * 3)]
            if cycles := [reply.cycles for reply in replies if reply.possible]:
                self.cycles.append(min(cycles))


def summarised(
    bench: Bench,
    replies: Mapping[str, Sequence[Reply]],
    findings: Sequence[Finding] = (),
    keys_reused: bool = False,
) -> Outcome:
    findings, unit = list(findings), bench.target.unit
    metrics: list[Metric] = []
    samples: list[Series] = []
    attempts: dict[str, tuple[int, ...]] = {}
    for operation, every in replies.items():
        cycles = tuple(bench.net_cycles(reply) for reply in every if reply.possible)
        if impossible := len(every) - len(cycles):
            message = f"{impossible:,} of {len(every):,} samples of {operation} were impossible"
            if impossible >= len(cycles):
                return Outcome(Status.ERROR, f"the counter cannot be trusted: {message}")
            findings.append(note("impossible samples", f"{message}, and left out", operation))
        if (preempted := sum(reply.lost > 0 for reply in every)) > _PREEMPTED_SHARE * len(every):
            message = f"other processes interrupted {preempted:,} of {len(every):,} samples"
            findings.append(
                note("noise", f"{operation}: {message}; their time is left out", operation)
            )
        findings += target_notes(every, operation)
        samples.append(Series(operation=operation, metric="cycles", unit=unit, values=cycles))
        metrics += (
            bench.metric(operation, "cycles", name, value, "samples" if name == "count" else unit)
            for name, value in statistics.summary(cycles).items()
        )
        if draws := bench.implementation.scheme.draws_per_attempt.get(operation):
            counts = [reply.request_count for reply in every if reply.possible]
            if all(count and count % draws == 0 for count in counts):
                attempts[operation] = tuple(count // draws for count in counts)
                metrics += _by_attempts(bench, operation, cycles, attempts[operation])
            else:
                message = (
                    f"{operation} does not call randombytes {counted(draws, 'time')} an attempt"
                )
                findings.append(note("attempts", f"{message}, so none are counted", operation))
    if not samples:
        return Outcome(Status.SKIPPED, "it offers no operation that is measured")
    metrics.append(bench.metric(None, "empty_call", "median", bench.overhead, unit))
    detail = ", ".join(f"{s.operation}: {counted(len(s.values), 'sample')}" for s in samples)
    samples += (
        Series(operation=operation, metric="attempts", unit="attempts", values=values)
        for operation, values in attempts.items()
    )
    return Outcome.judged(detail + "; keys reused" * keys_reused, findings, metrics, samples)


def _by_attempts(
    bench: Bench, operation: str, cycles: Sequence[int], attempts: Sequence[int]
) -> Iterator[Metric]:
    mean = round(sum(attempts) / len(attempts), 3)
    yield bench.metric(operation, "attempts", "mean", mean, "attempts")
    if single := [spent for spent, count in zip(cycles, attempts, strict=True) if count == 1]:
        for name, value in statistics.summary(single).items():
            unit = "samples" if name == "count" else bench.target.unit
            yield bench.metric(operation, "single_attempt_cycles", name, value, unit)
