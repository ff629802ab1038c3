"""Job `size`: keys and signatures, as declared and as seen, and the code."""

import statistics

from ...core.catalog import FLASH
from ...core.results import Metric, Series
from ...core.text import counted
from .context import JobContext
from .inputs import InputGenerator, sample_ids
from .outcome import Outcome


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    image = context.image()
    metrics: list[Metric] = []
    samples: list[Series] = []
    details: list[str] = []
    for name, value in context.interface.values.items():
        if not value.label or name not in image.sizes:
            continue
        metrics.append(context.metric(None, value.label, "declared", image.sizes[name], "bytes"))
        producer = context.interface.producer(name)
        if value.variable and producer and context.offers(producer):
            seen = _lengths(context, inputs, producer, name)
            figures = {"min": min(seen), "mean": round(statistics.mean(seen), 1), "max": max(seen)}
            metrics += (context.metric(None, value.label, *f, "bytes") for f in figures.items())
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
    metrics += (
        context.metric(None, name, "total", size, "bytes") for name, size in sections.items()
    )
    metrics += (
        context.metric(operation, FLASH.name, "total", linked.flash, "bytes")
        for operation, linked in context.linked_alone().items()
    )
    return Outcome.of("; ".join(details) or "all lengths are fixed", (), metrics, samples)


def _lengths(
    context: JobContext, inputs: InputGenerator, operation: str, name: str
) -> tuple[int, ...]:
    """Of an output, less the input that it carries. --samples counts if --op names its maker."""
    inputs.prepare()
    carried, activity = context.interface.values[name].plus, f"lengths of {name}"
    batches = context.within_budget(activity, 0.3, at_least=3, at_most=1000)
    if context.request.samples and operation in context.request.op:
        batches = context.in_batches(activity, context.request.samples)
    return tuple(
        len(result.reply.outputs[name]) - (len(result.call.inputs[carried]) if carried else 0)
        for batch in batches
        for result in inputs.run(operation, sample_ids(batch))
    )
