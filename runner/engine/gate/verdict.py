"""Running a revision beside its base, and adding the check `regression` to its run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ....core import budgets, catalog
from ....core.budgets import Change
from ....core.catalog import BUILD, SPEED, TAINT, FindingKind
from ....core.comparison import Ratio
from ....core.errors import InputError
from ....core.request import USUAL_MESSAGE_BYTES, Request
from ....core.results import FOLDER, REGRESSION, Check, Finding, Run, Status
from ....core.service.tasks import ACCEPTABLE, Thresholds
from ....core.text import counted
from ...build.elf import loaded_content
from ...jobs.context import Progress, no_progress
from ...jobs.outcome import Outcome, note, review
from ...sources.description import Implementation
from .. import first_difference
from ..compare import Pair, require_two_samples
from ..evaluate import Evaluation, evaluate
from ..rig import Rig, RunSpec
from . import checks, declassifications, figures, functions, outputs, terms, variants
from .objection import Objection

_DECIDING_SECONDS = 60
"""For all the timing, if some operation is near its limit."""
_FEW_SAMPLES, _MOST_SAMPLES = 4, 16_000
_GATED_JOBS = [job.name for job in catalog.JOBS if any(kind.gated for kind in job.metrics)]


@dataclass
class _Evidence:
    run: Run
    objections: list[Objection] = field(default_factory=list[Objection])
    notes: list[Finding] = field(default_factory=list[Finding])
    obstacles: list[Outcome] = field(default_factory=list[Outcome])
    """What kept the two from being compared in full."""


def gate(
    rig: Rig,
    spec: RunSpec,
    base: Implementation | None,
    request: Request,
    thresholds: Thresholds,
    progress: Progress,
) -> Run:
    """The revision's run, with one more check, and with the base's figures beside its own."""
    require_two_samples(request)
    new = spec.implementation
    _require_known(thresholds, new)
    jobs = [*(job.name for job in request.selected_jobs()), *_GATED_JOBS]
    if not base:
        run = evaluate(rig, spec, request.model_copy(update={"jobs": jobs}), progress)
        return _with(run, new, Outcome(Status.SKIPPED, "the base has no such implementation"))

    old = replace(spec, implementation=base)
    base = old.implementation
    spec = replace(spec, implementation=terms.of_base(base, new, thresholds))
    run = evaluate(rig, spec, request.model_copy(update={"jobs": jobs}), progress)
    if run.wrong_guess or any(c.status in (Status.FAIL, Status.ERROR) for c in run.checks):
        reason = "the other checks did not pass"
        refused = [each for each in terms.weakened(base, new) if not thresholds.accepts(each.name)]
        hints = [
            each.finding(thresholds).model_copy(update={"severity": "note"}) for each in refused
        ]
        reason += ", under the base's terms and not its own" * bool(hints)
        return _with(run, new, Outcome(Status.SKIPPED, reason, hints))

    jobs = [*_GATED_JOBS, *checks.in_question(run)]
    before = evaluate(rig, old, request.model_copy(update={"jobs": jobs}), progress)
    cpu, evidence = spec.target.traits.cpu.name, _Evidence(run)
    evidence.objections += checks.lost(before, run)
    if not (before.passed or run.passed):
        return _with(run, new, Outcome(Status.SKIPPED, "neither it nor its base runs here"))
    if run.passed:
        evidence.objections += terms.weakened(base, new)
        evidence.objections += declassifications.added(base, new, cpu)
        evidence.obstacles += _obstacles(spec, before, run)
    limits = figures.Limits(base.budgets, thresholds, cpu)
    if _is_built(before) and _is_built(run):
        with (
            Evaluation(rig, old, request, progress) as a,
            Evaluation(rig, spec, request, progress) as b,
        ):
            _compare(a, b, before, limits, evidence, progress)
    return _with(evidence.run, new, _outcome(evidence, base, new, limits))


def vanished(rig: Rig, spec: RunSpec, request: Request, thresholds: Thresholds) -> Run:
    """The run of a base's implementation that the revision lacks."""
    base = spec.implementation
    with Evaluation(rig, spec, request, no_progress) as evaluation:
        evaluation.skip_reason = message = f"the base has {base.label}, and the revision does not"
        finding = Objection("removal", FindingKind.REMOVAL, message).finding(thresholds)
        return _with(evaluation.record(), base, Outcome.of("its removal is accepted", [finding]))


def _require_known(thresholds: Thresholds, code: Implementation) -> None:
    try:
        names = [name for name in thresholds.accept if name not in ACCEPTABLE]
        # One command may gate schemes of either kind.
        budgets.require_known(
            [name.rpartition(".")[2] for name in names],
            code.scheme.interface.operations,
            {*catalog.VALUES, *code.scheme.interface.labels},
        )
    except InputError as error:
        raise InputError(f"--accept: {error}. It also takes {', '.join(ACCEPTABLE)}") from None


def _is_built(run: Run) -> bool:
    return any(check.job == BUILD.name and check.status is Status.PASS for check in run.checks)


def _obstacles(spec: RunSpec, before: Run, after: Run) -> list[Outcome]:
    needed = [BUILD.name, *_GATED_JOBS] if _is_built(before) else [BUILD.name]
    found = [
        Outcome(check.status, f"in the base, {check.job}: {check.detail}")
        for check in before.checks
        if check.job in needed and check.status is not Status.PASS
    ]
    if taint := after.check(TAINT.name):
        target = spec.target
        if target.platform(spec.implementation).tracing_skip_reason and not target.traits.board:
            found.append(Outcome(Status.INCONCLUSIVE, f"leaks were not looked for: {taint.detail}"))
    return found


def _compare(
    a: Evaluation,
    b: Evaluation,
    before: Run,
    limits: figures.Limits,
    evidence: _Evidence,
    progress: Progress,
) -> None:
    a.run_job(BUILD)
    b.run_job(BUILD)
    base, new, run = a.context, b.context, evidence.run
    is_same = loaded_content(base.image().elf) == loaded_content(new.image().elf)
    operations = [name for name in base.measured_operations if name in new.measured_operations]
    pair, ratios = Pair(a, b, USUAL_MESSAGE_BYTES, operations, progress), list[Ratio]()
    sizes, changes = list(figures.of_size(before, run)), list[Change]()

    def needs_more(change: Change, samples: int) -> bool:
        is_free = not (is_same or a.request.samples) and samples < _MOST_SAMPLES
        return is_free and limits.is_undecided(change)

    def examine() -> None:
        ratios.extend(pair.ratios())
        if is_same:
            return
        changes.extend(figures.of_time(pair, ratio) for ratio in ratios)
        evidence.objections += outputs.differences(*pair.sides)
        evidence.notes += functions.slower(*pair.sides, ratios)
        evidence.notes += functions.larger(base, new)
        for length, names in variants.shared(a, b, operations).items():
            if names and a.is_sound and b.is_sound:
                changes.extend(variants.of_ram(a, b, length, names, sizes))
                changes.extend(time_variants(length, names))

    def time_variants(length: int, names: Mapping[str, str]) -> list[Change]:
        other, usual = Pair(a, b, length, list(names), progress), {c.name: c for c in changes}

        def change(ratio: Ratio) -> Change:
            """A ceiling is for the measured case."""
            main = usual[f"{names[ratio.operation]}.{catalog.CYCLES.name}"]
            about = variants.about(ratio.operation, names[ratio.operation], length)
            own = figures.of_time(other, ratio)
            return replace(own, operation=main.operation, value=main.value, about=about)

        first = a.request.samples or max(min(each.samples for each in ratios) // 4, _FEW_SAMPLES)
        other.time(lambda ratio: needs_more(change(ratio), ratio.samples), _DECIDING_SECONDS, first)
        return list(map(change, other.ratios())) if a.is_sound and b.is_sound else []

    pair.time(lambda r: needs_more(figures.of_time(pair, r), r.samples), _DECIDING_SECONDS)
    if a.is_sound and b.is_sound:
        b.attempt(SPEED.name, examine)
    if not b.is_sound or any(each.kind == FindingKind.OUTPUTS for each in evidence.objections):
        evidence.notes += first_difference.explain(*pair.sides)
    ordered = sorted([*sizes, *changes], key=lambda each: each.figure != catalog.CYCLES.name)
    evidence.objections += limits.objections(ordered)
    evidence.objections += (*figures.lost(before, run), *outputs.lost_operations(base, new))
    evidence.objections += checks.replaced_hashing(base, new)
    evidence.run = figures.recorded(run, pair, ratios, sizes)
    for outcome in (each for each in a.outcomes.values() if each.status is not Status.PASS):
        evidence.obstacles.append(replace(outcome, detail=f"in the base, {outcome.detail}"))
    for outcome in (each for each in b.outcomes.values() if each.status is not Status.PASS):
        if outcome.status is Status.FAIL:
            evidence.notes += outcome.findings
        else:
            evidence.obstacles.append(outcome)


def _outcome(
    evidence: _Evidence, base: Implementation, new: Implementation, limits: figures.Limits
) -> Outcome:
    thresholds = limits.thresholds
    findings = [*(each.finding(thresholds) for each in evidence.objections), *evidence.notes]
    if base.label != new.label and base.path != new.path:
        findings.append(note(FindingKind.BASE, f"in the base it is {base.label}"))
    if base.budgets != new.budgets:
        findings.append(
            note(FindingKind.BASE, "its own budgets differ, and apply once it is merged")
        )
    against = f"against base {base.code.digest[:12]}"
    if failures := sum(each.severity == "failure" for each in findings):
        return Outcome(Status.FAIL, f"{counted(failures, 'problem')} {against}", findings)
    for obstacle in sorted(evidence.obstacles, key=lambda each: each.status is not Status.ERROR):
        doubt = f"it could not be compared with its base: {obstacle.detail}"
        if obstacle.status is Status.ERROR:
            return Outcome(Status.ERROR, doubt, findings)
        findings.append(review(FindingKind.LEFT_OUT, doubt))
    held = f"no slowdown above {thresholds.slowdown:g}% and no growth above {thresholds.growth:g}%"
    held = "within its budgets" if base.budgets else held
    if evidence.objections:
        held = f"{counted(len(evidence.objections), 'accepted change')}, and otherwise {held}"
    if not evidence.run.passed:
        return Outcome(Status.SKIPPED, "it no longer runs here, which is accepted", findings)
    return Outcome.of(f"{held} {against}", findings)


def _with(run: Run, code: Implementation, outcome: Outcome) -> Run:
    check = Check(
        job=REGRESSION,
        status=outcome.status,
        detail=outcome.detail,
        findings=tuple(outcome.findings),
    )
    conditions = {**run.provenance.conditions, FOLDER: code.path}
    provenance = run.provenance.model_copy(update={"conditions": conditions})
    return run.model_copy(update={"checks": (*run.checks, check), "provenance": provenance})
