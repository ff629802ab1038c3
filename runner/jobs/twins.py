"""Checking a kernel against its twin: C that computes the same, built as a program of its own."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from ...core.catalog import FindingKind
from ...core.operations import Value
from ...core.results import Finding
from ..build.errors import BuildError
from ..build.platform import Flavour
from ..harness.target import Call, Fault
from ..harness.trail import blame
from ..sources import kernels
from ..sources.description import Api, Code, Implementation
from ..sources.kernels import Buffer
from ..sources.tree import Tree
from . import kernel_inputs
from .context import JobContext, Unavailable
from .inputs import derive_bytes
from .outcome import review

_SECONDS, _LEAST_RANDOM, _MOST_RANDOM = 0.3, 30, 3000

_Case = tuple[str, Mapping[str, bytes]]


def with_twins(context: JobContext) -> list[str]:
    return [name for name, kernel in context.implementation.api.kernels.items() if kernel.twin]


def check(context: JobContext, names: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """What agreed, in words, and what did not."""
    agreed: list[str] = []
    findings: list[Finding] = []
    for name in names:
        try:
            agreed.append(f"{name} agrees with its twin on {_Check(context, name).run():,} inputs")
        except Fault as fault:
            message = str(fault).replace(kernels.checked_name(name), name, 1)
            finding = fault.finding().model_copy(update={"message": message, "operation": name})
            findings.append(blame(finding, fault.call))
        except Unavailable as problem:
            findings.append(review(FindingKind.REFERENCE, f"{name} {problem}", name))
    return agreed, findings


class _Check:
    def __init__(self, context: JobContext, name: str) -> None:
        self._context, self._name, self._operation = context, name, kernels.checked_name(name)
        self._kernel = context.implementation.api.kernels[name]
        self._values = {b: kernels.value_name(name, b) for b in self._kernel.buffers}
        self._result = kernels.value_name(name, kernels.RESULT)
        self._has_compared = False

    def run(self) -> int:
        """The number of inputs. Raises Fault if one gives another result, or Unavailable.

        On the host a twin has sanitizers, but its char and its long are not the Cortex-M4's. So
        a difference counts only if it also shows on the kernel's own processor.
        """
        own, faults = self._context.target.traits.cpu, list[Fault]()
        code, complaint = self._twin_code(), "nothing here can run it"
        for architecture in dict.fromkeys([code.architecture, None if own.is_host else own.name]):
            if not (twin := self._context.for_portable(replace(code, architecture=architecture))):
                continue
            try:
                with closing(twin):
                    twin.image()
                    return self._against(twin)
            except BuildError as error:
                complaint = str(error)
            except Fault as fault:
                faults.append(fault)
            if faults and (own.is_host or faults[-1].kind != FindingKind.MISMATCH):
                break
        if faults:
            raise faults[-1]
        raise Unavailable(f"cannot be checked, since its twin does not build: {complaint}")

    def _against(self, twin: JobContext) -> int:
        context, buffers = self._context, self._kernel.buffers
        sizes = {buffer: context.size_of(value) for buffer, value in self._values.items()}
        seed = derive_bytes(context.request.seed, f"kernel {self._name}", 16)
        kinds = len(kernel_inputs.RANDOM_KINDS)
        batches = context.within_budget(
            f"checking {self._name}", _SECONDS, _LEAST_RANDOM, _MOST_RANDOM, kinds
        )
        randoms = ([kernel_inputs.random_case(buffers, sizes, seed, i) for i in b] for b in batches)
        results = self._compare(twin, kernel_inputs.extreme_cases(buffers, sizes))
        for cases in randoms:
            results += self._compare(twin, cases)
            if wrong := [each for each in results if each]:
                share = f"\nIt is wrong on {len(wrong):,} of the first {len(results):,} inputs."
                raise Fault(FindingKind.MISMATCH, wrong[0].message + share, wrong[0].call)
        if not self._has_compared:
            raise Unavailable("changes no buffer and returns no integer, so nothing was compared")
        return len(results)

    def _compare(self, twin: JobContext, cases: Iterable[_Case]) -> list[Fault | None]:
        blank = {self._result: bytes(kernels.RESULT_BYTES)}
        calls = [
            Call(self._operation, inputs | blank, about=about, wants_modified=True)
            for about, contents in cases
            for inputs in [{self._values[buffer]: each for buffer, each in contents.items()}]
        ]
        try:
            expected = twin.run(calls, _strictest(twin))
        except Fault as fault:
            words = str(fault).removeprefix(self._operation).strip()
            raise Unavailable(f"cannot be checked, since its twin {words}") from None
        results: list[Fault | None] = []
        for call, want, got in zip(calls, expected, self._context.run(calls), strict=True):
            problem = next(self._problems(call, got.outputs, want.outputs), None)
            results.append(Fault(FindingKind.MISMATCH, problem, call) if problem else None)
        return results

    def _problems(
        self, call: Call, got: Mapping[str, bytes], want: Mapping[str, bytes]
    ) -> Iterator[str]:
        for name, buffer in self._kernel.buffers.items():
            if not buffer.scratch:
                value = self._values[name]
                self._has_compared |= call.inputs[value] != want[value]
                yield from self._wrong_items(name, buffer, got[value], want[value])
        (has, result), (wants, wanted) = (
            struct.unpack("<2q", x[self._result]) for x in (got, want)
        )
        self._has_compared |= bool(has and wants)
        if has and wants and self._differ(result, wanted):
            yield f"returns {result:,}, and its twin {wanted:,}"

    def _wrong_items(self, name: str, buffer: Buffer, got: bytes, want: bytes) -> Iterator[str]:
        if got == want and not buffer.result_range:
            return
        items, wanted = (kernel_inputs.as_integers(buffer, each).tolist() for each in (got, want))
        if wrong := [at for at, item in enumerate(items) if self._differ(item, wanted[at])]:
            at = wrong[0]
            yield (
                f"gives {name}[{at}] = {items[at]:,}, and its twin {wanted[at]:,}; "
                f"{len(wrong):,} of {len(items):,} differ"
            )
        low, high = buffer.result_range or (min(items), max(items))
        for at, item in enumerate(items):
            if not low <= item <= high:
                yield f"gives {name}[{at}] = {item:,}, outside [{low:,}, {high:,}]"

    def _differ(self, a: int, b: int) -> bool:
        return bool((a - b) % modulo) if (modulo := self._kernel.modulo) else a != b

    def _twin_code(self) -> Implementation:
        context, kernel, own = self._context, self._kernel, self._context.recipe.implementation
        call, base = kernel.twin or "", own
        api = replace(own.api, operations=(self._operation,), calls={})
        if call == kernels.REFERENCE:
            if not own.reference:
                raise Unavailable("cannot be checked, since the implementation has no reference")
            call, base = kernel.call, own.reference
        elif kernel.twin_sources:
            files, sources = (
                own.api.twin_files,
                [own.api.twin_paths[s] for s in kernel.twin_sources],
            )
            options = own.code.options()
            code = Code(Tree({**own.code.tree, **files}), (), options.include, options.defines)
            base = replace(own, code=code, architecture="x86" if own.requires else None)
            api = Api(headers=tuple(sources), operations=api.operations, kernels=api.kernels)
        values = {
            name: Value(size=str(context.size_of(name)), drawn="bytes")
            for name in kernel.values(self._name)
        }
        row = {self._operation: kernel.checked(self._name, call)}
        scheme = own.scheme.model_copy(
            update={"interface": own.scheme.interface.extended(values, row)}
        )
        return replace(
            base, scheme=scheme, api=api, reference=None, configured_for=None, if_room=()
        )


def _strictest(twin: JobContext) -> Flavour:
    """A twin that overflows on an extreme input would accuse a sound kernel."""
    if not twin.recipe.platform.sanitizers or twin.recipe.uninstrumented:
        return Flavour.PLAIN
    try:
        twin.image(Flavour.SANITIZED)
    except BuildError:
        return Flavour.PLAIN
    return Flavour.SANITIZED
