"""Job `size`: keys and signatures, as declared and as seen, and the code."""

import statistics

from ...core.results import Metric, Series
from ...core.text import counted
from ..bench import Bench
from ..supply import Supply, scenarios
from .outcome import Outcome


def run(bench: Bench, supply: Supply) -> Outcome:
    image = bench.image()
    metrics: list[Metric] = []
    samples: list[Series] = []
    details: list[str] = []
    for name, value in bench.interface.values.items():
        if not value.label or name not in image.sizes:
            continue
        metrics.append(bench.metric(None, value.label, "declared", image.sizes[name], "bytes"))
        producer = bench.interface.producer(name)
        if value.variable and producer in bench.operations and producer:
            seen = _lengths(bench, supply, producer, name)
            figures = {"min": min(seen), "mean": round(statistics.mean(seen), 1), "max": max(seen)}
            metrics += (bench.metric(None, value.label, *f, "bytes") for f in figures.items())
            samples.append(
                Series(operation=producer, metric=value.label, unit="bytes", values=seen)
            )
            details.append(
                f"the longest of {counted(len(seen), value.label)} took "
                f"{max(seen):,} of {image.sizes[name]:,} bytes"
            )
    code = image.footprint
    sections = {"text": code.text, "data": code.data, "bss": code.bss}
    sections["code"] = sum(sections.values())
    metrics += (bench.metric(None, name, "total", size, "bytes") for name, size in sections.items())
    return Outcome.judged("; ".join(details) or "all lengths are fixed", (), metrics, samples)


def _lengths(bench: Bench, supply: Supply, operation: str, name: str) -> tuple[int, ...]:
    """Of an output, less the input that it carries. --samples counts if --op names its maker."""
    supply.prepare()
    carried, activity = bench.interface.values[name].plus, f"lengths of {name}"
    batches = bench.paced(activity, 0.3, at_least=3, at_most=1000)
    if bench.settings.samples and operation in bench.settings.op:
        batches = bench.exactly(activity, bench.settings.samples)
    return tuple(
        len(trial.reply.outputs[name]) - (len(trial.call.inputs[carried]) if carried else 0)
        for batch in batches
        for trial in supply.trials(operation, scenarios(batch))
    )
