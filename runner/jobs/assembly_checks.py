"""What assembly may rely on by luck: registers that a call spares, and the alignment of data."""

from collections.abc import Iterator
from dataclasses import replace

from ...core.catalog import FindingKind
from ...core.results import Finding
from ..build.errors import BuildError
from ..build.platform import Flavour
from ..harness.target import Call, Fault
from ..sources.tree import ASSEMBLY_SUFFIXES
from .context import JobContext, Unavailable
from .inputs import InputGenerator, SampleId
from .outcome import note


def scratch_registers(context: JobContext, inputs: InputGenerator) -> Iterator[Finding]:
    """The results need not be right, since this also explains wrong ones."""
    for operation in context.operations:
        try:
            (call,) = inputs.calls(operation, [SampleId(0)])
            spared, again = (_result(context, call) for _ in range(2))
            clobbered = _result(context, replace(call, clobber_scratch=True))
        except (Fault, BuildError, Unavailable):
            return
        if spared == again != clobbered:
            message = (
                f"{operation} relies on scratch registers surviving a call into the hash library"
            )
            yield Finding(kind=FindingKind.SCRATCH_REGISTERS, message=message, operation=operation)
            return


def explain_wrong_result(context: JobContext, inputs: InputGenerator) -> Iterator[Finding]:
    """Only assembly can break the calling convention. Slow keys would be made thrice."""
    code = context.implementation.code
    has_assembly = has_assembly_units(context) or any(b"asm" in s for s in code.tree.values())
    if has_assembly and context.image().hash_functions and not context.scheme.slow_keys:
        yield from scratch_registers(context, inputs)


def alignment(context: JobContext, inputs: InputGenerator) -> Iterator[Finding]:
    if not has_assembly_units(context):
        return
    for operation in context.tested_operations:
        if context.is_main(operation) and not context.scheme.is_slow(operation):
            try:
                inputs.run(operation, [SampleId(2)], Flavour.MISALIGNED)
            except BuildError:
                return
            except Fault as fault:
                message = (
                    "it needs more alignment than its data declares, and has that only by luck. "
                    f"With no more than is declared, {fault}"
                )
                finding = note(FindingKind.ALIGNMENT, message, operation)
                yield finding.model_copy(update={"location": fault.location})
                return


def has_assembly_units(context: JobContext) -> bool:
    return any(unit.endswith(ASSEMBLY_SUFFIXES) for unit in context.implementation.code.units)


def _result(context: JobContext, call: Call) -> object:
    try:
        (reply,) = context.run([call], Flavour.METERED)
    except Fault as fault:
        return fault.kind, fault.message
    return reply.status, reply.outputs
