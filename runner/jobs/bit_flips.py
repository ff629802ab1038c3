"""Whether every part of a signature, a ciphertext or a public key matters to its verifier."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from ...core.catalog import FindingKind
from ...core.results import Finding
from ..build.platform import Flavour
from ..harness.target import Fault
from ..harness.trail import blame
from . import spans
from .context import JobContext
from .hostile_inputs import SAMPLE, HostileInputs, Verdict
from .inputs import SampleId
from .outcome import note, review

_MIN_FLIPS, _MIN_FLIPS_WHEN_SLOW, _MIN_FLIPS_ELSEWHERE = 1000, 38, 8
_FLIPS_THAT_JUDGE = 16
"""Once one is accepted, so many are tried at any cost, to tell a spare bit from the rest."""
_FLIPS_IN_FLASH = 3
"""Of a key that a board must write to its flash for each."""
_SIGNATURES, _SIGNATURES_FOR_A_KEY = 3, 24
"""Bytes are unread if none of these needs them. One signature may well use half of a key."""
_MAX_REGIONS = 8
_LISTED_BITS = 12


class BitFlips:
    def __init__(
        self,
        context: JobContext,
        hostile_of: Callable[[SampleId], HostileInputs],
        name: str,
        flavour: Flavour,
    ) -> None:
        self._context, self._hostile_of, self._flavour = context, cache(hostile_of), flavour
        self._hostile, self._name = self._hostile_of(SAMPLE), name
        self._is_key, self._operation = name != self._hostile.name, self._hostile.honest.operation
        self._length = len(self._hostile.honest.inputs[name])
        self._unread: list[range] = []
        self.tried = 0

    def run(self, share: float) -> list[Finding]:
        context, bits = self._context, self._hostile.bits(self._name)
        at_least, at_most, traits = _MIN_FLIPS_ELSEWHERE, len(bits), context.target.traits
        if context.is_main(self._operation) and self._flavour is Flavour.PLAIN:
            at_least = _MIN_FLIPS_WHEN_SLOW if traits.slow else _MIN_FLIPS
        if traits.board and context.interface.values[self._name].in_flash:
            at_most = _FLIPS_IN_FLASH
        accepted: list[int] = []
        seconds = (0.2 if self._is_key else 0.5) * share
        for batch in context.within_budget("bit flips", seconds, at_least, at_most, kinds=2):
            accepted += self._accepted(bits[batch.start : batch.stop])
            self.tried = batch.stop
        if accepted and self.tried < _FLIPS_THAT_JUDGE:
            accepted += self._accepted(bits[self.tried : _FLIPS_THAT_JUDGE])
            self.tried = min(_FLIPS_THAT_JUDGE, len(bits))
        if not accepted:
            return []
        return [self._malleability(sorted(accepted), bits[: self.tried]), *self._unread_regions()]

    def _accepted(self, bits: Sequence[int]) -> Iterator[int]:
        calls = [self._hostile.with_flip(self._name, bit) for bit in bits]
        for bit, call, reply in zip(
            bits, calls, self._context.run(calls, self._flavour), strict=True
        ):
            verdict, byte = self._hostile.verdict(reply), range(bit // 8, bit // 8 + 1)
            if verdict is Verdict.FORGED:
                raise Fault(FindingKind.FORGERY, "accepted a message that was never signed", call)
            if verdict is Verdict.REFUSED:
                continue
            if spans.is_within(byte, self._unread):
                yield bit
            elif not self._is_key or self._always_accepted(lambda v, b=bit: spans.flipped(v, b)):
                if len(self._unread) < _MAX_REGIONS and self._is_unread(byte):
                    self._unread.append(spans.widest(byte.start, self._length, self._is_unread))
                yield bit

    def _is_unread(self, span: range) -> bool:
        """A wrong comparison may overlook some changes, so there are several."""
        noise = bytes(byte or 1 for byte in self._hostile.noise("unread", 61))
        return self._always_accepted(partial(spans.inverted, span=span)) and all(
            self._accepts(self._hostile, partial(spans.inverted, span=span, mask=mask))
            for mask in (b"\x01", noise)
        )

    def _always_accepted(self, change: Callable[[bytes], bytes]) -> bool:
        """With each of several signatures under the same key, as far as their lengths agree."""
        count = _SIGNATURES_FOR_A_KEY if self._is_key else _SIGNATURES
        samples = [
            SAMPLE,
            *(SampleId(-number, key=self._hostile.key) for number in range(1, count)),
        ]
        return all(
            self._accepts(each, change)
            for each in map(self._hostile_of, samples)
            if len(each.honest.inputs[self._name]) == self._length
        )

    def _accepts(self, hostile: HostileInputs, change: Callable[[bytes], bytes]) -> bool:
        changed = {self._name: change(hostile.honest.inputs[self._name])}
        call = hostile.changed(changed, f"a changed {self._name}")
        return hostile.verdict(self._context.run([call], self._flavour)[0]) is Verdict.MALLEABLE

    def _unread_regions(self) -> Iterator[Finding]:
        """Their offsets do not count the message, so that they hold whatever its length."""
        message = range(0) if self._is_key else self._hostile.message_span
        regions = [
            range(span.start - shift, span.stop - shift)
            for span in sorted(self._unread, key=lambda span: span.start)
            for shift in [len(message) if span.start >= message.stop else 0]
        ]
        key = self._context.interface.padding_key(self._name)
        padding = spans.as_ranges(self._context.scheme.parameters.padding.get(key, ()))
        if undeclared := [span for span in regions if not spans.is_within(span, padding)]:
            what = f"{spans.describe(undeclared)} of the {key.replace('_', ' ')}"
            text = f"{self._operation} never reads {what}\n{spans.as_padding(key, regions)}"
            yield review(FindingKind.UNREAD, text, self._operation)

    def _malleability(self, accepted: Sequence[int], tried: Sequence[int]) -> Finding:
        scheme, listed = self._context.scheme, ", ".join(map(str, accepted[:_LISTED_BITS]))
        listed += ", …" if len(accepted) > _LISTED_BITS else ""
        # Slack in an encoding is a few bits. Beyond that, part of the input is not being checked.
        # The ends are tried first for their slack, so they are no sample of the whole.
        ends = self._hostile.end_bytes(self._name)
        hits, drawn = (sum(bit // 8 not in ends for bit in bits) for bits in (accepted, tried))
        judgement = f"which {scheme.claim} allows" if scheme.claim else "and it claims no better"
        is_failure = True
        if scheme.forbids_malleability and not self._is_key:
            judgement = f"which {scheme.claim} forbids"
        elif hits > drawn / 2:
            judgement = "so most of it is not checked"
        else:
            is_failure = False
        message = (
            f"{self._operation} accepted {self._name} with one bit flipped at {len(accepted):,} of "
            f"{len(tried):,} positions tried (of {8 * self._length:,}), {judgement}: bits {listed}"
        )
        finding = note(FindingKind.MALLEABLE, message, self._operation)
        finding = finding.model_copy(update={"severity": "failure"}) if is_failure else finding
        return blame(finding, self._hostile.with_flip(self._name, accepted[0]))
