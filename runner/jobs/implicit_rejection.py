"""Whether a KEM rejects changed ciphertexts, which its results alone do not show.

A rejection is a hash of the ciphertext and of a secret that honest decapsulation never uses. So
that secret is looked for in the key. A ciphertext was then rejected if its result depends on it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import sqrt

from ...core.catalog import FindingKind
from ...core.results import Finding
from ...core.secrecy import SecretLayout
from ..harness.target import Call, Fault
from . import spans
from .context import JobContext
from .hostile_inputs import OTHER_SAMPLE, SAMPLE, HostileInputs
from .inputs import InputGenerator, SampleId
from .outcome import note, review
from .randomness import security_bytes

_DEVIATIONS = 7
"""How far from half the bits two random values may differ: one pair in 10^11 goes further."""
_WINDOW = 8
_EQUAL_BY_CHANCE = 4
"""Of 32 random bytes, more are equal to another's in one pair out of five million."""
_LEAST_SECRET = 16
_MAX_SEARCH_CALLS = 2000
_NO_REJECTION = "does not reject: its result does not depend on the rejection secret"
_FEW_BITS, _MOST_JUDGED = 2, 8
_REPEATS, _NEARLY_ALWAYS, _SELDOM = 16, 14, 3
"""In Classic McEliece, two flipped bits give a valid ciphertext about one time in 25."""


def check(context: JobContext, inputs: InputGenerator) -> Iterator[Finding]:
    """Without a claim, what IND-CCA2 forbids is for review."""
    claim = context.scheme.claim
    for operation in context.operations:
        if context.interface.operations[operation].refuses == "implicitly" and claim != "IND-CPA":
            try:
                yield from _Rejections(context, inputs, operation).check()
            except Fault as fault:
                if claim or fault.kind != FindingKind.IMPLICIT_REJECTION:
                    raise
                advice = 'If it is not meant to reject, say so in pqrig.toml: claim = "IND-CPA"'
                yield review(fault.kind, f"{fault}\n{advice}", operation)


class _Rejections:
    def __init__(self, context: JobContext, inputs: InputGenerator, operation: str) -> None:
        self._context, self._inputs = context, inputs
        self._hostile = hostile = HostileInputs(context, inputs, operation)
        values = context.interface.values
        self._key_name = next(name for name in hostile.row.inputs if values[name].secret)
        self._key = hostile.honest.inputs[self._key_name]
        ((self._output, self._true_secret),) = hostile.expected.items()

    def check(self) -> Iterator[Finding]:
        hostile = self._hostile
        calls, _, kinds = hostile.assorted()
        first = list(islice(calls, kinds))
        rejected = [(c, s) for c, s in zip(first, self._results(first), strict=True) if s]
        if not rejected:
            return  # it rejects by its status
        self._require_random(rejected)
        layout = self._context.scheme.parameters.secrets.get(self._key_name, SecretLayout())
        (secret,) = spans.as_ranges([layout.rejection]) if layout.rejection else [range(0)]
        if not (secret := secret or self._find_secret(*rejected[0])):
            yield from self._without_secret(rejected[0][0])
            return
        if len(secret) < (needed := security_bytes(self._context.scheme)):
            message = f"rejects with {len(secret)} secret bytes, and needs at least {needed}"
            raise Fault(FindingKind.IMPLICIT_REJECTION, message, rejected[0][0])
        self._require_unpredictable(secret, needed, rejected[0][0])
        self._require_every_bit(secret, [rejected[0], rejected[-1]])
        if self._depends_on_rest(secret, *rejected[0]):
            message = (
                f"{hostile.honest.operation} rejects with a result that depends on more of "
                f"{self._key_name} than its rejection secret, {spans.describe([secret])}. Unless "
                "it is a hybrid of two KEMs, it mixes in the true key"
            )
            yield review(FindingKind.IMPLICIT_REJECTION, message, hostile.honest.operation)
        yield from self._require_rejection(secret)

    def _results(self, calls: Sequence[Call]) -> list[bytes]:
        """Empty for a refusal by status."""
        return [reply.outputs.get(self._output, b"") for reply in self._context.run(calls)]

    def _with_key(self, call: Call, span: range, mask: bytes = b"\xff") -> Call:
        key = spans.inverted(self._key, span, mask)
        return replace(call, inputs={**call.inputs, self._key_name: key})

    def _result_without(self, span: range, call: Call, mask: bytes = b"\xff") -> bytes | None:
        """With those bytes of the key changed. It need not be a key then, so it may be refused."""
        reply = self._context.try_run(self._with_key(call, span, mask))
        return reply and reply.outputs.get(self._output)

    def _is_spare(self, span: range) -> bool:
        """Whether honest decapsulation does without it."""
        return self._result_without(span, self._hostile.honest) == self._true_secret

    def _require_random(self, rejected: Sequence[tuple[Call, bytes]]) -> None:
        bits, seen = 8 * len(self._true_secret), {"the true key": self._true_secret}
        for call, result in rejected:
            windows = (result[at : at + _WINDOW] for at in range(len(result) - _WINDOW + 1))
            for other, value in seen.items():
                distance = (int.from_bytes(result) ^ int.from_bytes(value)).bit_count()
                if abs(distance - bits / 2) > _DEVIATIONS * sqrt(bits) / 2:
                    message = f"rejects with a result that differs in {distance} of {bits} bits"
                    raise Fault(FindingKind.IMPLICIT_REJECTION, f"{message} from {other}", call)
            if any(window in self._key for window in windows):
                message = f"rejects with a result that holds part of {self._key_name}"
                raise Fault(FindingKind.IMPLICIT_REJECTION, message, call)
            seen[f"that for {call.about}"] = result

    def _find_secret(self, call: Call, result: bytes) -> range:
        """Empty if there is none. Most schemes keep it at one end of the key."""
        length = len(self._key)

        def is_secret(offset: int) -> bool:
            byte = range(offset, offset + 1)
            return self._result_without(byte, call) not in (result, None) and self._is_spare(byte)

        def candidates(span: range) -> Iterator[int]:
            """By halving, through the parts on which the rejection depends."""
            if self._result_without(span, call) == result:
                return
            if len(span) <= _LEAST_SECRET // 2:
                yield from {span.start, span[-1]}
                return
            middle = span.start + len(span) // 2
            yield from candidates(range(middle, span.stop))
            yield from candidates(range(span.start, middle))

        for offsets in ([length - 1, 0], islice(candidates(range(length)), _MAX_SEARCH_CALLS)):
            if (found := next(filter(is_secret, offsets), None)) is not None:
                return spans.widest(
                    found, length, lambda s: is_secret(s.start) and is_secret(s[-1])
                )
        return range(0)

    def _without_secret(self, call: Call) -> Iterator[Finding]:
        """It may be derived from the rest of the key, unless the key has room for one."""
        public, length = self._public_part(), len(self._key)
        unused = (
            span
            for start in (length - _LEAST_SECRET, *range(0, length - _LEAST_SECRET, _LEAST_SECRET))
            for span in [range(max(start, 0), start + _LEAST_SECRET)]
            if not (span.start < public.stop and public.start < span.stop) and self._is_spare(span)
        )
        if span := next(unused, None):
            message = (
                f"does not reject: its result for a changed ciphertext depends on no rejection "
                f"secret, and {spans.describe([span])} of {self._key_name} are never used"
            )
            raise Fault(FindingKind.IMPLICIT_REJECTION, message, call)
        if not self._context.implementation.reference:
            message = (
                f"could not tell whether {call.operation} rejects, since no part of "
                f"{self._key_name} serves rejections alone\n{self._how_to_declare(range(length))}"
            )
            yield review(FindingKind.IMPLICIT_REJECTION, message, call.operation)

    def _require_unpredictable(self, secret: range, needed: int, call: Call) -> None:
        """Its bytes must differ from another key's, and must not be the public key's."""
        (other,) = self._inputs.values(self._key_name, [OTHER_SAMPLE])
        starts = (
            at
            for at in secret[: len(secret) - _WINDOW + 1]
            if self._key[at:][:_WINDOW] in self._public_key
        )
        public = {at + step for at in starts for step in range(_WINDOW)}
        count = sum(at not in public and self._key[at] != other[at] for at in secret)
        if count < needed - _EQUAL_BY_CHANCE:
            message = (
                f"rejects with {spans.describe([secret])} of {self._key_name}, of which only "
                f"{count} are both secret and different in another key"
            )
            raise Fault(FindingKind.IMPLICIT_REJECTION, message, replace(call, about=""))

    @cached_property
    def _public_key(self) -> bytes:
        interface = self._context.interface
        made = interface.operations[interface.producer(self._key_name) or ""].outputs
        public = (name for name in made if not interface.values[name].secret)
        return b"".join(self._inputs.values(name, [SAMPLE])[0] for name in public)

    def _public_part(self) -> range:
        """Where the secret key holds a copy of the public one."""
        start = self._key.find(self._public_key)
        return range(start, start + len(self._public_key)) if start >= 0 else range(0)

    def _how_to_declare(self, secret: range) -> str:
        declaration = f"secrets.{self._key_name}.rejection = {[secret.start, len(secret)]}"
        return f"If that is by design, say so in pqrig.toml: {declaration}"

    def _require_every_bit(self, secret: range, rejected: Sequence[tuple[Call, bytes]]) -> None:
        """First each bit in all bytes at once, since a bad mask spoils all bytes alike."""
        changes = [(secret, bit) for bit in range(8)]
        offsets = [secret[position] for position in spans.spread(len(secret))]
        changes += ((range(at, at + 1), (at + turn) % 8) for turn in range(8) for at in offsets)
        at_least = 10 if self._context.target.traits.slow else len(changes)
        for batch in self._context.within_budget("rejections", 0.2, at_least, len(changes), 10):
            for call, result in rejected:
                chosen = changes[batch.start : batch.stop]
                calls = [self._with_key(call, span, bytes([1 << bit])) for span, bit in chosen]
                for (span, bit), other in zip(chosen, self._results(calls), strict=True):
                    if other == result:
                        message = (
                            f"rejects with a result that does not depend on bit {bit} of "
                            f"{spans.describe([span])} of {self._key_name}, its rejection secret"
                        )
                        raise Fault(FindingKind.IMPLICIT_REJECTION, message, call)

    def _depends_on_rest(self, secret: range, call: Call, result: bytes) -> bool:
        others = spans.outside(len(self._key), [secret, self._public_part()])
        masks = [bytes([1 << bit]) for bit in range(8)]  # one bit of the true key may not change
        changed = (self._result_without(s, call, mask) for s in others for mask in masks)
        return any(other not in (result, None) for other in changed)

    def _accepted(self, secret: range, calls: Sequence[Call]) -> list[tuple[Call, bytes]]:
        """Those whose results do not depend on the rejection secret."""
        others = self._results([self._with_key(call, secret) for call in calls])
        every = zip(calls, self._results(calls), others, strict=True)
        return [(call, result) for call, result, other in every if result and result == other]

    def _require_rejection(self, secret: range) -> Iterator[Finding]:
        """On a fast target, each byte of the ciphertext has its turn."""
        assorted, count, kinds = self._hostile.assorted()
        at_least = 32 if self._context.target.traits.slow else len(self._hostile.value) + 32
        accepted: list[tuple[Call, bytes]] = []
        for batch in self._context.within_budget("rejections", 0.3, at_least, count, kinds):
            accepted += self._accepted(secret, list(islice(assorted, len(batch))))
        accepted.sort(key=lambda each: each[1] != self._true_secret)
        doubts = [self._judge(secret, *each) for each in accepted[:_MOST_JUDGED]]
        yield from sorted(doubts, key=lambda finding: finding.severity == "note")[:1]

    def _judge(self, secret: range, call: Call, result: bytes) -> Finding:
        """Where encryption is deterministic, as in Classic McEliece and NTRU, a change can give
        another valid ciphertext. That takes luck, whereas a wrong comparison always accepts."""
        name = self._hostile.name
        change = int.from_bytes(call.inputs[name]) ^ int.from_bytes(self._hostile.value)
        if result == self._true_secret or change.bit_count() > _FEW_BITS:
            raise Fault(FindingKind.IMPLICIT_REJECTION, _NO_REJECTION, call)
        samples = [SampleId(100 + number, key=self._hostile.key) for number in range(_REPEATS)]
        alike = [
            replace(
                call, inputs={**call.inputs, name: (int.from_bytes(c) ^ change).to_bytes(len(c))}
            )
            for c in self._inputs.values(name, samples)
        ]
        if (count := len(self._accepted(secret, alike))) >= _NEARLY_ALWAYS:
            raise Fault(FindingKind.IMPLICIT_REJECTION, _NO_REJECTION, call)
        message = (
            f"{call.operation} takes {count + 1} of {_REPEATS + 1} ciphertexts with {call.about} "
            "for valid ones, each with a key of its own"
        )
        is_declared = self._context.scheme.parameters.deterministic_encryption
        if is_declared or (count <= _SELDOM and change.bit_count() > 1):
            return note(FindingKind.IMPLICIT_REJECTION, message, call.operation)
        advice = (
            "If they are valid by design, say so in pqrig.toml: deterministic_encryption = true"
        )
        return review(FindingKind.IMPLICIT_REJECTION, f"{message}\n{advice}", call.operation)
