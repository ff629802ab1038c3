"""Job `speed`: cycles for each operation, on fresh inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...core import statistics
from ...core.catalog import FindingKind
from ...core.results import Finding, Metric, Series, Status
from ...core.text import counted
from ..harness.target import Reply
from . import profiler
from .context import JobContext
from .inputs import InputGenerator, SampleId, sample_ids
from .outcome import Outcome, note, target_notes

_NOISY_SPREAD = _PREEMPTED_SHARE = 0.05
_SECONDS = 1
_MIN_SAMPLES, _MIN_SAMPLES_WHEN_SLOW, _MAX_SAMPLES = 200, 10, 500
_WARM_UP = SampleId(-1)
_WATCH_SECONDS = 0.02
"""Operations that take longer than this are not repeated just to watch the machine."""


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    inputs.prepare()
    replies: dict[str, list[Reply]] = {}
    spreads: list[float] = []
    is_slow = context.target.traits.slow or context.scheme.slow_keys
    at_least = _MIN_SAMPLES_WHEN_SLOW if is_slow else _MIN_SAMPLES
    for operation in context.measured_operations:
        watch = _Watch(context, inputs, operation)
        replies[operation] = []
        batches = context.within_budget(f"timing {operation}", _SECONDS, at_least, _MAX_SAMPLES)
        if context.request.samples:
            batches = context.in_batches(f"timing {operation}", context.request.samples)
        for batch in batches:
            inputs.calls(operation, sample_ids(batch))  # making inputs would undo the warm-up
            watch.warm_up()
            replies[operation] += (r.reply for r in inputs.run(operation, sample_ids(batch)))
        if len(watch.cycles) > 3:
            spreads.append(statistics.spread(watch.cycles))
    findings: list[Finding] = []
    if (spread := max(spreads, default=0)) > _NOISY_SPREAD:
        message = f"the machine is noisy: identical calls varied by {spread:.0%}; use `compare`"
        findings.append(note(FindingKind.NOISE, message))
    outcome = summarise(context, replies, findings, keys_reused=inputs.reuses_keys)
    metrics = [*outcome.metrics, *profiler.flash_reads(context, inputs, replies)]
    return replace(
        outcome, metrics=metrics, profiles=profiler.call_stacks(context, inputs, replies)
    )


class _Watch:
    """Warms the caches before each batch with one fixed call, whose time shows any drift."""

    def __init__(self, context: JobContext, inputs: InputGenerator, operation: str) -> None:
        self._context, self._inputs, self._operation = context, inputs, operation
        self._active = context.target.traits.noisy and not context.scheme.is_slow(operation)
        self.cycles: list[int] = []

    def warm_up(self) -> None:
        if not self._active:
            return
        self._inputs.calls(self._operation, [_WARM_UP])
        start = self._context.effort
        self._inputs.run(self._operation, [_WARM_UP])
        self._active = self._context.effort - start < _WATCH_SECONDS
        if self._active:
            replies = [r.reply for r in self._inputs.run(self._operation, [_WARM_UP] * 3)]
            if cycles := [reply.cycles for reply in replies if reply.possible]:
                self.cycles.append(min(cycles))


def summarise(
    context: JobContext,
    replies: Mapping[str, Sequence[Reply]],
    findings: Sequence[Finding] = (),
    keys_reused: bool = False,
) -> Outcome:
    findings, unit = list(findings), context.target.unit
    metrics: list[Metric] = []
    samples: list[Series] = []
    attempts: dict[str, tuple[int, ...]] = {}
    for operation, every in replies.items():
        cycles = tuple(context.net_cycles(reply) for reply in every if reply.possible)
        if impossible := len(every) - len(cycles):
            message = f"{impossible:,} of {len(every):,} samples of {operation} were impossible"
            if impossible >= len(cycles):
                return Outcome(Status.ERROR, f"the counter cannot be trusted: {message}")
            findings.append(
                note(FindingKind.IMPOSSIBLE_SAMPLES, f"{message}, and left out", operation)
            )
        if (preempted := sum(reply.lost > 0 for reply in every)) > _PREEMPTED_SHARE * len(every):
            message = f"other processes interrupted {preempted:,} of {len(every):,} samples"
            findings.append(
                note(
                    FindingKind.NOISE, f"{operation}: {message}; their time is left out", operation
                )
            )
        findings += target_notes(every, operation)
        samples.append(Series(operation=operation, metric="cycles", unit=unit, values=cycles))
        metrics += (
            context.metric(operation, "cycles", name, value, "samples" if name == "count" else unit)
            for name, value in statistics.summary(cycles).items()
        )
        if draws := context.implementation.scheme.draws_per_attempt.get(operation):
            counts = [reply.request_count for reply in every if reply.possible]
            if all(count and count % draws == 0 for count in counts):
                attempts[operation] = tuple(count // draws for count in counts)
                metrics += _by_attempts(context, operation, cycles, attempts[operation])
            else:
                message = (
                    f"{operation} does not call randombytes {counted(draws, 'time')} an attempt"
                )
                findings.append(
                    note(FindingKind.ATTEMPTS, f"{message}, so none are counted", operation)
                )
    if not samples:
        return Outcome(Status.SKIPPED, "it offers no operation that is measured")
    metrics.append(context.metric(None, "empty_call", "median", context.overhead, unit))
    detail = ", ".join(f"{s.operation}: {counted(len(s.values), 'sample')}" for s in samples)
    samples += (
        Series(operation=operation, metric="attempts", unit="attempts", values=values)
        for operation, values in attempts.items()
    )
    if keys_reused:
        detail += "; keys reused"
    return Outcome.of(detail, findings, metrics, samples)


def _by_attempts(
    context: JobContext, operation: str, cycles: Sequence[int], attempts: Sequence[int]
) -> Iterator[Metric]:
    mean = round(sum(attempts) / len(attempts), 3)
    yield context.metric(operation, "attempts", "mean", mean, "attempts")
    if single := [spent for spent, count in zip(cycles, attempts, strict=True) if count == 1]:
        for name, value in statistics.summary(single).items():
            unit = "samples" if name == "count" else context.target.unit
            yield context.metric(operation, "single_attempt_cycles", name, value, unit)
