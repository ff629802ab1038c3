"""Whether key generation and encapsulation draw enough randomness, and depend on all of it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from ...core.catalog import FindingKind
from ...core.manifest import Scheme
from ...core.results import Finding
from ..harness.target import Call, Fault, Reply
from ..harness.trail import blame
from ..sources.layouts.guesses import defines
from ..sources.tree import HEADER_SUFFIXES
from . import spans
from .context import JobContext, Unavailable
from .inputs import InputGenerator, SampleId
from .outcome import review

SYSTEM_GENERATORS = ("getrandom", "getentropy", "arc4random", "/dev/urandom")

_AMPLE_BYTES = 32
_MAX_SEED_BYTES = 128
"""A longer request feeds a sampler, which may well discard some of it."""
_FEW_SAMPLES = 3
_SAMPLES = 16
"""Bytes are ignored if they are for all of these. A sampler ignores some by chance."""


def security_bytes(scheme: Scheme) -> int:
    """Those of the AES key that its level stands for."""
    return {3: 24, 4: 24, 5: 32}.get(scheme.parameters.level or 1, 16)


def foreign_generator(context: JobContext, inputs: InputGenerator) -> str | None:
    """Says so, if the code draws from a generator that pqrig cannot seed."""
    return _in_a_header(context, inputs) or _of_the_system(context, inputs)


def _in_a_header(context: JobContext, inputs: InputGenerator) -> str | None:
    tree, keygen = context.implementation.code.tree, context.interface.kat_operations[0]
    headers = (path for path in tree if path.endswith(HEADER_SUFFIXES))
    header = next((path for path in headers if defines(tree[path], r"randombytes\b")), None)
    if not (header and context.offers(keygen)):
        return None
    if context.run(inputs.calls(keygen, [SampleId(0)]))[0].request_count:
        return None
    return (
        f"{keygen} takes its randomness from the randombytes that {header} defines, "
        "which pqrig can neither seed nor replace; only declare it there"
    )


def _of_the_system(context: JobContext, inputs: InputGenerator) -> str | None:
    code = context.implementation.code
    left_out = () if code.is_library else code.doubtful
    sources = b"".join(text for path, text in code.tree.items() if path not in left_out)
    if not (name := next((n for n in SYSTEM_GENERATORS if n.encode() in sources), None)):
        return None
    for operation in context.interface.kat_operations[:-1]:
        if context.offers(operation):
            first, second = context.run(inputs.calls(operation, [SampleId(0)]) * 2)
            if first.outputs != second.outputs:
                return (
                    f"{operation} takes randomness from the system ({name}), so its results "
                    "cannot be repeated or compared; have it call randombytes instead, "
                    "or name its function as `random` in pqrig.toml"
                )
    return None


def check(context: JobContext, inputs: InputGenerator) -> Iterator[Finding]:
    interface = context.interface
    for operation in interface.kat_operations[:-1]:
        makes_secret = any(
            interface.values[n].secret for n in interface.operations[operation].outputs
        )
        if makes_secret and operation in context.operations:
            yield from _Coins(context, inputs, operation).check()


class _Coins:
    def __init__(self, context: JobContext, inputs: InputGenerator, operation: str) -> None:
        self._context, self._inputs, self._operation = context, inputs, operation
        self._honest = cache(self._call)
        self._needed = security_bytes(context.scheme)

    def check(self) -> Iterator[Finding]:
        call, reply = self._honest(0)
        drawn, needed, values = reply.drawn, self._needed, self._context.interface.values
        if drawn < needed:
            message = f"draws {drawn} random bytes, and needs at least {needed}"
            raise Fault(FindingKind.RANDOMNESS, message, call)
        public = [name for name in reply.outputs if not values[name].secret]
        too_few = {"first": range(needed - 1, drawn), "last": range(drawn - needed + 1)}
        for end, others in too_few.items():
            changed = self._changed(self._context, call, others)
            if all(changed.outputs.get(name) == reply.outputs[name] for name in public):
                message = (
                    f"gives a {' and '.join(public)} that depends only on the {end} "
                    f"{needed - 1} of its {drawn:,} random bytes, or fewer"
                )
                raise Fault(FindingKind.RANDOMNESS, message, call)
            if self._context.scheme.is_slow(self._operation):
                return
        if ignored := self._ignored():
            kept = reply.requests[-1] if self._draws_again(_SAMPLES) else drawn
            yield self._finding(ignored, kept - sum(map(len, ignored)))

    def _ignored(self) -> list[range]:
        reply, context = self._honest(0)[1], self._context
        if reply.request_count > len(reply.requests):
            return []
        requests = [range(*edges) for edges in pairwise(accumulate(reply.requests, initial=0))]
        if requests[1:] and self._draws_again(_FEW_SAMPLES):
            requests = requests[-1:]
        seeds = [at for request in requests if len(request) <= _MAX_SEED_BYTES for at in request]
        offsets = [seeds[position] for position in spans.spread(len(seeds))]
        found = spans.as_ranges(context.scheme.parameters.padding.get(self._operation, ()))
        declared, at_least = len(found), 3 if context.target.traits.slow else len(offsets)
        for batch in context.within_budget("randomness", 0.1, at_least, len(offsets), kinds=2):
            for offset in offsets[batch.start : batch.stop]:
                byte = range(offset, offset + 1)
                if not spans.is_within(byte, found) and self._is_ignored(byte):
                    found.append(spans.widest(offset, reply.drawn, self._is_ignored))
        return [span for span in found[declared:] if not self._reference_ignores(span)]

    def _draws_again(self, samples: int) -> bool:
        """Whether the amount varies, as it does if seeds are rejected."""
        drawn = self._honest(0)[1].drawn
        return any(self._honest(index)[1].drawn != drawn for index in range(samples))

    def _is_ignored(self, span: range) -> bool:
        """Code that draws again after a rejection may ignore all but its last request."""
        first = self._honest(0)[1]
        is_of_last = span.start >= first.drawn - first.requests[-1]
        for call, reply in map(self._honest, range(_SAMPLES)):
            shift = reply.drawn - first.drawn
            shifted = range(span.start + shift, span.stop + shift)
            if shift and (not is_of_last or shifted.start < 0):
                return False
            if self._changed(self._context, call, shifted).outputs != reply.outputs:
                return False
        return True

    def _reference_ignores(self, span: range) -> bool:
        """Then it is the scheme's design, for which the reference answers."""
        call, reference = self._honest(0)[0], self._context.reference
        try:
            replies = (
                [self._changed(reference, call, s) for s in (range(0), span)] if reference else []
            )
        except (Fault, Unavailable):
            return False
        return bool(replies) and replies[0].outputs == replies[1].outputs

    def _finding(self, ignored: list[range], used: int) -> Finding:
        ignored, operation = sorted(ignored, key=lambda span: span.start), self._operation
        message = f"{operation} ignores {spans.describe(ignored)} of the randomness that it draws"
        if used < _AMPLE_BYTES:
            finding = Finding(kind=FindingKind.RANDOMNESS, message=message, operation=operation)
            return blame(finding, self._honest(0)[0])
        message += f"\n{spans.as_padding(operation, ignored)}"
        return review(FindingKind.RANDOMNESS, message, operation)

    def _call(self, index: int) -> tuple[Call, Reply]:
        (call,) = self._inputs.calls(self._operation, [SampleId(index)])
        return call, self._context.recall([call])[0]

    @staticmethod
    def _changed(context: JobContext, call: Call, span: range) -> Reply:
        return context.recall([replace(call, changed_coins=span)])[0]
