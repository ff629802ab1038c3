"""Following a folder from save to save, each version against the last good one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from ...core.catalog import BUILD, KAT, SPEED, TEST, Job
from ...core.comparison import Ratio
from ...core.errors import InputError
from ...core.estimate import Estimate
from ...core.request import Request
from ...core.results import Finding, Run, Status
from ..build.errors import BuildError
from ..harness.target import Fault
from ..jobs import stack, twins
from ..jobs.context import PRECISION_SECONDS, Progress, Unavailable
from ..jobs.inputs import InputGenerator
from ..jobs.outcome import Outcome
from ..jobs.profiler import Profiler
from .compare import Pair, common_operations, require_two_samples
from .evaluate import Evaluation
from .interleave import Side, digest_of
from .rig import Rig, RunSpec

_WRONG = (Status.FAIL, Status.ERROR)


@dataclass
class Figures:
    """Those that are exact, and so are taken once for each version."""

    stack: dict[str, int] = field(default_factory=dict[str, int])
    flash: dict[str, int] = field(default_factory=dict[str, int])
    """These two are by operation."""
    flash_by_symbol: Counter[str] = field(default_factory=Counter[str])
    work_by_function: dict[str, Counter[str]] = field(default_factory=dict[str, Counter[str]])
    """For each operation's first input, in `unit`."""
    frames: dict[str, Counter[str]] = field(default_factory=dict[str, Counter[str]])
    """Likewise, the bytes of stack of the functions that are open at its peak."""
    unit: str = "cycles"


@dataclass(frozen=True)
class Change:
    ratios: Sequence[Ratio]
    means: Sequence[Estimate]
    unit: str
    old: Figures | None
    """None until a version has been good."""
    new: Figures
    has_same_outputs: bool
    matches_reference: bool | None
    """None if no reference could make these calls."""
    notes: Sequence[Finding]


@dataclass(frozen=True)
class Verdict:
    run: Run
    is_good: bool


@dataclass
class _Version:
    evaluation: Evaluation
    figures: Figures | None = None

    def forget_checks(self) -> None:
        outcomes = self.evaluation.outcomes
        self.evaluation.outcomes = {BUILD.name: outcomes[BUILD.name]}

    @property
    def is_wrong(self) -> bool:
        return any(each.status in _WRONG for each in self.evaluation.outcomes.values())


class Watcher:
    """`progress` may raise to abandon a turn, which leaves the last good version as it was."""

    def __init__(self, rig: Rig, request: Request, progress: Progress, command: str) -> None:
        require_two_samples(request)
        self._rig, self._request, self._progress, self._command = rig, request, progress, command
        self._base: _Version | None = None
        self._of_reference: dict[tuple[object, ...], int] = {}

    def turn(self, spec: RunSpec, against: RunSpec | None = None) -> Iterator[Change | Verdict]:
        """The change comes as soon as it is known, and the verdict after the slower checks."""
        if against and not (self._base and self._base.evaluation.spec == against):
            self._base = self._built(against)
        new = self._built(spec)
        base = self._base or self._built(spec)
        with new.evaluation, base.evaluation:
            try:
                if new.evaluation.is_sound:
                    self._check_twins(new.evaluation)
                if (
                    base.evaluation.is_sound
                    and new.evaluation.is_sound
                    and (change := self._change(base, new))
                ):
                    yield change
                    for job in self._jobs:
                        new.evaluation.run_job(job)
                if base is self._base and not base.evaluation.is_sound:
                    yield Verdict(base.evaluation.record(self._command), False)
                    return
                is_good = bool(new.figures) and not new.is_wrong
                verdict = Verdict(new.evaluation.record(self._command), is_good)
                if is_good and not against:
                    self._base = new
                yield verdict
            finally:
                base.forget_checks()
                new.forget_checks()

    @property
    def _jobs(self) -> list[Job]:
        chosen = self._request.selected_jobs() if self._request.jobs else [KAT]
        return [job for job in chosen if job is not BUILD]

    def _built(self, spec: RunSpec) -> _Version:
        evaluation = Evaluation(self._rig, spec, self._request, self._progress)
        evaluation.run_job(BUILD)
        return _Version(evaluation)

    def _check_twins(self, evaluation: Evaluation) -> None:
        wanted = self._request.op
        if names := [n for n in twins.with_twins(evaluation.context) if not wanted or n in wanted]:

            def check() -> Outcome:
                agreed, findings = twins.check(evaluation.context, names)
                return Outcome.of("; ".join(agreed), findings)

            evaluation.attempt(TEST.name, check)

    def _change(self, base: _Version, new: _Version) -> Change | None:
        """None if a side failed, which that side then has as its outcome."""
        a, b = base.evaluation, new.evaluation
        operations, length = common_operations(a, b), b.context.message_lengths[0]
        pair = Pair(a, b, length, operations, self._progress)
        with ThreadPoolExecutor(1) as pool:
            linking = pool.submit(b.context.linked_alone)
            if b.spec.target.traits.noisy:
                linking.exception()  # waits, so as not to disturb the timing
            pair.time(pair.lacks_precision, PRECISION_SECONDS)
        pair.check_agreement()
        if base is not self._base and not a.is_sound:  # the same code, which was tried first
            b.outcomes |= a.outcomes
        for version, side in zip((base, new), pair.sides, strict=True):
            if a.is_sound and b.is_sound and not version.figures and version in (self._base, new):
                version.evaluation.attempt(SPEED.name, lambda v=version, s=side: _measure(v, s))
        if not (a.is_sound and b.is_sound and new.figures):
            return None
        first, second = pair.sides
        return Change(
            pair.ratios(),
            [*map(pair.mean_of_b, operations)],
            b.spec.target.unit,
            base.figures,
            new.figures,
            first.digests == second.digests,
            self._matches_reference(second),
            pair.notes,
        )

    def _matches_reference(self, side: Side) -> bool | None:
        context, own = side.evaluation.context, side.sampling.inputs
        digests = {k: v for k, v in side.digests.items() if k[0] in context.tested_operations}
        if not (digests and (reference := context.reference)):
            return None
        inputs = InputGenerator(reference, own.seed)
        inputs.reuses_keys = own.reuses_keys
        code = reference.implementation.code.digest, reference.recipe.hash_library.code.digest
        for (operation, sample), digest in digests.items():
            key = (code, own.reuses_keys, operation, sample)
            if key not in self._of_reference:
                try:
                    (result,) = inputs.run(context.called_for(operation), [sample])
                except (Fault, BuildError, Unavailable):
                    return None
                self._of_reference[key] = digest_of(context, result.reply)
            if self._of_reference[key] != digest:
                return False
        return True


def _measure(version: _Version, side: Side) -> None:
    context, figures = version.evaluation.context, Figures()
    inputs, namespace = side.sampling.inputs, context.implementation.api.namespace
    for operation, linked in context.linked_alone().items():
        figures.flash[operation] = linked.flash
        figures.flash_by_symbol |= Counter(linked.flash_by_symbol(namespace))
    for operation in side.rounds:
        first = side.sampling.samples(operation, [0])
        if context.target.traits.profiles:  # then every call gives its exact depth
            figures.stack[operation] = max(reply.stack for reply in side.first_pass(operation))
        else:
            figures.stack[operation] = max(
                stack.measure(context, inputs, operation, side.message_length, [])[0]
            )
        if context.target.traits.board:
            continue
        with suppress(Unavailable, InputError):
            profile = Profiler(context, context.called_for(operation)).run(inputs, 1, first)
            figures.work_by_function[operation] = Counter(
                {f.name: f.own for f in profile.functions}
            )
            figures.frames[operation] = Counter(dict(profile.stack_peak))
            figures.unit = profile.unit
    version.figures = figures
