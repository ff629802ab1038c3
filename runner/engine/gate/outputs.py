"""Whether a revision offers what its base does, with the same outputs for the same inputs."""

from collections.abc import Iterator, Mapping

from ....core.catalog import FindingKind
from ...harness.target import LONGEST_MESSAGE, Fault
from ...jobs.context import JobContext
from ...jobs.inputs import InputGenerator, SampleId
from ..interleave import Side
from .objection import Objection

_LENGTHS = (0, LONGEST_MESSAGE, 1, 32, 136, 168, 256, 1000)
"""Of messages. Timing has covered the usual one."""
_LEAST_LENGTHS, _SECONDS = 2, 0.3


def lost_operations(base: JobContext, new: JobContext) -> Iterator[Objection]:
    """One that is no longer offered, or no longer has room, would escape every other check."""
    if missing := [name for name in base.operations if not new.offers(name)]:
        message = f"the base offers {', '.join(missing)} here, and this revision does not"
        yield Objection("removal", FindingKind.LOST_OPERATION, message, missing[0])


def differences(a: Side, b: Side) -> Iterator[Objection]:
    """Of sides that were timed together. Raises Fault if the revision fails a call."""
    first = next(_differing(a, b), None)
    if first and _repeats(a.evaluation.context, *first):
        _, operation, sample = first
        has_message = a.evaluation.context.interface.depends_on_message(operation)
        about = f", {sample.message_length:,}-byte message" * has_message
        message = f"{operation} gives other outputs than its base [sample {sample.index}{about}]"
        yield Objection("outputs", FindingKind.OUTPUTS, message, operation)
    elif not first:
        for key, (call, result) in a.changed.items():
            if b.changed.get(key, (call, result))[1] != result:
                message = f"{call.operation} treats {call.about} otherwise than its base"
                yield Objection("outputs", FindingKind.OUTPUTS, message, call.operation)
                return


def _differing(a: Side, b: Side) -> Iterator[tuple[InputGenerator, str, SampleId]]:
    """Each with the generator of the base's inputs."""
    for key, digest in a.digests.items():
        if b.digests.get(key, digest) != digest:
            yield a.sampling.inputs, *key
    old, new = a.evaluation, b.evaluation
    new.inputs.reuses_keys = old.inputs.reuses_keys
    context = old.context
    for operation in context.tested_operations:
        if not new.context.offers(operation) or context.scheme.is_slow(operation):
            continue
        most = len(_LENGTHS) if context.interface.depends_on_message(operation) else 1
        activity = f"outputs of {operation}"
        for batch in context.within_budget(activity, _SECONDS, 1, most, _LEAST_LENGTHS):
            for sample in (SampleId(at, _LENGTHS[at], key=0) for at in batch):
                try:
                    expected = _outputs(context, old.inputs, operation, sample)
                except Fault:  # so the base has established nothing for this input
                    continue
                if _outputs(new.context, new.inputs, operation, sample) != expected:
                    yield old.inputs, operation, sample


def _outputs(
    context: JobContext, inputs: InputGenerator, operation: str, sample: SampleId
) -> Mapping[str, bytes]:
    outputs, values = inputs.run(operation, [sample])[0].reply.outputs, context.interface.values
    return {name: value for name, value in outputs.items() if not values[name].opaque}


def _repeats(context: JobContext, inputs: InputGenerator, operation: str, sample: SampleId) -> bool:
    """A base that draws from the system's generator differs even from itself."""
    first, second = (_outputs(context, inputs, operation, sample) for _ in range(2))
    return first == second
