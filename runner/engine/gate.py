"""Comparing a revision with its base: it must be no slower, no larger, and leak nothing new."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core import catalog
from ...core.catalog import STACK, TAINT, FindingKind, MetricKind
from ...core.comparison import Ratio
from ...core.manifest import ParameterSet
from ...core.request import Request
from ...core.results import REGRESSION, Check, Finding, Metric, Run, Status
from ...core.service.tasks import Thresholds
from ...core.text import counted, excerpt
from ..jobs.context import Progress
from ..sources.description import Implementation
from .compare import Comparison, compare
from .evaluate import evaluate
from .rig import Rig, RunSpec

_SIDES = ("base", "revision")
_DECLASSIFICATION = re.compile(rb"\bcrypto_declassify\b[^;]{0,200}")
_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.S)
_INCLUDE = re.compile(rb"#\s*include[^\n]*")


def gate(
    rig: Rig,
    spec: RunSpec,
    base: Implementation | None,
    request: Request,
    thresholds: Thresholds,
    progress: Progress,
) -> Run:
    """The revision's run, with one more check, and with the base's figures beside its own."""
    new = spec.implementation
    if base and not thresholds.new_waivers:
        spec = replace(spec, implementation=_with_waivers_of(base, new))
    gated = [job.name for job in catalog.JOBS if any(kind.gated for kind in job.metrics)]
    jobs = [*(job.name for job in request.selected_jobs()), *gated]
    run = evaluate(rig, spec, request.model_copy(update={"jobs": jobs}), progress)
    if not base:
        return _with(run, Status.SKIPPED, "the base has no such implementation")
    if not run.passed:
        return _with(run, Status.SKIPPED, "the other checks did not pass")

    old = replace(spec, implementation=base)
    before = evaluate(rig, old, request.model_copy(update={"jobs": gated}), progress)
    comparison = compare(rig, (old, spec), request, progress, run.provenance.command)
    checks = [check for each in (before, *comparison.runs) for check in each.checks]
    checks += (check for check in run.checks if check.job in gated)
    broken = [check for check in checks if check.status is not Status.PASS]
    worst = min(broken, key=lambda check: check.status is Status.SKIPPED, default=None)
    doubt = f"it could not be compared with its base: {worst.detail}" if worst else ""
    if worst and worst.status is Status.ERROR:
        return _with(run, Status.ERROR, doubt)

    sizes = list(_paired_sizes(before, run))
    findings = [
        *_slowdowns(comparison.ratios, thresholds.slowdown),
        *_growth(sizes, thresholds.growth),
        *(() if broken else _lost_operations(before, run)),
        *_leaks(run),
        *(() if thresholds.new_waivers else _new_declassifications(base, new)),
    ]
    run = _with_figures(run, comparison, sizes)
    against = f"against base {base.code.digest[:12]}"
    if findings:
        return _with(run, Status.FAIL, f"{counted(len(findings), 'problem')} {against}", findings)
    taint = run.check(TAINT.name)
    unable = spec.target.platform(new).tracing_skip_reason and not spec.target.traits.board
    if taint and (unable or taint.status is Status.INCONCLUSIVE):
        doubt = doubt or f"leaks were not looked for: {taint.detail}"
    if doubt:
        return _with(run, Status.INCONCLUSIVE, doubt)
    limits = (
        f"no slowdown above {thresholds.slowdown:g}% and no growth above {thresholds.growth:g}%"
    )
    return _with(run, Status.PASS, f"{limits} {against}")


def _with(run: Run, status: Status, detail: str, findings: Sequence[Finding] = ()) -> Run:
    check = Check(job=REGRESSION, status=status, detail=detail, findings=tuple(findings))
    return run.model_copy(update={"checks": (*run.checks, check)})


def _with_figures(run: Run, comparison: Comparison, sizes: Sequence[tuple[Metric, Metric]]) -> Run:
    metrics, samples = list(run.metrics), list(run.samples)

    def add(operation: str, metric: str, statistic: str, value: float, unit: str) -> None:
        names = {"operation": operation, "metric": metric, "statistic": statistic, "unit": unit}
        metrics.append(Metric(**names, value=value, basis=run.provenance.environment.basis))

    for ratio in comparison.ratios:
        for name in ("ratio", "low", "high"):
            add(ratio.operation, catalog.INTERLEAVED_RATIO, name, getattr(ratio, name), "ratio")
    ratios = {ratio.operation: ratio for ratio in comparison.ratios}
    for at, (side, timed) in enumerate(zip(_SIDES, comparison.runs, strict=True)):
        for series in (each for each in timed.samples if each.metric == catalog.INTERLEAVED_SERIES):
            mean = round(ratios[series.operation].means[at])
            add(series.operation, catalog.INTERLEAVED_MEAN, side, mean, series.unit)
            samples.append(series.model_copy(update={"metric": f"{side}_cycles"}))
    for pair in sizes:
        metrics += (
            m.model_copy(update={"statistic": s}) for s, m in zip(_SIDES, pair, strict=True)
        )
    return run.model_copy(update={"metrics": tuple(metrics), "samples": tuple(samples)})


def _with_waivers_of(base: Implementation, new: Implementation) -> Implementation:
    """Or a change could waive its own leak, call the secret public, or withdraw a claim."""
    layouts = {name: getattr(base.scheme.parameters, name) for name in ParameterSet.EXCUSES}
    parameters = new.scheme.parameters.model_copy(update=layouts)
    claimant = new if base.constant_time is None else base
    return replace(
        new,
        scheme=new.scheme.model_copy(update={"parameters": parameters}),
        waivers=base.waivers,
        constant_time=new.constant_time is True or base.constant_time,
        constant_time_builds=claimant.constant_time_builds,
        wipes=new.wipes or base.wipes,
    )


def _paired_sizes(before: Run, after: Run) -> Iterator[tuple[Metric, Metric]]:
    known = {(m.operation, m.metric, m.statistic): m for m in before.metrics}
    for new in after.metrics:
        old = known.get((new.operation, new.metric, new.statistic))
        kind = catalog.metric_kind(new.metric, new.statistic)
        if not (old and kind and kind.gated):
            continue
        if kind.series:
            # A budget in seconds lets one side run more inputs, and so reach a greater maximum.
            shared = min(len(_series(run, new, kind.series[0])) for run in (before, after))
            old, new = _over_first(shared, before, old, kind), _over_first(shared, after, new, kind)
        yield old, new


def _over_first(count: int, run: Run, maximum: Metric, kind: MetricKind) -> Metric:
    parts = (_series(run, maximum, name) for name in kind.series)
    excess = sum(max(values) - max(values[:count]) for values in parts)
    return maximum.model_copy(update={"value": maximum.value - excess})


def _series(run: Run, of: Metric, name: str) -> tuple[int, ...]:
    return next(s.values for s in run.samples if (s.operation, s.metric) == (of.operation, name))


def _slowdowns(ratios: Sequence[Ratio], percent: float) -> Iterator[Finding]:
    for ratio in ratios:
        if ratio.exceeds(percent):
            interval = f"{ratio.low - 1:.1%} to {ratio.high - 1:.1%}"
            message = f"{ratio.operation} is {ratio.ratio - 1:.1%} slower ({interval})"
            yield Finding(kind=FindingKind.SLOWDOWN, message=message, operation=ratio.operation)


def _growth(sizes: Sequence[tuple[Metric, Metric]], percent: float) -> Iterator[Finding]:
    for old, new in sizes:
        if new.value > old.value * (1 + percent / 100):
            what = " ".join(filter(None, [new.operation, new.metric.replace("_", " ")]))
            message = f"{what} grew from {old.value:,} to {new.value:,} {new.unit}"
            yield Finding(kind=FindingKind.GROWTH, message=message, operation=new.operation)


def _lost_operations(before: Run, after: Run) -> Iterator[Finding]:
    """One that is no longer offered, or no longer has room, would escape every other check."""
    old, new = (
        {m.operation for m in run.metrics if m.metric == STACK.name} for run in (before, after)
    )
    for operation in sorted(filter(None, old - new)):
        message = f"the base offers {operation} here, and this revision does not"
        yield Finding(kind=FindingKind.LOST_OPERATION, message=message, operation=operation)


def _leaks(run: Run) -> Iterator[Finding]:
    """Those that fail job `taint` have stopped the gate before this."""
    taint = run.check(TAINT.name)
    if taint and any(finding.severity == "review" for finding in taint.findings):
        message = f"taint: {taint.detail}; the base's waivers do not cover that"
        yield Finding(kind=FindingKind.LEAK, message=message)


def _new_declassifications(base: Implementation, new: Implementation) -> Iterator[Finding]:
    for text in _declassifications(new) - _declassifications(base):
        message = f"the base lacks this declassification: {excerpt(text.decode(errors='replace'))}"
        yield Finding(kind=FindingKind.WAIVER, message=message)


def _declassifications(implementation: Implementation) -> Counter[bytes]:
    """By their text, so that one may move."""
    sources = (_INCLUDE.sub(b"", _COMMENT.sub(b" ", s)) for s in implementation.code.tree.values())
    return Counter(
        b" ".join(found.split())
        for source in sources
        if b"crypto_declassify" in source
        for found in _DECLASSIFICATION.findall(source)
    )
