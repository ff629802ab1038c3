"""The part of job `test` that hands a verifier, or a decapsulator, what it must refuse."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto

from ...core.catalog import FindingKind
from ...core.results import Finding
from ..build.platform import Flavour
from ..harness.target import Call, Fault, Reply
from .context import JobContext
from .inputs import InputGenerator, SampleId, derive_bytes

_MIN_FLIPS, _MIN_FLIPS_WHEN_SLOW = 1000, 16
_LISTED_BITS = 12


class _Verdict(Enum):
    REFUSED = auto()
    MALLEABLE = auto()
    """Accepted, with the honest result."""
    FORGED = auto()
    """Accepted, with another result."""


def _flipped(value: bytes, bit: int) -> bytes:
    changed = bytearray(value)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


class Attacker:
    def __init__(
        self,
        context: JobContext,
        inputs: InputGenerator,
        operation: str,
        flavour: Flavour,
        share: float,
    ) -> None:
        self._context, self._inputs, self._flavour, self._share = context, inputs, flavour, share
        self._row = context.interface.operations[operation]
        self._name = self._row.hostile or ""
        # Refusals prove nothing unless the untouched inputs are accepted.
        (self._honest,) = inputs.run(operation, [SampleId(0)], flavour, tight=True)
        self._value = self._honest.call.inputs[self._name]
        self.findings: list[Finding] = []
        self.tally: Counter[str] = Counter()

    def substitute(self) -> None:
        """Each other input swapped for another sample's: a wrong key, message or context."""
        calls: list[Call] = []
        for name in self._row.inputs:
            honest = self._honest.call.inputs[name]
            if name != self._name:
                (other,) = self._inputs.values(name, [SampleId(1)])
                if other == honest and honest:
                    message = f"is given the same {name} in two samples: is randombytes ignored?"
                    raise Fault(FindingKind.CONSTANT, message, self._honest.call)
                calls.append(self._changed({name: other}, f"a wrong {name}"))
            if self._context.interface.values[name].drawn == "message":
                calls.append(self._changed({name: _flipped(honest, 0)}, f"a changed {name}"))
                calls.append(self._changed({name: honest[:-1]}, f"a shortened {name}"))
        for output in self._row.recovers:
            # The layout of a signed message is the scheme's own, so look for the message in it.
            if (offset := self._value.find(self._honest.reply.outputs[output])) >= 0:
                changed = {self._name: _flipped(self._value, 8 * offset)}
                calls.append(self._changed(changed, f"a changed message in {self._name}"))
        self._require_refusal(calls, FindingKind.WRONG_INPUT)

    def malform(self) -> None:
        changes = list(self._malformed())
        at_least = 6 if self._context.target.traits.slow else len(changes)
        for batch in self._context.within_budget(
            "malformed inputs", 0.3 * self._share, at_least, len(changes)
        ):
            chosen = (changes[index] for index in batch)
            calls = [self._changed({self._name: value}, about) for about, value in chosen]
            self._require_refusal(calls, FindingKind.MALFORMED_INPUT)

    def flip_bits(self) -> None:
        bits = self._bits_in_order()
        primary = self._row.measured and self._flavour is Flavour.PLAIN
        at_least = _MIN_FLIPS_WHEN_SLOW
        if primary and not self._context.target.traits.slow:
            at_least = _MIN_FLIPS
        seconds = (0.5 if self._row.measured else 0.3) * self._share
        accepted: list[int] = []
        tried = 0
        for batch in self._context.within_budget("bit flips", seconds, at_least, len(bits)):
            accepted += self._accepted_flips(bits[batch.start : batch.stop])
            tried = batch.stop
        if accepted and tried < _MIN_FLIPS_WHEN_SLOW:  # whatever the budget: see _malleability
            accepted += self._accepted_flips(bits[tried:_MIN_FLIPS_WHEN_SLOW])
            tried = min(_MIN_FLIPS_WHEN_SLOW, len(bits))
        self.tally["bit flip"] += tried
        if accepted:
            self.findings.append(self._malleability(sorted(accepted), bits[:tried], len(bits)))

    def _accepted_flips(self, bits: Sequence[int]) -> Iterator[int]:
        calls = [
            self._changed({self._name: _flipped(self._value, bit)}, f"bit {bit:,} flipped")
            for bit in bits
        ]
        for bit, call, verdict in zip(bits, calls, self._verdicts(calls), strict=True):
            if verdict is _Verdict.FORGED:
                raise Fault(FindingKind.FORGERY, "accepted a message that was never signed", call)
            if verdict is _Verdict.MALLEABLE:
                yield bit

    def _malformed(self) -> Iterator[tuple[str, bytes]]:
        name, value, length = self._name, self._value, len(self._value)
        if self._context.interface.values[name].variable:
            size = self._context.size_of(name)
            yield f"{name} with a zero byte appended", value + b"\0"
            for kept in dict.fromkeys([0, length - 1, size - 1, 1, size, size + 1, 2, size // 2]):
                if 0 <= kept < length:
                    yield f"{name} cut to {kept:,} of {length:,} bytes", value[:kept]
            yield f"{name} with 16 bytes appended", value + self._noise("tail", 16)
        yield f"{name} of all zeros", bytes(length)
        yield f"{name} of all ones", b"\xff" * length
        for index in range(8):
            yield f"random {name} number {index}", self._noise(f"whole {index}", length)

    def _end_bytes(self) -> list[int]:
        """Where encodings keep their slack."""
        length, size = len(self._value), self._context.size_of(self._name)
        return [byte for byte in dict.fromkeys((size - 1, 0, length - 1)) if 0 <= byte < length]

    def _bits_in_order(self) -> list[int]:
        """A seeded shuffle, led by the ends."""
        length, ends = len(self._value), self._end_bytes()
        first = [8 * byte + bit for bit in (7, 0, 6, 1, 5, 2, 4, 3) for byte in ends]
        rest = [bit for bit in range(8 * length) if bit // 8 not in ends]
        random.Random(self._noise("bits", 32)).shuffle(rest)
        return first[:6] + rest[:10] + first[6:] + rest[10:]

    def _noise(self, purpose: str, length: int) -> bytes:
        purpose = f"hostile {self._honest.call.operation} {purpose}"
        return derive_bytes(self._context.request.seed, purpose, length)

    def _changed(self, inputs: Mapping[str, bytes], about: str) -> Call:
        call = self._honest.call
        return replace(call, inputs={**call.inputs, **inputs}, about=about)

    def _verdicts(self, calls: Sequence[Call]) -> list[_Verdict]:
        return [self._verdict(reply) for reply in self._context.run(calls, self._flavour)]

    def _verdict(self, reply: Reply) -> _Verdict:
        if reply.status != 0:
            return _Verdict.REFUSED
        honest = self._honest.reply.outputs
        if all(reply.outputs[name] == honest[name] for name in self._row.recovers):
            return _Verdict.MALLEABLE
        return _Verdict.REFUSED if self._row.refuses == "implicitly" else _Verdict.FORGED

    def _require_refusal(self, calls: Sequence[Call], kind: FindingKind) -> None:
        calls = [call for call in calls if call.inputs != self._honest.call.inputs]
        for call, verdict in zip(calls, self._verdicts(calls), strict=True):
            if verdict is not _Verdict.REFUSED:
                raise Fault(kind, f"accepted {call.about}", replace(call, about=""))
        self.tally[kind] += len(calls)

    def _malleability(self, accepted: Sequence[int], tried: Sequence[int], total: int) -> Finding:
        scheme, operation = self._context.implementation.scheme, self._honest.call.operation
        listed = ", ".join(map(str, accepted[:_LISTED_BITS]))
        listed += ", …" if len(accepted) > _LISTED_BITS else ""
        # Slack in an encoding is a few bits. Beyond that, part of the input is not being checked.
        # The ends are tried first for their slack, so they are no sample of the whole.
        ends = self._end_bytes()
        hits, drawn = (sum(bit // 8 not in ends for bit in bits) for bits in (accepted, tried))
        unchecked = hits > drawn / 2
        judgement = f"which {scheme.claim} allows" if scheme.claim else "and it claims no better"
        if scheme.forbids_malleability:
            judgement = f"which {scheme.claim} forbids"
        elif unchecked:
            judgement = "so most of it is not checked"
        return Finding(
            kind=FindingKind.MALLEABLE,
            message=(
                f"{operation} accepted {self._name} with one bit flipped at {len(accepted):,} of "
                f"{len(tried):,} positions tried (of {total:,}), {judgement}: bits {listed}"
            ),
            severity="failure" if scheme.forbids_malleability or unchecked else "note",
            operation=operation,
        )
