"""What the store lacks for some tables, as runs to make."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ..core.catalog import KAT
from ..core.request import BuildOptions, Request
from ..core.results import Run
from ..core.text import counted
from ..runner import Progress, Rig, RunSpec, Timing, evaluate, time_together
from .fill import is_timed_apart
from .layout import TableLayout
from .quantities import Quantity
from .results import Results, Setup
from .sources import Code

_SAMPLES_INTERLEAVED, _SAMPLES_WITH_SLOW_KEYS, _SAMPLES_OF_SLOW_KEYS = 200, 10, 1


@dataclass(frozen=True)
class PlannedRun:
    spec: RunSpec
    request: Request

    def describe(self) -> list[str]:
        spec, request = self.spec, self.request
        jobs = ", ".join(job.name for job in request.selected_jobs()[1:])
        operations = f" of {', '.join(request.op)}" if request.op else ""
        samples = f" ({counted(request.samples, 'sample')})" if request.samples else ""
        return [f"{_name(spec)} on {spec.target.name}: {jobs}{operations}{samples}"]

    def run(self, rig: Rig, progress: Progress) -> list[Run]:
        return [evaluate(rig, self.spec, self.request, progress)]


@dataclass(frozen=True)
class InterleavedRuns:
    timings: Sequence[Timing]

    def describe(self) -> list[str]:
        lines = [f"speed on {self.timings[0].spec.target.name}, all interleaved"]
        for timing in self.timings:
            counts = ", ".join(f"{name} {count:,}" for name, count in timing.samples.items())
            lines.append(f"{_name(timing.spec)}: {counts}")
        return lines

    def run(self, rig: Rig, progress: Progress) -> list[Run]:
        return time_together(rig, self.timings, progress)


Step = PlannedRun | InterleavedRuns


class Planner:
    def __init__(self, rig: Rig, request: Request) -> None:
        """The request gives the timeout, and a compiler for each target that it compiles for."""
        self._rig, self._request = rig, request
        self._cached_spec = cache(self._new_spec)

    def skip_reason(self, quantity: Quantity) -> str | None:
        spec = self._spec(quantity)
        return spec and spec.skip_reason

    def setups(self, quantities: Iterable[Quantity]) -> dict[str, Setup]:
        """Those of this machine, by target, to which new figures will belong."""
        specs = {s.target.name: s for s in map(self._spec, quantities) if s and not s.skip_reason}
        return {
            name: Setup(spec.target.environment(), recipe.toolchain.version)
            for name, spec in specs.items()
            if (recipe := self._rig.recipe(spec))
        }

    def steps(self, tables: Sequence[TableLayout], results: Results) -> list[Step]:
        alone: list[Quantity] = []
        noisy: list[Quantity] = []
        for table in tables:
            runnable = [q for q in table.quantities if q.can_be_run and not self.skip_reason(q)]
            lacking = [each for each in runnable if not _is_stored(each, results)]
            alone += (each for each in lacking if not each.is_noisy)
            # A table's timings are taken together, or they would not compare.
            if any(each.is_noisy for each in lacking) or _has_ratio_apart(table, results):
                noisy += (each for each in runnable if each.is_noisy)
        steps = [*self._known_answers([*alone, *noisy], results), *self._single_runs(alone)]
        return [*steps, InterleavedRuns(list(self._timings(noisy)))] if noisy else steps

    def _known_answers(self, quantities: Iterable[Quantity], results: Results) -> Iterator[Step]:
        """Other people's code must give a known answer, to show that it is the scheme at all."""
        foreign = filter(_is_foreign, quantities)
        unchecked = (q for q in foreign if not any(run.check(KAT.name) for run in results.runs(q)))
        for group in _group(unchecked):
            yield self._plan(group[0], (), jobs=(KAT.name,), cases=1)

    def _single_runs(self, quantities: Iterable[Quantity]) -> Iterator[Step]:
        """Operations that want the same number of samples share a run."""
        for group in _group(quantities):
            samples, shares = _samples(group), dict[tuple[bool, int | None], list[Quantity]]()
            for each in group:
                operation = each.called_operation or ""
                shares.setdefault((operation in samples, samples.get(operation)), []).append(each)
            for (_, count), share in shares.items():
                operations = {each.called_operation for each in share}
                jobs = tuple(each.job.name for each in share)
                yield self._plan(group[0], operations, jobs=jobs, samples=count)

    def _timings(self, quantities: Iterable[Quantity]) -> Iterator[Timing]:
        for group in _group(quantities):
            wanted = _samples(group)
            planned = self._plan(group[0], wanted)
            scheme = planned.spec.implementation.scheme
            usual = _SAMPLES_WITH_SLOW_KEYS if scheme.slow_keys else _SAMPLES_INTERLEAVED
            samples = {
                name: count or (_SAMPLES_OF_SLOW_KEYS if scheme.is_slow(name) else usual)
                for name, count in wanted.items()
            }
            request = planned.request.model_copy(update={"samples": max(samples.values())})
            yield Timing(planned.spec, request, samples)

    def _plan(
        self, quantity: Quantity, operations: Collection[str | None], **options: object
    ) -> PlannedRun:
        spec = self._spec(quantity)
        assert spec
        known = spec.implementation.scheme.interface.operations
        options["op"] = tuple(name for name in known if name in operations)
        if quantity.seed is not None:
            options["seed"] = quantity.seed
        return PlannedRun(spec, Request(timeout=self._request.timeout).model_copy(update=options))

    def _spec(self, quantity: Quantity) -> RunSpec | None:
        return self._cached_spec(quantity.code, quantity.target, quantity.optimisation)

    def _new_spec(self, code: Code, target: str, optimisation: str) -> RunSpec | None:
        if not code.implementation:
            return None
        options = BuildOptions(None, optimisation)
        usual = RunSpec(code.implementation, self._rig.target(target), options)
        if usual.skip_reason or not self._request.cc:
            return usual
        chosen = replace(usual, options=replace(options, compiler=self._request.cc[0]))
        return chosen if self._rig.recipe(chosen) else usual


def _group(quantities: Iterable[Quantity]) -> list[list[Quantity]]:
    """By what one run can serve."""
    groups: dict[tuple[object, ...], list[Quantity]] = {}
    for quantity in quantities:
        groups.setdefault(
            (quantity.code, quantity.target, quantity.optimisation, quantity.seed), []
        ).append(quantity)
    return list(groups.values())


def _samples(quantities: Iterable[Quantity]) -> dict[str, int | None]:
    """For each operation to sample, the most that any quantity asks for."""
    samples: dict[str, int | None] = {}
    for quantity in quantities:
        if quantity.is_sampled and (operation := quantity.called_operation):
            samples[operation] = max(quantity.samples or 0, samples.get(operation) or 0) or None
    return samples


def _is_stored(quantity: Quantity, results: Results) -> bool:
    reading = results.best(quantity)
    return bool(reading and quantity.has_enough_samples(reading.run))


def _has_ratio_apart(table: TableLayout, results: Results) -> bool:
    interleaving = results.best_interleaving(table.quantities)
    for cell in table.cells:
        for side in (cell.ours, cell.authors):
            readings = [r for q in side if q.can_be_run and (r := results.best(q, interleaving))]
            if len(readings) == 2 and is_timed_apart(cell, side, readings):
                return True
    return False


def _is_foreign(quantity: Quantity) -> bool:
    implementation = quantity.code.implementation
    return bool(
        implementation and not implementation.trusted and not implementation.scheme.slow_keys
    )


def _name(spec: RunSpec) -> str:
    implementation = spec.implementation
    name = " ".join([implementation.label, *spec.options.arguments()])
    return name if implementation.trusted else f"{name} from {implementation.arguments[0]}"
