"""Whether two implementations that are being compared do the same, right, work."""

from dataclasses import replace

from ...core.catalog import KAT, SPEED, FindingKind
from ...core.results import Finding, Status
from ..harness.target import Fault
from ..jobs.hostile_inputs import HostileInputs, Verdict
from ..jobs.inputs import SampleId, require_success
from ..jobs.outcome import Outcome, note
from .evaluate import Evaluation
from .interleave import Side

_SAMPLE = SampleId(0)
"""Timing has made its inputs already."""


def require_refusals(evaluation: Evaluation, operations: list[str]) -> None:
    """A verifier that checks nothing has the right outputs, and is the fastest of all."""
    context = evaluation.context
    for operation in operations:
        if context.interface.operations[operation].hostile:
            hostile = HostileInputs(context, evaluation.inputs, operation, _SAMPLE, flavour=None)
            calls = hostile.substitutes()[:2]
            for call, reply in zip(calls, context.run(calls), strict=True):
                if hostile.verdict(reply) is not Verdict.REFUSED:
                    raise Fault(
                        FindingKind.WRONG_INPUT, f"accepted {call.about}", replace(call, about="")
                    )


def check_outputs(a: Side, b: Side) -> list[Finding]:
    """If those of one scheme differ, finds the side that is wrong and fails it, or gives a note."""
    first, second = a.evaluation, b.evaluation
    differing = [key for key, digest in a.digests.items() if b.digests.get(key, digest) != digest]
    if not (differing and _are_of_one_scheme(a, b)):
        return []
    operation, sample = differing[0]
    difference = (
        f"{operation} gives other outputs than A on the same inputs [sample {sample.index}]"
    )
    for each in (first, second):
        each.run_job(KAT)
        if each.outcomes[KAT.name].status is Status.SKIPPED:
            del each.outcomes[KAT.name]
    if not (first.is_sound and second.is_sound):
        return []
    if KAT.name in first.outcomes and KAT.name in second.outcomes:
        return [note(FindingKind.VERSION, f"{difference}, but both match known answers", operation)]
    second.attempt(SPEED.name, lambda: _cross_check(first, second, difference))
    return [note(FindingKind.VERSION, f"{difference}, but each accepts the other's", operation)]


def _are_of_one_scheme(a: Side, b: Side) -> bool:
    """By their sizes, and by their names or else their keys."""
    first, second = a.evaluation.context, b.evaluation.context
    sizes = first.image().sizes
    if any(sizes.get(name, size) != size for name, size in second.image().sizes.items()):
        return False
    return first.scheme.name == second.scheme.name or any(
        first.interface.makes_reusable(operation) and b.digests.get((operation, sample)) == digest
        for (operation, sample), digest in a.digests.items()
    )


def _cross_check(first: Evaluation, second: Evaluation, difference: str) -> Outcome | None:
    """Without known answers, A is taken to be right."""
    operation = first.context.interface.kat_operations[-1]
    for maker, checker in ((second, first), (first, second)):
        calls, expected = maker.inputs.calls, maker.inputs.expected
        (call,), (outputs,) = calls(operation, [_SAMPLE]), expected(operation, [_SAMPLE])
        try:
            require_success(call, checker.context.run([call])[0], outputs)
        except Fault:
            message = (
                f"{difference}, and they do not accept each other's. If they are different "
                "schemes, give each its name, with `scheme` in pqrig.toml"
            )
            return Outcome.of("", [Finding(kind=FindingKind.MISMATCH, message=message)])
    return None
