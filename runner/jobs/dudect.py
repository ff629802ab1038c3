"""Job `dudect`: whether the time that an operation takes depends on its secrets."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core import leakage
from ...core.catalog import FindingKind
from ...core.leakage import Integers, Timings
from ...core.results import Finding, Metric, Series, Status
from ..build.image import EMPTY
from ..build.platform import Flavour
from ..harness.target import Call
from .context import JobContext, counted_cycles
from .dudect_classes import CONTROL, Classes, classes_for
from .inputs import InputGenerator, derive_bytes, require_success
from .outcome import Outcome

_SECONDS = 20
_MIN_SAMPLES, _MAX_SAMPLES = 200, 200_000
WINDOW = 100
"""Consecutive samples over which a host's speed is taken to be steady."""
_CONTROL_SHARE = 8
"""Each control takes one sample for this many of the test's."""
_CONTROL_FACTOR = 5
"""The known leak, in smallest effects. With fewer samples it takes more to be seen."""
_COARSEST_PASS = 0.05
"""A test that could not have seen this share of the median time passes nothing."""
_CALIBRATION_STEPS = 10_000


@dataclass(frozen=True)
class Samples:
    cycles: Integers
    classes: Integers
    traces: Integers
    """A public value that explains much of the time: the number of hash and generator calls."""
    window: int | None

    def against_control(self, number: int) -> Timings:
        strata = leakage.strata(self.traces, self.window)
        chosen = (self.classes == CONTROL) | (self.classes == number)
        return Timings(self.cycles[chosen], self.classes[chosen] == number, strata[chosen])

    def trace_z(self, number: int) -> float:
        """Strata hide a leak through the trace value itself, so that has a test of its own."""
        unstratified = Samples(self.traces, self.classes, np.zeros_like(self.traces), None)
        return leakage.stratified_z(unstratified.against_control(number))


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    inputs.prepare()
    outcomes = {
        operation: _Experiment(context, operation, classes).outcome()
        for operation in context.measured_operations
        if context.implementation.constant_time is None or context.implementation.claims(operation)
        if (classes := classes_for(context, inputs, operation))
    }
    if not outcomes:
        return Outcome(
            Status.SKIPPED, "no operation that should be constant-time takes a secret key"
        )
    statuses = {outcome.status for outcome in outcomes.values()}
    return Outcome(
        next(s for s in (Status.FAIL, Status.INCONCLUSIVE, Status.PASS) if s in statuses),
        "; ".join(f"{operation}: {outcome.detail}" for operation, outcome in outcomes.items()),
        [finding for outcome in outcomes.values() for finding in outcome.findings],
        [metric for outcome in outcomes.values() for metric in outcome.metrics],
        [series for outcome in outcomes.values() for series in outcome.samples],
    )


class _Experiment:
    def __init__(self, context: JobContext, operation: str, classes: Classes) -> None:
        self._context, self._operation, self._classes = context, operation, classes
        self._random = random.Random(derive_bytes(context.request.seed, f"dudect {operation}", 16))
        self._next_index = 0

    def outcome(self) -> Outcome:
        context, names = self._context, self._classes.names
        activity = f"timing {self._operation}"
        batches = context.within_budget(activity, _SECONDS, _MIN_SAMPLES, _MAX_SAMPLES)
        if context.request.samples:
            batches = context.in_batches(activity, context.request.samples)
        # Half of the samples are the control class's, and the other classes share the rest.
        lots = [CONTROL] * (len(names) - 1) + list(range(1, len(names)))
        samples = self._collect(batches, lots, self._classes.calls)

        tested = range(1, len(names))
        z = {names[c]: leakage.stratified_z(samples.against_control(c)) for c in tested}
        trace_z = {names[c]: samples.trace_z(c) for c in tested}
        dudect = leakage.dudect(samples.cycles, samples.classes != CONTROL)
        effects = [leakage.smallest_effect(samples.against_control(c)) for c in tested]
        effect = None if None in effects else max(e for e in effects if e)
        median = max(float(np.median(samples.cycles)), 1) if len(samples.cycles) else 1
        clean_z, leak_z = self._controls(len(samples.cycles), effect)

        findings = self._alarms(z, trace_z, dudect)
        largest = max(map(abs, z.values()))
        figures = f"|z| {largest:.1f}, dudect's |t| {dudect.t:.1f}, {len(samples.cycles):,} samples"
        status, verdict = self._verdict(bool(findings), clean_z, leak_z, effect, median)
        statistics = {
            "z": largest,
            "dudect_t": dudect.t,
            "trace_z": max(map(abs, trace_z.values())),
        }
        statistics |= {"clean_control_z": abs(clean_z), "leak_control_z": leak_z}
        metrics = [
            self._metric(name, round(value, 2), "sigma") for name, value in statistics.items()
        ]
        metrics.append(self._metric("count", len(samples.cycles), "samples"))
        if effect:
            metrics.append(self._metric("smallest_effect", effect, context.target.unit))
        controls = f"controls: clean {abs(clean_z):.1f}, known leak {leak_z:.1f}"
        if status is not Status.FAIL:
            findings = [finding.model_copy(update={"severity": "review"}) for finding in findings]
        detail = f"{verdict} ({figures}; {controls})"
        return Outcome(status, detail, findings, metrics, self._series(samples))

    def _verdict(
        self, alarm: bool, clean_z: float, leak_z: float, effect: int | None, median: float
    ) -> tuple[Status, str]:
        if not effect:
            return Status.INCONCLUSIVE, "too few samples to see any effect; raise --budget"
        if abs(clean_z) > leakage.Z_THRESHOLD:
            return Status.INCONCLUSIVE, "the clean control raised an alarm"
        if leak_z <= leakage.Z_THRESHOLD:
            return Status.INCONCLUSIVE, "the known leak was not seen"
        smallest = f"{effect:,} {self._context.target.unit} ({effect / median:.2%} of the median)"
        if alarm:
            return Status.FAIL, f"its time depends on secrets; it could have seen {smallest}"
        if effect > _COARSEST_PASS * median:
            return Status.INCONCLUSIVE, f"it could have seen only {smallest}; raise --budget"
        return Status.PASS, f"no leak seen, where it would have seen {smallest}"

    def _alarms(
        self, z: dict[str, float], trace_z: dict[str, float], dudect: leakage.DudectFigure
    ) -> list[Finding]:
        control = self._classes.names[CONTROL]
        messages = [
            f"{words[value > 0]} with {name} than with {control} (z = {value:.1f})"
            for words, figures in (
                (("is faster", "is slower"), z),
                (("hashes or draws less often", "hashes or draws more often"), trace_z),
            )
            for name, value in figures.items()
            if abs(value) > leakage.Z_THRESHOLD
        ]
        if dudect.counts and dudect.t > leakage.DUDECT_THRESHOLD:
            messages.append(f"fails dudect's own test (|t| = {dudect.t:.1f})")
        operation = self._operation
        return [
            Finding(kind=FindingKind.TIMING, message=f"{operation} {m}", operation=operation)
            for m in messages
        ]

    def _controls(self, count: int, effect: int | None) -> tuple[float, float]:
        """The same operation and statistic, on two classes that are alike, then on a real delay."""
        if not effect:
            return 0, 0
        count = max(count // _CONTROL_SHARE, min(count, 2 * _MIN_SAMPLES))
        idle, busy = (
            min(
                r.cycles for r in self._context.run([Call(EMPTY, delay=steps)] * 5, Flavour.METERED)
            )
            for steps in (0, _CALIBRATION_STEPS)
        )
        cycles_per_step = max((busy - idle) / _CALIBRATION_STEPS, 0.25)

        def control(name: str, steps: int) -> float:
            def calls(indices: Sequence[int], classes: Sequence[int]) -> list[Call]:
                alike = self._classes.calls(indices, [CONTROL] * len(indices))
                return [
                    replace(call, delay=steps * c) for call, c in zip(alike, classes, strict=True)
                ]

            samples = self._collect(
                self._context.in_batches(f"{name} control", count), [CONTROL, 1], calls
            )
            return leakage.stratified_z(samples.against_control(1))

        steps = min(round(_CONTROL_FACTOR * effect / cycles_per_step) + 1, 2**32 - 1)
        return control("clean", 0), control("known-leak", steps)

    def _collect(
        self,
        batches: Iterable[range],
        lots: Sequence[int],
        make_calls: Callable[[Sequence[int], Sequence[int]], list[Call]],
    ) -> Samples:
        rows: list[tuple[int, int, int]] = []
        noisy = self._context.target.traits.noisy
        for batch in batches:
            indices = range(self._next_index, self._next_index + len(batch))
            self._next_index = indices.stop
            classes = self._random.choices(lots, k=len(batch))
            calls = [replace(call, wants_outputs=False) for call in make_calls(indices, classes)]
            # The first call of a batch finds the caches cold, so one that is not counted leads.
            warm_up = calls[-1:] if noisy else []
            replies = self._context.run(warm_up + calls, Flavour.METERED)[len(warm_up) :]
            for call, number, reply in zip(calls, classes, replies, strict=True):
                if not self._context.interface.operations[self._operation].hostile:
                    require_success(call, reply, {})
                if reply.possible:
                    trace = min(reply.hash_calls + reply.request_count, 2**62)
                    rows.append((counted_cycles(reply), number, trace))
        cycles, classes, traces = np.array(rows, dtype=np.int64).reshape(-1, 3).T
        return Samples(cycles, classes, traces, WINDOW if noisy else None)

    def _metric(self, statistic: str, value: float, unit: str) -> Metric:
        return self._context.metric(self._operation, "leakage", statistic, value, unit)

    def _series(self, samples: Samples) -> list[Series]:
        columns = (
            ("dudect_cycles", self._context.target.unit, samples.cycles),
            ("dudect_class", "class", samples.classes),
            ("dudect_trace", "calls", samples.traces),
        )
        return [
            Series(operation=self._operation, metric=metric, unit=unit, values=tuple(v.tolist()))
            for metric, unit, v in columns
        ]
