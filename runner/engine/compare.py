"""The ratio of two implementations' cycles, from interleaved timings on the same inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...core.catalog import BUILD, INTERLEAVED_SERIES, SPEED
from ...core.comparison import Ratio, paired_ratio
from ...core.errors import InputError, RigError
from ...core.request import Request
from ...core.results import Run, Series
from ..harness.target import Reply
from ..jobs.context import Progress
from ..jobs.inputs import SampleId
from ..jobs.outcome import Outcome
from . import agreement
from .evaluate import Evaluation
from .interleave import BLOCK, Batch, Side, interleave
from .rig import Rig, RunSpec

_SECONDS = 3
"""For each operation."""
_PASSES = 3
"""Each input's least time counts, which removes interruptions but no slow input."""
_MIN_SAMPLES, _MAX_SAMPLES = 10, 4000
_SLOW_SAMPLES = 4

_Pairs = list[tuple[int, int]]


@dataclass(frozen=True)
class Comparison:
    runs: tuple[Run, Run]
    ratios: Sequence[Ratio]
    """Empty unless both runs passed."""


def compare(
    rig: Rig, specs: tuple[RunSpec, RunSpec], request: Request, progress: Progress, command: str
) -> Comparison:
    if request.samples == 1:
        raise InputError("an interval needs --samples of 2 or more")
    with (
        Evaluation(rig, specs[0], request, progress) as a,
        Evaluation(rig, specs[1], request, progress) as b,
    ):
        reasons = (f"{s.implementation.label}: {s.skip_reason}" for s in specs if s.skip_reason)
        a.skip_reason = b.skip_reason = next(reasons, None)
        a.run_job(BUILD)
        b.run_job(BUILD)
        ratios = _ratios([Side(a), Side(b)], progress) if a.is_sound and b.is_sound else []
        for side in (a, b):
            if SPEED.name not in side.outcomes:
                side.skip(SPEED.name, side.skip_reason or "the comparison did not take place")
        return Comparison((a.record(command), b.record(command)), ratios)


def _ratios(sides: Sequence[Side], progress: Progress) -> list[Ratio]:
    """Empty if a side failed, which that side then has as its outcome."""
    a, b = (side.evaluation for side in sides)
    operations = [op for op in a.context.measured_operations if op in b.context.measured_operations]
    if not operations:
        among = f" among {', '.join(a.request.op)}" if a.request.op else ""
        raise InputError(f"the two have no operation in common{among}")
    # On a board every change of sides costs a flashing, so A alone decides on keys and samples.
    deciding = sides[:1] if a.spec.target.traits.board else sides
    reused: list[bool] = []
    for each in (side.evaluation for side in deciding):
        each.attempt(SPEED.name, lambda each=each: reused.append(each.inputs.reuses_keys))
    a.inputs.reuses_keys = b.inputs.reuses_keys = any(reused)
    sides[0].samples = sides[1].samples = {op: _sample_count(deciding, op) for op in operations}
    # In this order, a board is flashed once for each side.
    for step in (
        lambda: a.attempt(SPEED.name, partial(agreement.try_refusals, sides[0], operations)),
        lambda: interleave(sides, progress, _PASSES, needs_all=True),
        lambda: b.attempt(SPEED.name, partial(agreement.try_refusals, sides[1], operations)),
        lambda: agreement.check_refusals(*sides),
    ):
        if a.is_sound and b.is_sound:
            step()
    notes = agreement.check_outputs(*sides) if a.is_sound and b.is_sound else []
    if not (a.is_sound and b.is_sound):
        return []

    groups = {operation: _independent_groups(sides, operation) for operation in operations}
    for position, side in enumerate(sides):
        side.evaluation.attempt(SPEED.name, partial(_outcome, side, position, groups))
    if not (a.is_sound and b.is_sound):
        return []
    timed = b.outcomes[SPEED.name]
    b.outcomes[SPEED.name] = replace(timed, findings=[*timed.findings, *notes])
    return [paired_ratio(operation, groups[operation]) for operation in operations]


def _sample_count(sides: Sequence[Side], operation: str) -> int:
    """As many as fit the budget, going by a few calls that are not counted."""
    evaluations = [side.evaluation for side in sides]
    request, traits = evaluations[0].request, evaluations[0].spec.target.traits
    if request.samples:
        return request.samples
    if not traits.board and any(each.context.scheme.is_slow(operation) for each in evaluations):
        return _SLOW_SAMPLES
    # A board repeats a call whose length it could not foresee.
    passes = _PASSES if traits.noisy else 2 if traits.board else 1
    budget, spent, tried = _SECONDS * request.budget, 0.0, 0
    while tried < BLOCK and spent < budget / 10 and all(each.is_sound for each in evaluations):
        for side, evaluation in zip(sides, evaluations, strict=True):
            batch, efforts = Batch(side, operation, [SampleId(-1 - tried)]), list[float]()
            for step in (batch.prepare, batch.time):
                start = evaluation.context.effort
                if evaluation.is_sound:
                    evaluation.attempt(SPEED.name, step)
                efforts.append(evaluation.context.effort - start)
            spent += efforts[0] + efforts[1] * passes
        tried += 1
    return min(max(int(budget * tried / max(spent, 1e-9)), _MIN_SAMPLES), _MAX_SAMPLES)


def _least(side: Side, passes: Sequence[Reply]) -> int | None:
    possible = [reply for reply in passes if reply.possible]
    undisturbed = [reply for reply in possible if not reply.lost]
    return min(map(side.evaluation.context.net_cycles, undisturbed or possible), default=None)


def _independent_groups(sides: Sequence[Side], operation: str) -> list[_Pairs]:
    """On a noisy target the pairs of one round share a bias; elsewhere each stands alone."""
    a, b = sides
    groups: list[_Pairs] = []
    for of_a, of_b in zip(a.rounds[operation], b.rounds[operation], strict=True):
        both = ((_least(a, x), _least(b, y)) for x, y in zip(of_a, of_b, strict=True))
        pairs = [(x, y) for x, y in both if x is not None and y is not None]
        groups += [pairs] if a.evaluation.spec.target.traits.noisy else [[pair] for pair in pairs]
    return [group for group in groups if group]


def _outcome(side: Side, position: int, groups: dict[str, list[_Pairs]]) -> Outcome:
    outcome, unit = side.outcome(), side.evaluation.spec.target.unit
    samples = list(outcome.samples)
    for operation, of_operation in groups.items():
        if len(of_operation) < 2:
            raise RigError(f"the counter gave too few possible samples of {operation}")
        values = tuple(pair[position] for group in of_operation for pair in group)
        samples.append(
            Series(operation=operation, metric=INTERLEAVED_SERIES, unit=unit, values=values)
        )
    return replace(outcome, samples=samples)
