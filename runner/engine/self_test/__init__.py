"""Real calls into a tiny program, which show whether a target, a compiler or a tracer works."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ....core.errors import PqrigError
from ....core.operations import Operation, Value
from ....core.request import BuildOptions, Request
from ...build.errors import BuildError
from ...build.platform import Flavour
from ...harness.target import Call, Fault, Reply, Target
from ...sources.bundled import own_program
from ...sources.tree import Tree
from ..rig import Rig, RunSpec

_OPERATIONS = {
    "sum": Operation(inputs=("secret",), outputs=("total",), calls=("sum(total, secret)",)),
    "leak": Operation(inputs=("secret",), outputs=("entry",), calls=("leak(entry, secret)",)),
}
_BYTE = Value(size="1")
_VALUES = {"secret": Value(size="2", drawn="bytes", secret=True), "total": _BYTE, "entry": _BYTE}
_PROGRAM = own_program(Tree.of_own_folder(Path(__file__).parent), _VALUES, _OPERATIONS)
_CALLS = [
    Call(name, {"secret": bytes([19, 23])}, secrets=(("secret", 0, 2),)) for name in _OPERATIONS
]


def problem(
    rig: Rig, target: Target, flavour: Flavour = Flavour.PLAIN, compiler: str | None = None
) -> str | None:
    """What goes wrong when the program is built in this flavour and called on the target."""
    spec = RunSpec(_PROGRAM, target, BuildOptions(compiler))
    try:
        if spec.skip_reason:
            return spec.skip_reason
        with closing(rig.context(spec, Request(timeout=5))) as context:
            reason = context.recipe.platform.tracing_skip_reason
            if flavour is Flavour.TRACED and reason:
                return reason
            return _mistake([context.run([call], flavour)[0] for call in _CALLS], flavour)
    except (PqrigError, BuildError, Fault) as error:
        return str(error)


def _mistake(replies: Sequence[Reply], flavour: Flavour) -> str | None:
    total, leak = replies
    if total.outputs != {"total": bytes([42])}:
        return "a call gave a wrong result"
    if not total.cycles:
        return "its counter stands still"
    if flavour is Flavour.TRACED and (total.leaks or not leak.leaks):
        return "it does not tell a known leak from clean code"
    return None
