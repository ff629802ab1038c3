"""A figure over the runs of one implementation, and which of its changes the evidence supports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from . import current
from .catalog import CYCLES, METRICS
from .comparison import stored_ratios
from .errors import InputError
from .ranking import Measure
from .results import REGRESSION, Run, Status

DRIFT = 2
"""By this factor, one binary's time on a shared x86 machine can move between runs."""

Judgement = Literal["regression", "improvement", "no change", "suspect", "unknown", "failed"]


@dataclass(frozen=True)
class Step:
    run: Run
    value: int | float | None
    interval: tuple[float, float] | None
    judgement: Judgement
    reason: str

    @property
    def is_proposal(self) -> bool:
        return current.is_proposal(self.run)


def figure(run: Run, operation: str, measure: Measure) -> int | float | None:
    kind = METRICS[measure]
    return run.figure(operation if kind.per_operation else None, measure, kind.statistic)


def series_behind(measure: Measure) -> str:
    """The raw samples that the runs must have with them, for `steps`."""
    return next(iter(METRICS[measure].series), "")


def steps(runs: Sequence[Run], operation: str, measure: Measure) -> Iterator[Step]:
    """Of runs in one environment, the oldest first.

    Each is compared with the latest one of its branch and build that has no failure. A proposal
    shows the gate's verdict instead, and nothing is compared with it.
    """
    latest: dict[tuple[object, ...], Run] = {}
    failed_elsewhere: dict[str, list[str]] = {}
    for group in current.by_build(runs):
        jobs = [check.job for _, check in current.failures(group)]
        failed_elsewhere |= {run.id: jobs for run in group}
    for run in runs:
        value, source = figure(run, operation, measure), run.provenance
        step = partial(Step, run, value, run.interval(operation, measure))
        failed = [c.job for c in run.checks if c.status is Status.FAIL and c.job != REGRESSION]
        if failed:
            yield step("failed", f"it failed {', '.join(failed)}")
        elif gate := run.check(REGRESSION):
            reason = f"a proposal; the gate's verdict on all of its figures: {gate.status}"
            yield step("regression" if gate.status is Status.FAIL else "unknown", reason)
        elif value is None:
            continue
        elif failed := failed_elsewhere.get(run.id):
            yield step("failed", f"its source failed {', '.join(failed)} in another run")
        else:
            origin = source.revision.repository, source.revision.branch
            branch = source.scheme.version, *origin, source.build.label
            yield step(*_judge(latest.get(branch), run, operation, measure))
            latest[branch] = run


def _judge(old: Run | None, new: Run, operation: str, measure: Measure) -> tuple[Judgement, str]:
    if not old:
        return "unknown", "the first shown of its branch and build"
    kind, ours, theirs = METRICS[measure], old.provenance, new.provenance
    if changed := [name for name, value in ours.build if getattr(theirs.build, name) != value]:
        return "unknown", f"the build differs in {', '.join(changed).replace('_', ' ')}"
    if ours.revision.source_hash == theirs.revision.source_hash:
        return "no change", "the same source"
    if kind.series and ours.seed != theirs.seed:
        return "unknown", "another seed, and so other inputs"
    if kind is CYCLES:
        return _judge_cycles(old, new)
    before, after = (figure(run, operation, measure) or 0 for run in (old, new))
    if kind.series:
        if not (old.samples and new.samples):
            return "unknown", "there are no raw samples to pair"
        # More inputs may reach deeper, so only those that both runs had count.
        first, second = old.samples[0].values, new.samples[0].values
        before += max(first[: len(second)], default=0) - max(first, default=0)
        after += max(second[: len(first)], default=0) - max(second, default=0)
    if before == after:
        return "no change", "equal, on the same inputs" if kind.series else "equal"
    return "regression" if after > before else "improvement", f"{after - before:+,} bytes"


def _judge_cycles(old: Run, new: Run) -> tuple[Judgement, str]:
    try:
        (ratio,), timed_apart = stored_ratios(old, new)
    except InputError as error:
        return "unknown", str(error)
    change = f"{ratio.ratio - 1:+.2%}"
    if timed_apart and ratio.low > DRIFT:
        return "suspect", f"{change}, more than drift usually explains; confirm with pqrig compare"
    if timed_apart:
        return "unknown", f"{change}, but runs timed apart drift by up to {DRIFT}x"
    interval = f"{ratio.low - 1:+.2%} to {ratio.high - 1:+.2%}"
    interval = "exactly" if ratio.low == ratio.high else interval
    verdicts: dict[str, Judgement] = {
        "slower": "regression",
        "faster": "improvement",
        "no difference": "no change",
    }
    reason = f"{change} ({interval}) on the same {ratio.samples:,} inputs"
    return verdicts.get(ratio.verdict, "unknown"), reason
