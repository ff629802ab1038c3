"""The part of job `kat` that recomputes SUPERCOP's checksums."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ....core.catalog import FindingKind
from ....core.operations import Operation, Value
from ....core.results import Finding
from ....core.vectors.supercop import CHECKSUM_LOOPS, LONGEST_MESSAGE, Coins, Inputs
from ...harness.target import Call
from ...sources import bundled
from ...sources.tree import Tree
from ..context import JobContext, Unavailable
from ..inputs import require_success
from ..kat_replay import Mismatch

_STATE_BYTES, _DIGEST_BYTES = 64, 32
_CHECKSUM = bundled.own_program(
    Tree.of_own_folder(Path(__file__).parent),
    {
        "state": Value(drawn="bytes"),
        "data": Value(drawn="bytes"),
        "next": Value(size=str(_STATE_BYTES)),
    },
    {
        "checksum": Operation(
            inputs=("state", "data"),
            outputs=("next",),
            calls=("crypto_checksum(next, state, data, len(data))",),
        )
    },
)
_FORGERIES = 3
_SECONDS_BEFORE_BIG = 0.5
"""The big checksum takes eight times as long as the small, which must have been this quick."""
_SPARE_COINS = 2048


def run(context: JobContext) -> str:
    """Says which matched. Raises Mismatch."""
    start, matched = context.effort, list[str]()
    for name, known in context.implementation.checksums.items():
        is_affordable = context.effort - start < _SECONDS_BEFORE_BIG * context.request.budget
        if matched and (context.target.traits.slow or not is_affordable):
            break
        if (digest := _checksum(context, name)) != known:
            message = f"its {name} is {digest}, but SUPERCOP has {known[:64]}"
            raise Mismatch(Finding(kind=FindingKind.MISMATCH, message=message))
        matched.append(name)
    return f"SUPERCOP's {' and '.join(matched)}"


def _checksum(context: JobContext, name: str) -> str:
    if not (on_host := context.for_portable(_CHECKSUM)):
        raise Unavailable("SUPERCOP's checksum cannot be computed here")
    trial, state = _Trial(context, name), bytes(_STATE_BYTES)
    with closing(on_host):
        for loop in range(CHECKSUM_LOOPS[name]):
            context.progress(name, loop / CHECKSUM_LOOPS[name])
            for data in trial.signature() if context.interface.kind == "signature" else trial.kem():
                (reply,) = on_host.run([Call("checksum", {"state": state, "data": data})])
                state = reply.outputs["next"]
    return state[:_DIGEST_BYTES].hex()


class _Trial:
    """Each loop gives what goes into the checksum."""

    def __init__(self, context: JobContext, name: str) -> None:
        self._context, self._name = context, name
        self._inputs, self._coins = Inputs(), Coins()
        self._most_drawn: dict[str, int] = {}

    def signature(self) -> Iterator[bytes]:
        length = self._inputs.below(LONGEST_MESSAGE[self._name] + 1)
        values = self._honest("keygen", {})
        values["m"] = self._inputs.draw(length)
        values |= self._honest("sign", values)
        values |= self._honest("verify", values)
        yield from (values[name] for name in ("pk", "sk", "sm", "opened"))
        for _ in range(_FORGERIES):  # they do not count, but they take from the inputs
            self._inputs.changed(values["sm"])

    def kem(self) -> Iterator[bytes]:
        values = self._honest("keygen", {})
        values |= self._honest("encaps", values)
        values |= self._honest("decaps", values)
        yield from (values[name] for name in ("pk", "sk", "ct", "ss", "decapsulated"))
        for _ in range(_FORGERIES):
            values["ct"] = self._inputs.changed(values["ct"])
            (reply,) = self._context.run([self._call("decaps", values)])
            yield values["ct"] if reply.status else reply.outputs["decapsulated"]

    def _call(self, operation: str, values: Mapping[str, bytes]) -> Call:
        names = self._context.interface.operations[operation].inputs
        return Call(operation, {name: values[name] for name in names}, about=self._name, tight=True)

    def _honest(self, operation: str, values: Mapping[str, bytes]) -> dict[str, bytes]:
        """The tape must outlast the call, so one on other coins first shows how much it draws."""
        call = self._call(operation, values)
        if operation not in self._most_drawn:
            self._most_drawn[operation] = self._context.run([call])[0].drawn
        while True:
            tape = self._coins.peek(2 * self._most_drawn[operation] + _SPARE_COINS)
            (reply,) = self._context.run([replace(call, tape=tape)])
            self._most_drawn[operation] = max(reply.drawn, self._most_drawn[operation])
            if reply.drawn <= len(tape):
                require_success(call, reply, {})
                self._coins.skip(reply.drawn)
                return dict(reply.outputs)
