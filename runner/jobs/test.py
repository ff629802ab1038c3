"""Job `test`: honest inputs work, hostile ones are refused, and memory is handled soundly."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from ...core.catalog import FindingKind
from ...core.results import Finding, Status
from ...core.text import counted
from ..build.errors import BuildError
from ..build.platform import Flavour
from ..harness.target import LONGEST_MESSAGE, Call, Fault
from .context import JobContext
from .inputs import CallResult, InputGenerator, SampleId, first_difference, sample_ids
from .negative_tests import Attacker
from .outcome import Outcome, note

_ROUND_TRIPS, _IN_PLACE_TRIPS = 300, 40
_SECONDS_AFTER_FAILURE = 20
_HASH_RATES = (72, 104, 136, 168)
_FILLS = (0xFF, 0xA5)
_UNSTEADY = "gives results that depend on uninitialised memory, or on state that it keeps"
_SANITIZED_SHARE = 0.25
"""Of each time budget."""


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    inputs.prepare()
    plain = _TestRound(context, inputs, Flavour.PLAIN, share=1)
    plain.round_trips()  # if these fail, nothing else means anything
    plain.attempt(plain.hostile_inputs, plain.in_place, plain.uninitialised_memory, plain.slow_key)
    if context.request.clobber_scratch:
        plain.attempt(plain.scratch_registers)
    findings = plain.findings
    detail = ", ".join(counted(count, noun) for noun, count in plain.tally.items())

    if plain.has_seen_enough:
        return Outcome.of(detail, findings)
    if not context.recipe.platform.sanitizers:
        return Outcome.of(f"{detail}; this target has no sanitizers", findings)
    try:
        context.progress("compiling with sanitizers", 0)
        context.image(Flavour.SANITIZED)
    except BuildError as error:
        outcome = Outcome.of(detail, [*findings, note(FindingKind.SANITIZERS, str(error))])
        if outcome.status is Status.FAIL:
            return outcome
        detail += "; but the build with ASan and UBSan failed"
        return replace(outcome, status=Status.INCONCLUSIVE, detail=detail)
    sanitized = _TestRound(context, inputs, Flavour.SANITIZED, _SANITIZED_SHARE)
    sanitized.attempt(sanitized.round_trips)
    if not sanitized.findings:
        sanitized.attempt(sanitized.hostile_inputs, sanitized.in_place, sanitized.slow_key)
    known = {(finding.kind, finding.operation) for finding in findings}
    findings += [new for new in sanitized.findings if (new.kind, new.operation) not in known]
    return Outcome.of(f"{detail}; fewer again under ASan and UBSan", findings)


class _TestRound:
    def __init__(
        self, context: JobContext, inputs: InputGenerator, flavour: Flavour, share: float
    ) -> None:
        self._context, self._inputs, self._flavour, self._share = context, inputs, flavour, share
        self.findings: list[Finding] = []
        self.tally: Counter[str] = Counter()
        self._start = context.effort
        self._slow = [name for name in context.operations if context.scheme.is_slow(name)]
        self._quick = [name for name in context.operations if name not in self._slow]
        self._apart: dict[tuple[str, SampleId], CallResult] = {}
        self._samples = [SampleId(*pair) for pair in enumerate(self._message_lengths())]

    @property
    def has_seen_enough(self) -> bool:
        """After a failure the search for more goes on only while it is cheap."""
        failed = any(finding.severity == "failure" for finding in self.findings)
        spent = self._context.effort - self._start
        return failed and spent > _SECONDS_AFTER_FAILURE * self._context.request.budget

    def attempt(self, *parts: Callable[[], None]) -> None:
        for part in parts:
            try:
                if not self.has_seen_enough:
                    part()
            except Fault as fault:
                self.findings.append(fault.finding())

    def round_trips(self) -> None:
        for batch in self._batches("round trips", seconds=1, at_least=4, at_most=_ROUND_TRIPS):
            for operation in self._quick:
                results = zip(batch, self._run(operation, batch), strict=True)
                self._apart |= {(operation, s): t for s, t in results if s.index < _IN_PLACE_TRIPS}
            self.tally["round trip"] += len(batch)

    def slow_key(self) -> None:
        """One call, in filled memory, must make again the key that the round trips used."""
        for operation in self._slow:
            self._context.progress(f"testing {operation}", 0)
            flavour = Flavour.METERED if self._flavour is Flavour.PLAIN else self._flavour
            fields = {"tight": True, "fill": _FILLS[0], "paint": flavour is Flavour.METERED}
            (result,) = self._inputs.run(operation, [SampleId(0)], flavour, **fields)
            for name, value in result.reply.outputs.items():
                (used,) = self._inputs.values(name, [SampleId(0)])
                _require_equal(name, used, value, result.call, FindingKind.UNINITIALISED, _UNSTEADY)

    def in_place(self) -> None:
        rows = self._context.interface.operations
        operations = [name for name in self._context.operations if rows[name].in_place]
        if not operations:
            return
        # The longest message leads, since only it overlaps its own copy behind the signature.
        count = min(self.tally["round trip"], _IN_PLACE_TRIPS)
        for batch in self._batches("in place", seconds=0.3, at_least=3, at_most=count):
            for operation in operations:
                apart = [self._apart[operation, sample] for sample in batch]
                try:
                    together = self._run(operation, batch, in_place=True)
                    _require_same(apart, together, FindingKind.OVERLAP, "gave another result")
                except Fault as fault:
                    # Overlap is to blame only if the result apart can be repeated.
                    _require_same(
                        apart, self._run(operation, batch), FindingKind.UNINITIALISED, _UNSTEADY
                    )
                    self.findings.append(self._overlap(operation, fault))
                    return
            self.tally["in-place trip"] += len(batch)

    def hostile_inputs(self) -> None:
        for operation in self._context.operations:
            if self._context.interface.operations[operation].hostile:
                attacker = Attacker(
                    self._context, self._inputs, operation, self._flavour, self._share
                )
                self.attempt(attacker.substitute, attacker.malform, attacker.flip_bits)
                self.findings += attacker.findings
                self.tally += attacker.tally

    def uninitialised_memory(self) -> None:
        for batch in self._context.within_budget(
            "uninitialised memory", 0.2, at_least=1, at_most=4
        ):
            for operation in self._quick:
                zeroed = self._metered(operation, batch, paint=True)
                for fill in _FILLS if batch.start else _FILLS[:1]:
                    try:
                        filled = self._metered(operation, batch, paint=True, fill=fill)
                    except Fault as fault:
                        message = f"fails when unused memory is not zero: it {fault.message}"
                        raise Fault(
                            FindingKind.UNINITIALISED, message, fault.call, fault.location
                        ) from None
                    _require_same(zeroed, filled, FindingKind.UNINITIALISED, _UNSTEADY)

    def scratch_registers(self) -> None:
        problem = "relies on scratch registers surviving a call into the hash library"
        for operation in self._context.operations:
            spared = self._metered(operation, range(1))
            try:
                clobbered = self._metered(operation, range(1), clobber_scratch=True)
            except Fault as fault:
                raise Fault(
                    FindingKind.SCRATCH_REGISTERS, f"{problem}: {fault.message}", fault.call
                ) from None
            _require_same(spared, clobbered, FindingKind.SCRATCH_REGISTERS, problem)

    def _message_lengths(self) -> list[int]:
        """The most telling first, since a slow scheme gets through only a few."""
        values = self._context.interface.values
        grown = [size for name, size in self._context.image().sizes.items() if values[name].plus]
        longest = max(grown, default=0) + 100
        if self._context.target.traits.slow:
            longest = min(longest, LONGEST_MESSAGE)
        edges = [rate + step for rate in _HASH_RATES for step in (-1, 0, 1)]
        lengths = list(dict.fromkeys([longest, 0, 59, 1, *edges, 1024, *range(2, 256)]))
        return [lengths[index % len(lengths)] for index in range(_ROUND_TRIPS)]

    def _batches(
        self, activity: str, seconds: float, at_least: int, at_most: int
    ) -> Iterator[list[SampleId]]:
        for batch in self._context.within_budget(
            activity, seconds * self._share, at_least, at_most
        ):
            yield [self._samples[index] for index in batch]

    def _run(self, operation: str, batch: list[SampleId], **fields: int) -> list[CallResult]:
        return self._inputs.run(operation, batch, self._flavour, tight=True, **fields)

    def _metered(self, operation: str, batch: range, **fields: int) -> list[CallResult]:
        return self._inputs.run(operation, sample_ids(batch), Flavour.METERED, **fields)

    def _overlap(self, operation: str, fault: Fault) -> Finding:
        names = " and ".join(self._context.interface.operations[operation].in_place or ())
        return Finding(
            kind=FindingKind.OVERLAP,
            message=f"with {names} at one address, {fault}",
            severity="failure" if self._context.implementation.api.in_place else "note",
            operation=operation,
            location=fault.location,
        )


def _require_same(
    first: list[CallResult], second: list[CallResult], kind: FindingKind, problem: str
) -> None:
    for a, b in zip(first, second, strict=True):
        for name, value in a.reply.outputs.items():
            _require_equal(name, value, b.reply.outputs[name], b.call, kind, problem)


def _require_equal(
    name: str, a: bytes, b: bytes, call: Call, kind: FindingKind, problem: str
) -> None:
    if a != b:
        raise Fault(kind, f"{problem}: {name} differs from byte {first_difference(a, b):,}", call)
