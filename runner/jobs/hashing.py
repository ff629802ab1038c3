"""Job `hashing`: the share of each operation that is spent in hash functions."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from ...core.catalog import FindingKind
from ...core.results import Finding, Metric, Series, Status
from ...core.text import counted
from ..build.image import EMPTY, EMPTY_HASH
from ..build.own_hash import OwnHash
from ..build.platform import Flavour
from ..harness.target import Call, Reply
from .context import JobContext, Unavailable
from .inputs import InputGenerator, SampleId
from .outcome import Outcome, note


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
    image = context.image()
    own, gaps = image.own_hash, list(_left_out(image.own_hash))
    if not (image.hash_functions or own.functions):
        return Outcome(Status.SKIPPED, "it calls no hash function that pqrig knows", gaps)
    inputs.prepare()
    cost, unit = _MeterCost.of(context), context.target.unit
    metrics: list[Metric] = []
    samples: list[Series] = []
    for operation in context.measured_operations:
        if not (splits := [cost.split(reply) for reply in _replies(context, inputs, operation)]):
            return Outcome(Status.ERROR, f"the counter gave no possible sample of {operation}")
        share = statistics.mean(100 * hashing / total for hashing, total in splits)
        metrics.append(context.metric(operation, "hashing", "mean", round(share, 1), "percent"))
        metrics.append(context.metric(operation, "hashing", "count", len(splits), "samples"))
        columns = zip(("hash_cycles", "metered_cycles"), zip(*splits, strict=True), strict=True)
        samples += (Series(operation=operation, metric=m, unit=unit, values=v) for m, v in columns)
    if not samples:
        return Outcome(Status.SKIPPED, "it offers no operation that is measured")
    places = (
        (image.hash_functions, context.recipe.hash_library.name),
        (own.functions, f"its own {', '.join(own.units)}"),
    )
    counts = (f"{counted(len(names), 'function')} of {place}" for names, place in places if names)
    return Outcome.of(f"in {' and '.join(counts)}", gaps, metrics, samples)


def _left_out(own: OwnHash) -> Iterator[Finding]:
    if own.left_out:
        yield note(
            FindingKind.HASH_CODE,
            f"the share leaves out any hashing in {', '.join(own.left_out)}. It counts calls "
            "from C into files that only hash, which `hash_sources` in pqrig.toml can name",
        )


def _replies(context: JobContext, inputs: InputGenerator, operation: str) -> Iterator[Reply]:
    called, length = context.called_for(operation), context.message_lengths[0]
    for batch in context.within_budget(f"hashing in {operation}", 0.15, at_least=3, at_most=200):
        for result in inputs.run(called, [SampleId(at, length) for at in batch], Flavour.METERED):
            if (reply := result.reply).concurrent:
                raise Unavailable(
                    f"{operation} runs with other threads or processes, whose share of hashing "
                    "cannot be measured"
                )
            if reply.possible and reply.hash_cycles <= reply.cycles:
                yield reply
