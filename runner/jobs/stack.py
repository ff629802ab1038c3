"""Job `stack`: the deepest stack, and the most heap, that each operation used."""

from ...core.results import Finding, Metric, Series, Status
from ...core.text import counted
from ..build.platform import Flavour
from .context import JobContext, require_one_thread
from .inputs import InputGenerator, sample_ids
from .outcome import Outcome, target_notes

_PAINTS = (0xA5, 0x5A)
"""The deepest byte written may equal one paint, but not both."""


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    inputs.prepare()
    footprint = context.image().footprint
    findings: list[Finding] = []
    metrics: list[Metric] = []
    samples: list[Series] = []
    for operation in context.measured_operations:
        depths: list[int] = []
        heaps: list[int] = []
        for batch in context.within_budget(f"stack of {operation}", 0.1, at_least=2, at_most=16):
            wanted = sample_ids(batch)
            painted = [inputs.run(operation, wanted, paint=True, fill=fill) for fill in _PAINTS]
            require_one_thread(operation, (result.reply for result in painted[0]), "stacks")
            depths += (max(r.reply.stack for r in both) for both in zip(*painted, strict=True))
            findings += target_notes((result.reply for result in painted[0]), operation)
            heaps += (r.reply.heap for r in inputs.run(operation, wanted, Flavour.METERED))
        for name, values in (("stack", depths), ("heap", heaps)):
            metrics.append(context.metric(operation, name, "max", max(values), "bytes"))
            series = Series(operation=operation, metric=name, unit="bytes", values=tuple(values))
            samples.append(series)
        memory = max(depths) + max(heaps) + footprint.data + footprint.bss
        metrics.append(context.metric(operation, "memory", "max", memory, "bytes"))
    if not samples:
        return Outcome(Status.SKIPPED, "it offers no operation that is measured")
    fewest = min(len(series.values) for series in samples)
    detail = f"to the byte, the most over at least {counted(fewest, 'input')}"
    return Outcome.of(detail, list(dict.fromkeys(findings)), metrics, samples)
