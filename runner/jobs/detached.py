"""Signing and opening messages with code that has only detached signatures."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core.vectors.framing import SignedMessage, split
from ..harness.target import Call, Reply


def run(
    calls: Sequence[Call], longest_signature: int, run: Callable[[Sequence[Call]], list[Reply]]
) -> list[Reply]:
    """The two are joined and parted here, so that no code of pqrig's is in the figures."""
    detached = [detached_call(call, longest_signature) for call in calls]
    return [_attached(*pair) for pair in zip(detached, run(detached), strict=True)]


def detached_call(call: Call, longest_signature: int) -> Call:
    inputs = dict(call.inputs)
    if "sm" in inputs:
        inputs["sig"], inputs["m"] = split(inputs.pop("sm"), longest_signature)
    return replace(call, operation=f"{call.operation}_detached", inputs=inputs)


def _attached(call: Call, reply: Reply) -> Reply:
    if "sig" in reply.outputs:
        return replace(
            reply, outputs={"sm": SignedMessage.of(reply.outputs["sig"], call.inputs["m"])}
        )
    is_accepted = "sig" in call.inputs and reply.status == 0
    return replace(reply, outputs={"opened": call.inputs["m"]}) if is_accepted else reply
