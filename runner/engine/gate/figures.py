"""The figures of a revision beside those of its base, and the limits that they are held to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from ....core import budgets, catalog
from ....core.budgets import Budgets, Change, Limit
from ....core.catalog import CODE, CYCLES, FLASH, Architecture, FindingKind, MetricKind
from ....core.comparison import Ratio
from ....core.results import Metric, Run, Series
from ....core.service.tasks import Thresholds
from ..compare import Pair
from .objection import Objection

_SIDES = ("base", "revision")
_LOOKS_ALLOWANCE = 1.5
"""Sampling stops only well clear of a limit, since each look is one more chance to err."""


@dataclass(frozen=True)
class Limits:
    budgets: Budgets
    thresholds: Thresholds
    cpu: Architecture

    def of(self, change: Change) -> tuple[str, tuple[Limit, ...]]:
        """With the key under which a budget would replace them."""
        if budget := budgets.applying(self.budgets, self.cpu, change):
            return budget
        if change.figure == CYCLES.name:
            return change.name, (Limit("percent", self.thresholds.slowdown),)
        kind = catalog.kind_of(change.figure)
        if kind.needs_budget or (kind is CODE and self._has_flash_budget):
            return change.name, ()
        is_of_a_value = not kind.per_operation and kind is not CODE
        return change.name, (Limit("percent", 0 if is_of_a_value else self.thresholds.growth),)

    @property
    def _has_flash_budget(self) -> bool:
        others = tuple(f"{name}." for name in catalog.CPUS if name != self.cpu)
        return any(k.endswith(FLASH.name) and not k.startswith(others) for k in self.budgets)

    def is_undecided(self, change: Change) -> bool:
        bounds = (limit.excess(change) for limit in self.of(change)[1])
        return any(abs(low + high) < _LOOKS_ALLOWANCE * (high - low) for low, high in bounds)

    def objections(self, changes: Sequence[Change]) -> Iterator[Objection]:
        """One for each figure, with a remedy that admits all of its cases."""
        for name in dict.fromkeys(each.name for each in changes):
            cases = [each for each in changes if each.name == name]
            key, limits = self.of(cases[0])
            exceeded = [(c, limit) for c in cases for limit in limits if limit.excess(c)[1] > 0]
            if not exceeded:
                continue
            change, limit = max(exceeded, key=lambda each: each[1].excess(each[0])[0] > 0)
            is_proven = limit.excess(change)[0] > 0
            widened = ", ".join(f'"{reduce(Limit.widened_for, cases, each)}"' for each in limits)
            yield Objection(
                name,
                FindingKind.SLOWDOWN if change.figure == CYCLES.name else FindingKind.GROWTH,
                _describe(change, limit, is_proven),
                change.operation,
                is_proven=is_proven,
                remedy=f"budgets.{key} = {f'[{widened}]' if limits[1:] else widened}",
            )


def lost(before: Run, after: Run) -> Iterator[Objection]:
    """A bound on the stack, say, must not escape its limit by ceasing to exist."""
    offered = {metric.operation for metric in after.metrics}
    for old, kind in _gated(before):
        is_gone = after.figure(old.operation, old.metric, old.statistic) is None
        if is_gone and old.operation and old.operation in offered:
            message = f"{old.operation} has a {kind.words} in the base, and none in the revision"
            name = f"{old.operation}.{old.metric}"
            yield Objection(name, FindingKind.LOST_CHECK, message, old.operation)


def _describe(change: Change, limit: Limit, is_proven: bool) -> str:
    allowed = f"{'at most ' * (limit.kind == 'ceiling')}{limit}"
    (low, high), (least, most) = change.percent, change.difference
    if change.figure != CYCLES.name:
        what = " ".join(filter(None, [change.operation, catalog.kind_of(change.figure).words]))
        growth = f"from {change.base:,.0f} to {change.value[0]:,.0f}"
        growth = f"by {least:,.0f}" if change.about else growth
        return f"{what} grew {growth} {change.unit}{change.about}; the limit is {allowed}"
    if least == most:
        amount = (
            f"{(low + high) / 2:.2f}% slower{change.about} (exactly {least:,.0f} {change.unit})"
        )
    else:
        amount = f"{low:.2f}% to {high:.2f}% slower{change.about}"
    if limit.kind == "ceiling":
        amount += f", at about {sum(change.value) / 2:,.0f} {change.unit}"
    if is_proven:
        return f"{change.operation} is {amount}; the limit is {allowed}"
    return (
        f"{change.operation} is {amount}, which does not decide the limit of {allowed}; "
        "a larger --budget may"
    )


def of_time(pair: Pair, ratio: Ratio) -> Change:
    mean, unit = pair.mean_of_b(ratio.operation), pair.sides[1].evaluation.spec.target.unit
    percent = 100 * (ratio.low - 1), 100 * (ratio.high - 1)
    difference = ratio.difference_low, ratio.difference_high
    value = mean.low, mean.high
    return Change(ratio.operation, CYCLES.name, unit, ratio.base, value, difference, percent)


def of_size(before: Run, after: Run) -> Iterator[Change]:
    for new, kind in _gated(after):
        if (old := before.figure(new.operation, new.metric, new.statistic)) is None:
            continue
        values = [old, new.value]
        if kind.series:
            # A budget in seconds lets one side run more inputs, and so reach a greater maximum.
            parts = [[_series(run, new, name) for name in kind.series] for run in (before, after)]
            shared = min(len(each[0]) for each in parts)
            for side, series in enumerate(parts):
                values[side] -= sum(max(each) - max(each[:shared]) for each in series)
        yield Change.exact(new.operation, new.metric, new.unit, *values)


def _gated(run: Run) -> Iterator[tuple[Metric, MetricKind]]:
    for metric in run.metrics:
        if (kind := catalog.metric_kind(metric.metric, metric.statistic)) and kind.gated:
            yield metric, kind


def _series(run: Run, of: Metric, name: str) -> tuple[int, ...]:
    return next(s.values for s in run.samples if (s.operation, s.metric) == (of.operation, name))


def recorded(run: Run, pair: Pair | None, ratios: Sequence[Ratio], sizes: Sequence[Change]) -> Run:
    """The revision's run, with the figures of both sides."""
    metrics, samples = list(run.metrics), list(run.samples)

    def add(operation: str | None, metric: str, statistic: str, value: float, unit: str) -> None:
        names = {"metric": metric, "statistic": statistic, "unit": unit}
        basis = run.provenance.environment.basis
        metrics.append(Metric(operation=operation, **names, value=value, basis=basis))

    for ratio in ratios:
        assert pair
        operation, unit = ratio.operation, pair.sides[1].evaluation.spec.target.unit
        for name in ("ratio", "low", "high"):
            add(operation, catalog.INTERLEAVED_RATIO, name, getattr(ratio, name), "ratio")
        for name in ("difference_low", "difference_high"):
            add(operation, catalog.INTERLEAVED_MEAN, name, getattr(ratio, name), unit)
        timings = zip(*(each for group in pair.groups(operation) for each in group), strict=True)
        for side, mean, values in zip(_SIDES, ratio.means, timings, strict=True):
            add(operation, catalog.INTERLEAVED_MEAN, side, round(mean), unit)
            samples.append(
                Series(operation=operation, metric=f"{side}_cycles", unit=unit, values=values)
            )
    for change in sizes:
        for side, value in zip(_SIDES, (change.base, change.value[0]), strict=True):
            add(change.operation, change.figure, side, value, change.unit)
    return run.model_copy(update={"metrics": tuple(metrics), "samples": tuple(samples)})
