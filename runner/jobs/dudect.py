"""Job `dudect`: whether the time that an operation takes depends on its secrets."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core import leakage
from ...core.leakage import Integers, Timings
from ...core.results import Finding, Metric, Series, Status
from ..bench import Bench, counted_cycles
from ..build.image import EMPTY
from ..build.platform import Flavour
from ..supply import Supply, derived, require_success
from ..target import Call
from .classes import FOIL, Classes, classes_for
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

    def against_foil(self, number: int) -> Timings:
        strata = leakage.strata(self.traces, self.window)
        chosen = (self.classes == FOIL) | (self.classes == number)
        return Timings(self.cycles[chosen], self.classes[chosen] == number, strata[chosen])

    def trace_z(self, number: int) -> float:
        """Strata hide a leak through the trace value itself, so that has a test of its own."""
        unstratified = Samples(self.traces, self.classes, np.zeros_like(self.traces), None)
        return leakage.stratified_z(unstratified.against_foil(number))


def run(bench: Bench, supply: Supply) -> Outcome:
    supply.prepare()
    outcomes = {
        operation: _Experiment(bench, operation, classes).outcome()
        for operation in bench.measured_operations
        if bench.implementation.constant_time is None or bench.implementation.claims(operation)
        if (classes := classes_for(bench, supply, operation))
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
    def __init__(self, bench: Bench, operation: str, classes: Classes) -> None:
        self._bench, self._operation, self._classes = bench, operation, classes
        self._random = random.Random(derived(bench.settings.seed, f"dudect {operation}", 16))
        self._next_index = 0

    def outcome(self) -> Outcome:
        bench, names = self._bench, self._classes.names
        activity = f"timing {self._operation}"
        batches = bench.paced(activity, _SECONDS, _MIN_SAMPLES, _MAX_SAMPLES)
        if bench.settings.samples:
            batches = bench.exactly(activity, bench.settings.samples)
        # Half of the samples are the foil's, and the other classes share the rest.
        lots = [FOIL] * (len(names) - 1) + list(range(1, len(names)))
        samples = self._collect(batches, lots, self._classes.calls)

        tested = range(1, len(names))
        z = {names[c]: leakage.stratified_z(samples.against_foil(c)) for c in tested}
        trace_z = {names[c]: samples.trace_z(c) for c in tested}
        dudect = leakage.dudect(samples.cycles, samples.classes != FOIL)
        effects = [leakage.smallest_effect(samples.against_foil(c)) for c in tested]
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
            metrics.append(self._metric("smallest_effect", effect, bench.target.unit))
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
        smallest = f"{effect:,} {self._bench.target.unit} ({effect / median:.2%} of the median)"
        if alarm:
            return Status.FAIL, f"its time depends on secrets; it could have seen {smallest}"
        if effect > _COARSEST_PASS * median:
            return Status.INCONCLUSIVE, f"it could have seen only {smallest}; raise --budget"
        return Status.PASS, f"no leak seen, where it would have seen {smallest}"

    def _alarms(
        self, z: dict[str, float], trace_z: dict[str, float], dudect: leakage.DudectFigure
    ) -> list[Finding]:
        foil = self._classes.names[FOIL]
        messages = [
            f"{words[value > 0]} with {name} than with {foil} (z = {value:.1f})"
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
            Finding(kind="timing", message=f"{operation} {m}", operation=operation)
            for m in messages
        ]

    def _controls(self, count: int, effect: int | None) -> tuple[float, float]:
        """The same operation and statistic, on two classes that are alike, then on a real delay."""
        if not effect:
            return 0, 0
        count = max(count // _CONTROL_SHARE, min(count, 2 * _MIN_SAMPLES))
        idle, busy = (
            min(r.cycles for r in self._bench.run([Call(EMPTY, delay=steps)] * 5, Flavour.METERED))
            for steps in (0, _CALIBRATION_STEPS)
        )
        cycles_per_step = max((busy - idle) / _CALIBRATION_STEPS, 0.25)

        def control(name: str, steps: int) -> float:
            def calls(indices: Sequence[int], classes: Sequence[int]) -> list[Call]:
                alike = self._classes.calls(indices, [FOIL] * len(indices))
                return [
                    replace(call, delay=steps * c) for call, c in zip(alike, classes, strict=True)
                ]

            samples = self._collect(self._bench.exactly(f"{name} control", count), [FOIL, 1], calls)
            return leakage.stratified_z(samples.against_foil(1))

        steps = min(round(_CONTROL_FACTOR * effect / cycles_per_step) + 1, 2**32 - 1)
        return control("clean", 0), control("known-leak", steps)

    def _collect(
        self,
        batches: Iterable[range],
        lots: Sequence[int],
        make_calls: Callable[[Sequence[int], Sequence[int]], list[Call]],
    ) -> Samples:
        rows: list[tuple[int, int, int]] = []
        noisy = not self._bench.target.traits.repeatable
        for batch in batches:
            indices = range(self._next_index, self._next_index + len(batch))
            self._next_index = indices.stop
            classes = self._random.choices(lots, k=len(batch))
            calls = [replace(call, wants_outputs=False) for call in make_calls(indices, classes)]
            # The first call of a batch finds the caches cold, so one that is not counted leads.
            replies = self._bench.run(calls[-1:] * noisy + calls, Flavour.METERED)[noisy:]
            for call, number, reply in zip(calls, classes, replies, strict=True):
                if not self._bench.interface.operations[self._operation].hostile:
                    require_success(call, reply, {})
                if reply.possible:
                    trace = min(reply.hash_calls + reply.request_count, 2**62)
                    rows.append((counted_cycles(reply), number, trace))
        cycles, classes, traces = np.array(rows, dtype=np.int64).reshape(-1, 3).T
        return Samples(cycles, classes, traces, WINDOW if noisy else None)

    def _metric(self, statistic: str, value: float, unit: str) -> Metric:
        return self._bench.metric(self._operation, "leakage", statistic, value, unit)

    def _series(self, samples: Samples) -> list[Series]:
        columns = (
            ("dudect_cycles", self._bench.target.unit, samples.cycles),
            ("dudect_class", "class", samples.classes),
            ("dudect_trace", "calls", samples.traces),
        )
        return [
            Series(operation=self._operation, metric=metric, unit=unit, values=tuple(v.tolist()))
            for metric, unit, v in columns
        ]
