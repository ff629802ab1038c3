"""What the store lacks for some tables, as runs to make."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

from ..core.request import DEFAULT_SEED, BuildOptions, Request
from ..core.results import Run
from ..core.text import counted
from ..runner.engine.evaluate import evaluate
from ..runner.engine.interleave import Timing, time_together
from ..runner.engine.rig import Rig, RunSpec
from ..runner.jobs.context import Progress
from .code import Code
from .evidence import Evidence, Setup
from .fill import is_timed_apart
from .needs import Need
from .slots import Blank

_SAMPLES_IN_TURNS, _SAMPLES_WITH_SLOW_KEYS, _SAMPLES_OF_SLOW_KEYS = 200, 10, 1


@dataclass(frozen=True)
class Errand:
    """One run."""

    spec: RunSpec
    request: Request

    details: ClassVar[Sequence[str]] = ()

    @property
    def title(self) -> str:
        spec, request = self.spec, self.request
        jobs = ", ".join(job.name for job in request.selected_jobs()[1:])
        words = [f"{_named(spec)} on {spec.target.name}: {jobs}"]
        words += [f"of {', '.join(request.op)}"] * bool(request.op)
        words += [f"({counted(request.samples, 'sample')})"] if request.samples else []
        return " ".join(words)

    def run(self, rig: Rig, progress: Progress) -> list[Run]:
        return [evaluate(rig, self.spec, self.request, progress)]


@dataclass(frozen=True)
class Sitting:
    """Runs that are timed in turns."""

    timings: Sequence[Timing]

    @property
    def title(self) -> str:
        return f"speed on {self.timings[0].spec.target.name}, all timed in turns"

    @property
    def details(self) -> Sequence[str]:
        def each(timing: Timing) -> str:
            counts = ", ".join(f"{name} {count:,}" for name, count in timing.samples.items())
            return f"{_named(timing.spec)}: {counts}"

        return list(map(each, self.timings))

    def run(self, rig: Rig, progress: Progress) -> list[Run]:
        return time_together(rig, self.timings, progress)


class Planner:
    def __init__(self, rig: Rig, compiler: str | None, timeout: float | None) -> None:
        """The compiler serves each target that it can compile for."""
        self._rig, self._compiler, self._timeout = rig, compiler, timeout
        self._entry = cache(self._new_entry)

    def obstacles(self, needs: Iterable[Need]) -> dict[Need, str]:
        """Why each that cannot be met here cannot."""
        specs = {need: self._entry_for(need) for need in needs}
        return {need: why for need, spec in specs.items() if spec and (why := spec.skip_reason)}

    def setups(self, needs: Iterable[Need]) -> dict[str, Setup]:
        """Those of this machine, by target, to which new figures will belong."""
        specs = {e.target.name: e for n in needs if (e := self._entry_for(n)) and not e.skip_reason}
        return {
            name: Setup(spec.target.environment(), recipe.toolchain.version)
            for name, spec in specs.items()
            if (recipe := self._rig.recipe(spec))
        }

    def errands(self, tables: Sequence[Blank], known: Evidence) -> list[Errand | Sitting]:
        alone: list[Need] = []
        in_turns: list[Need] = []
        for table in tables:
            needs = [need for need in table.needs if self._can_run(need)]
            lacking = [need for need in needs if not _is_met(need, known)]
            alone += (need for need in lacking if not need.is_timed_on_host)
            # A table's timings are taken together, or they would not compare.
            if any(need.is_timed_on_host for need in lacking) or _has_ratio_apart(table, known):
                in_turns += (need for need in needs if need.is_timed_on_host)
        sitting = [Sitting(list(self._timings(in_turns)))] if in_turns else []
        return [*self._checks([*alone, *in_turns], known), *self._single_runs(alone), *sitting]

    def _checks(self, needs: Iterable[Need], known: Evidence) -> Iterator[Errand]:
        """Other people's code must give a known answer, to show that it is the scheme at all."""
        unchecked = (need for need in needs if _is_foreign(need) and not known.is_checked(need))
        for group in _grouped(unchecked):
            spec, request = self._setting(group, (), None)
            yield Errand(spec, request.model_copy(update={"jobs": ("kat",), "cases": 1}))

    def _single_runs(self, needs: Iterable[Need]) -> Iterator[Errand]:
        """Operations that want the same number of samples share a run."""
        for group in _grouped(needs):
            samples, shares = _samples(group), dict[tuple[bool, int | None], list[Need]]()
            for need in group:
                operation = need.called or ""
                shares.setdefault((operation in samples, samples.get(operation)), []).append(need)
            for (_, count), share in shares.items():
                spec, request = self._setting(share, {need.called for need in share}, count)
                yield Errand(
                    spec, request.model_copy(update={"jobs": [need.job for need in share]})
                )

    def _timings(self, needs: Iterable[Need]) -> Iterator[Timing]:
        for group in _grouped(needs):
            wanted = _samples(group)
            spec, request = self._setting(group, wanted, None)
            scheme = spec.implementation.scheme
            usual = _SAMPLES_WITH_SLOW_KEYS if scheme.slow_keys else _SAMPLES_IN_TURNS
            samples = {
                name: count or (_SAMPLES_OF_SLOW_KEYS if scheme.is_slow(name) else usual)
                for name, count in wanted.items()
            }
            yield Timing(
                spec, request.model_copy(update={"samples": max(samples.values())}), samples
            )

    def _setting(
        self, group: Sequence[Need], operations: Collection[str | None], samples: int | None
    ) -> tuple[RunSpec, Request]:
        spec, seed = self._entry_for(group[0]), group[0].seed
        assert spec
        return spec, Request(
            seed=DEFAULT_SEED if seed is None else seed,
            samples=samples,
            timeout=self._timeout,
            op=tuple(n for n in spec.implementation.scheme.interface.operations if n in operations),
        )

    def _can_run(self, need: Need) -> bool:
        spec = self._entry_for(need)
        return bool(spec and not spec.skip_reason and need.can_be_run)

    def _entry_for(self, need: Need) -> RunSpec | None:
        return self._entry(need.code, need.target, need.optimisation)

    def _new_entry(self, code: Code, target: str, optimisation: str) -> RunSpec | None:
        if not code.implementation:
            return None
        usual = RunSpec(
            code.implementation, self._rig.target(target), BuildOptions(None, optimisation)
        )
        if usual.skip_reason or not self._compiler:
            return usual
        chosen = replace(usual, options=BuildOptions(self._compiler, optimisation))
        return chosen if self._rig.recipe(chosen) else usual


def _grouped(needs: Iterable[Need]) -> list[list[Need]]:
    """By what one run can serve."""
    groups: dict[tuple[object, ...], list[Need]] = {}
    for need in needs:
        groups.setdefault((need.code, need.target, need.optimisation, need.seed), []).append(need)
    return list(groups.values())


def _samples(needs: Iterable[Need]) -> dict[str, int | None]:
    """For each operation to sample, the most that any need asks for."""
    samples: dict[str, int | None] = {}
    for need in needs:
        if need.is_sampled and (operation := need.called):
            samples[operation] = max(need.samples or 0, samples.get(operation) or 0) or None
    return samples


def _is_met(need: Need, known: Evidence) -> bool:
    reading = known.best(need)
    return bool(reading and need.samples_in(reading.run) >= (need.samples or 0))


def _has_ratio_apart(table: Blank, known: Evidence) -> bool:
    sitting = known.best_sitting(need for need in table.needs if need.is_timed_on_host)
    for slot in table.slots:
        for side in (
            [each.ours for each in slot.operands],
            [each.authors for each in slot.operands],
        ):
            needs = [need for need in side if need and need.can_be_run]
            readings = [reading for need in needs if (reading := known.best(need, sitting))]
            if len(readings) == 2 and is_timed_apart(slot, needs, readings):
                return True
    return False


def _is_foreign(need: Need) -> bool:
    implementation = need.code.implementation
    return bool(
        implementation and not implementation.trusted and not implementation.scheme.slow_keys
    )


def _named(spec: RunSpec) -> str:
    implementation = spec.implementation
    words = [implementation.label, *spec.options.arguments()]
    return " ".join(words + [f"from {implementation.arguments[0]}"] * (not implementation.trusted))
