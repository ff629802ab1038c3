"""Profiling one implementation, or several on the same inputs."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from ...core.catalog import BUILD, FindingKind
from ...core.errors import InputError
from ...core.request import Request
from ...core.results import Run
from ...core.text import counted
from ..harness.target import CountingTarget, Target
from ..jobs.context import Progress
from ..jobs.outcome import Outcome, note
from ..jobs.profiler import Breakdown, Inside, Profiler
from .evaluate import Evaluation
from .rig import Rig, RunSpec

PROFILE_CHECK = "profile"


@dataclass(frozen=True)
class Profiled:
    run: Run
    operation: str
    breakdown: Breakdown
    inside: Inside | None


class _Side:
    def __init__(self, evaluation: Evaluation, operation: str, function: str | None) -> None:
        self.evaluation, self._operation = evaluation, operation
        self._profiler = self._function = self._inside = self.breakdown = None
        evaluation.run_job(BUILD)
        if evaluation.is_sound:
            self._profiler = Profiler(evaluation.context, operation, detailed=True)
            self._function = self._profiler.function(function) if function else None

    def profile(self, samples: int | None) -> None:
        def job() -> Outcome:
            assert self._profiler
            self.breakdown = breakdown = self._profiler.run(self.evaluation.inputs, samples)
            if self._function:
                self._inside = self._profiler.inside(breakdown, self._function)
            notes = [note(FindingKind.TARGET, text, self._operation) for text in breakdown.notes]
            return Outcome.of(counted(breakdown.samples, "sample"), notes)

        self.evaluation.attempt(PROFILE_CHECK, job)

    def result(self, command: str) -> Profiled | Run:
        if PROFILE_CHECK not in self.evaluation.outcomes:
            self.evaluation.skip(PROFILE_CHECK, "an earlier step did not pass")
        run = self.evaluation.record(command)
        checks = tuple(c.model_copy(update={"repeat": c.repeat and command}) for c in run.checks)
        run = run.model_copy(update={"checks": checks})
        if not (self.evaluation.is_sound and self.breakdown):
            return run
        if counter := self.breakdown.counter:
            source = run.provenance
            environment = source.environment.model_copy(update={"counter": counter})
            source = source.model_copy(update={"environment": environment})
            run = run.model_copy(update={"provenance": source})
        return Profiled(run, self._operation, self.breakdown, self._inside)


def profile(
    rig: Rig,
    specs: Sequence[RunSpec],
    request: Request,
    progress: Progress,
    command: str,
    operation: str,
    function: str | None,
) -> list[Profiled | Run]:
    """A bare run is one that did not pass. `function` is one to break down by line.

    Raises InputError unless every implementation can be profiled, and has what is named.
    """
    for spec in specs:
        _require_possible(rig, spec, operation)
    with ExitStack() as stack:
        evaluations = (stack.enter_context(Evaluation(rig, s, request, progress)) for s in specs)
        sides = [_Side(evaluation, operation, function) for evaluation in evaluations]
        leader, *others = sides
        if all(side.evaluation.is_sound for side in sides):
            leader.profile(request.samples)
        for side in others if leader.breakdown else ():
            side.evaluation.inputs.reuses_keys = leader.evaluation.inputs.key_policy == "reused"
            side.profile(leader.breakdown and leader.breakdown.samples)
        return [side.result(command) for side in sides]


def _can_profile(target: Target) -> bool:
    return target.traits.profiles or isinstance(target, CountingTarget)


def _require_possible(rig: Rig, spec: RunSpec, operation: str) -> None:
    if not _can_profile(spec.target):
        able = ", ".join(name for name, each in rig.targets.items() if _can_profile(each))
        raise InputError(f"the target {spec.target.name} cannot profile; these can: {able}")
    if reason := spec.skip_reason:
        label = spec.implementation.label
        raise InputError(f"{label} cannot be profiled on {spec.target.name}: {reason}")
    if operation not in (known := spec.implementation.scheme.interface.operations):
        raise InputError(f"unknown operation {operation}; there are: {', '.join(known)}")
