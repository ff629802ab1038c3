"""Job `stack`: the deepest stack, and the most heap, that each operation used."""

from ...core.results import Finding, Metric, Series, Status
from ...core.text import counted
from ..bench import Bench, require_one_thread
from ..build.platform import Flavour
from ..supply import Supply, scenarios
from .outcome import Outcome, target_notes

_PAINTS = (0xA5, 0x5A)
"""The deepest byte written may equal one paint, but not both."""


def run(bench: Bench, supply: Supply) -> Outcome:
    supply.prepare()
    footprint = bench.image().footprint
    findings: list[Finding] = []
    metrics: list[Metric] = []
    samples: list[Series] = []
    for operation in bench.measured_operations:
        depths: list[int] = []
        heaps: list[int] = []
        for batch in bench.paced(f"stack of {operation}", 0.1, at_least=2, at_most=16):
            wanted = scenarios(batch)
            painted = [supply.trials(operation, wanted, paint=True, fill=fill) for fill in _PAINTS]
            require_one_thread(operation, (trial.reply for trial in painted[0]), "stacks")
            depths += (max(t.reply.stack for t in both) for both in zip(*painted, strict=True))
            findings += target_notes((trial.reply for trial in painted[0]), operation)
            heaps += (t.reply.heap for t in supply.trials(operation, wanted, Flavour.METERED))
        for name, values in (("stack", depths), ("heap", heaps)):
            metrics.append(bench.metric(operation, name, "max", max(values), "bytes"))
            series = Series(operation=operation, metric=name, unit="bytes", values=tuple(values))
            samples.append(series)
        memory = max(depths) + max(heaps) + footprint.data + footprint.bss
        metrics.append(bench.metric(operation, "memory", "max", memory, "bytes"))
    if not samples:
        return Outcome(Status.SKIPPED, "it offers no operation that is measured")
    fewest = min(len(series.values) for series in samples)
    detail = f"to the byte, the most over at least {counted(fewest, 'input')}"
    return Outcome.judged(detail, list(dict.fromkeys(findings)), metrics, samples)
