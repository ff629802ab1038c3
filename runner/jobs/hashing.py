"""Job `hashing`: the share of each operation that is spent in the hash library."""

import statistics
from dataclasses import dataclass

from ...core.results import Metric, Series, Status
from ...core.text import counted
from ..build.image import EMPTY, EMPTY_HASH
from ..build.platform import Flavour
from ..harness.target import Call, Reply
from .context import JobContext, require_one_thread
from .inputs import InputGenerator, sample_ids
from .outcome import Outcome


@dataclass(frozen=True)
class _MeterCost:
    """What the meter itself adds, which would flatter code that hashes in many small calls."""

    per_operation: float
    inside_bracket: float
    per_bracket: float

    @classmethod
    def of(cls, context: JobContext) -> "_MeterCost":
        count = 21 if context.target.traits.noisy else 1
        empty = context.run([Call(EMPTY, repeat=2)] * count, Flavour.METERED)
        hashes = context.run([Call(EMPTY_HASH, repeat=2)] * count, Flavour.METERED)
        base = statistics.median(reply.cycles for reply in empty)
        return cls(
            base,
            statistics.median(r.hash_cycles / max(r.hash_calls, 1) for r in hashes),
            statistics.median((r.cycles - base) / max(r.hash_calls, 1) for r in hashes),
        )

    def split(self, reply: Reply) -> tuple[int, int]:
        """Cycles in the hash library, and in all."""
        total = max(reply.cycles - self.per_operation - reply.hash_calls * self.per_bracket, 1)
        hashing = reply.hash_cycles - reply.hash_calls * self.inside_bracket
        return round(min(max(hashing, 0), total)), round(total)


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    if not context.image().hash_functions:
        return Outcome(Status.SKIPPED, "it calls none of the hash library")
    inputs.prepare()
    cost, unit = _MeterCost.of(context), context.target.unit
    metrics: list[Metric] = []
    samples: list[Series] = []
    for operation in context.measured_operations:
        replies = [
            result.reply
            for batch in context.within_budget(
                f"hashing in {operation}", 0.15, at_least=3, at_most=200
            )
            for result in inputs.run(operation, sample_ids(batch), Flavour.METERED)
        ]
        require_one_thread(operation, replies, "share of hashing")
        splits = [cost.split(r) for r in replies if r.possible and r.hash_cycles <= r.cycles]
        if not splits:
            return Outcome(Status.ERROR, f"the counter gave no possible sample of {operation}")
        share = statistics.mean(100 * hashing / total for hashing, total in splits)
        metrics.append(context.metric(operation, "hashing", "mean", round(share, 1), "percent"))
        columns = zip(("hash_cycles", "metered_cycles"), zip(*splits, strict=True), strict=True)
        samples += (Series(operation=operation, metric=m, unit=unit, values=v) for m, v in columns)
    if not samples:
        return Outcome(Status.SKIPPED, "it offers no operation that is measured")
    functions = counted(len(context.image().hash_functions), "function")
    return Outcome.of(f"in {functions} of {context.recipe.hash_library.name}", (), metrics, samples)
