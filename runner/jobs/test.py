"""Job `test`: honest inputs work, hostile ones are refused, and memory is handled soundly."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from ...core.results import Finding, Status
from ...core.text import counted
from ..bench import Bench
from ..build.errors import BuildError
from ..build.platform import Flavour
from ..supply import Scenario, Supply, Trial, first_difference, scenarios
from ..target import LONGEST_MESSAGE, Call, Fault
from .hostile import Attacker
from .outcome import Outcome, note

_ROUND_TRIPS, _IN_PLACE_TRIPS = 300, 40
_SECONDS_AFTER_FAILURE = 20
_HASH_RATES = (72, 104, 136, 168)
_FILLS = (0xFF, 0xA5)
_UNSTEADY = "gives results that depend on uninitialised memory, or on state that it keeps"
_SANITIZED_SHARE = 0.25
"""Of each time budget."""


def run(bench: Bench, supply: Supply) -> Outcome:
    supply.prepare()
    plain = _Examination(bench, supply, Flavour.PLAIN, share=1)
    plain.round_trips()  # if these fail, nothing else means anything
    plain.attempt(plain.hostile_inputs, plain.in_place, plain.uninitialised_memory, plain.slow_key)
    if bench.settings.clobber_scratch:
        plain.attempt(plain.scratch_registers)
    findings = plain.findings
    detail = ", ".join(counted(count, noun) for noun, count in plain.tally.items())

    if plain.has_seen_enough:
        return Outcome.judged(detail, findings)
    if not bench.recipe.platform.sanitizers:
        return Outcome.judged(f"{detail}; this target has no sanitizers", findings)
    try:
        bench.progress("compiling with sanitizers", 0)
        bench.image(Flavour.SANITIZED)
    except BuildError as error:
        outcome = Outcome.judged(detail, [*findings, note("sanitizers", str(error))])
        if outcome.status is Status.FAIL:
            return outcome
        detail += "; but the build with ASan and UBSan failed"
        return replace(outcome, status=Status.INCONCLUSIVE, detail=detail)
    sanitized = _Examination(bench, supply, Flavour.SANITIZED, _SANITIZED_SHARE)
    sanitized.attempt(sanitized.round_trips)
    if not sanitized.findings:
        sanitized.attempt(sanitized.hostile_inputs, sanitized.in_place, sanitized.slow_key)
    known = {(finding.kind, finding.operation) for finding in findings}
    findings += [new for new in sanitized.findings if (new.kind, new.operation) not in known]
    return Outcome.judged(f"{detail}; fewer again under ASan and UBSan", findings)


class _Examination:
    def __init__(self, bench: Bench, supply: Supply, flavour: Flavour, share: float) -> None:
        self._bench, self._supply, self._flavour, self._share = bench, supply, flavour, share
        self.findings: list[Finding] = []
        self.tally: Counter[str] = Counter()
        self._start = bench.effort
        self._slow = [name for name in bench.operations if bench.scheme.is_slow(name)]
        self._quick = [name for name in bench.operations if name not in self._slow]
        self._apart: dict[tuple[str, Scenario], Trial] = {}
        self._scenarios = [Scenario(*pair) for pair in enumerate(self._message_lengths())]

    @property
    def has_seen_enough(self) -> bool:
        """After a failure the search for more goes on only while it is cheap."""
        failed = any(finding.severity == "failure" for finding in self.findings)
        spent = self._bench.effort - self._start
        return failed and spent > _SECONDS_AFTER_FAILURE * self._bench.settings.budget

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
                trials = zip(batch, self._trials(operation, batch), strict=True)
                self._apart |= {(operation, s): t for s, t in trials if s.index < _IN_PLACE_TRIPS}
            self.tally["round trip"] += len(batch)

    def slow_key(self) -> None:
        """One call, in soiled memory, must make again the key that the round trips used."""
        for operation in self._slow:
            self._bench.progress(f"testing {operation}", 0)
            flavour = Flavour.METERED if self._flavour is Flavour.PLAIN else self._flavour
            manner = {"tight": True, "fill": _FILLS[0], "paint": flavour is Flavour.METERED}
            (trial,) = self._supply.trials(operation, [Scenario(0)], flavour, **manner)
            for name, value in trial.reply.outputs.items():
                (used,) = self._supply.values(name, [Scenario(0)])
                _require_equal(name, used, value, trial.call, "uninitialised", _UNSTEADY)

    def in_place(self) -> None:
        rows = self._bench.interface.operations
        operations = [name for name in self._bench.operations if rows[name].in_place]
        if not operations:
            return
        # The longest message leads, since only it overlaps its own copy behind the signature.
        count = min(self.tally["round trip"], _IN_PLACE_TRIPS)
        for batch in self._batches("in place", seconds=0.3, at_least=3, at_most=count):
            for operation in operations:
                apart = [self._apart[operation, scenario] for scenario in batch]
                try:
                    together = self._trials(operation, batch, in_place=True)
                    _require_same(apart, together, "overlap", "gave another result")
                except Fault as fault:
                    # Overlap is to blame only if the result apart can be repeated.
                    _require_same(apart, self._trials(operation, batch), "uninitialised", _UNSTEADY)
                    self.findings.append(self._overlap(operation, fault))
                    return
            self.tally["in-place trip"] += len(batch)

    def hostile_inputs(self) -> None:
        for operation in self._bench.operations:
            if self._bench.interface.operations[operation].hostile:
                attacker = Attacker(
                    self._bench, self._supply, operation, self._flavour, self._share
                )
                self.attempt(attacker.substitute, attacker.malform, attacker.flip_bits)
                self.findings += attacker.findings
                self.tally += attacker.tally

    def uninitialised_memory(self) -> None:
        for batch in self._bench.paced("uninitialised memory", 0.2, at_least=1, at_most=4):
            for operation in self._quick:
                zeroed = self._metered(operation, batch, paint=True)
                for fill in _FILLS if batch.start else _FILLS[:1]:
                    try:
                        filled = self._metered(operation, batch, paint=True, fill=fill)
                    except Fault as fault:
                        message = f"fails when unused memory is not zero: it {fault.message}"
                        raise Fault("uninitialised", message, fault.call, fault.location) from None
                    _require_same(zeroed, filled, "uninitialised", _UNSTEADY)

    def scratch_registers(self) -> None:
        problem = "relies on scratch registers surviving a call into the hash code"
        for operation in self._bench.operations:
            spared = self._metered(operation, range(1))
            try:
                clobbered = self._metered(operation, range(1), clobber_scratch=True)
            except Fault as fault:
                raise Fault(
                    "scratch registers", f"{problem}: {fault.message}", fault.call
                ) from None
            _require_same(spared, clobbered, "scratch registers", problem)

    def _message_lengths(self) -> list[int]:
        """The most telling first, since a slow scheme gets through only a few."""
        values = self._bench.interface.values
        grown = [size for name, size in self._bench.image().sizes.items() if values[name].plus]
        longest = max(grown, default=0) + 100
        if self._bench.target.traits.slow:
            longest = min(longest, LONGEST_MESSAGE)
        edges = [rate + step for rate in _HASH_RATES for step in (-1, 0, 1)]
        lengths = list(dict.fromkeys([longest, 0, 59, 1, *edges, 1024, *range(2, 256)]))
        return [lengths[index % len(lengths)] for index in range(_ROUND_TRIPS)]

    def _batches(
        self, activity: str, seconds: float, at_least: int, at_most: int
    ) -> Iterator[list[Scenario]]:
        for batch in self._bench.paced(activity, seconds * self._share, at_least, at_most):
            yield [self._scenarios[index] for index in batch]

    def _trials(self, operation: str, batch: list[Scenario], **manner: int) -> list[Trial]:
        return self._supply.trials(operation, batch, self._flavour, tight=True, **manner)

    def _metered(self, operation: str, batch: range, **manner: int) -> list[Trial]:
        return self._supply.trials(operation, scenarios(batch), Flavour.METERED, **manner)

    def _overlap(self, operation: str, fault: Fault) -> Finding:
        names = " and ".join(self._bench.interface.operations[operation].in_place or ())
        return Finding(
            kind="overlap",
            message=f"with {names} at one address, {fault}",
            severity="failure" if self._bench.implementation.api.in_place else "note",
            operation=operation,
            location=fault.location,
        )


def _require_same(first: list[Trial], second: list[Trial], kind: str, problem: str) -> None:
    for a, b in zip(first, second, strict=True):
        for name, value in a.reply.outputs.items():
            _require_equal(name, value, b.reply.outputs[name], b.call, kind, problem)


def _require_equal(name: str, a: bytes, b: bytes, call: Call, kind: str, problem: str) -> None:
    if a != b:
        raise Fault(kind, f"{problem}: {name} differs from byte {first_difference(a, b):,}", call)
