"""Real calls into a tiny program, which show whether a target, a compiler or a tracer works."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ...core.errors import PqrigError
from ...core.manifest import Scheme
from ...core.operations import Interface, Operation, Value
from ...core.results import BUNDLED_OWNER
from ..build.errors import BuildError
from ..build.platform import Flavour
from ..build.recipe import Options
from ..rig import Entry, Rig
from ..settings import Settings
from ..sources.description import Api, Code, Implementation
from ..sources.tree import Tree
from ..target import Call, Fault, Reply, Target

_OPERATIONS = {
    "sum": Operation(inputs=("secret",), outputs=("total",), calls=("sum(total, secret)",)),
    "leak": Operation(inputs=("secret",), outputs=("entry",), calls=("leak(entry, secret)",)),
}
_INTERFACE = Interface(
    kind="signature",
    values={
        "secret": Value(size="2", drawn="bytes", secret=True),
        "total": Value(size="1"),
        "entry": Value(size="1"),
    },
    operations=_OPERATIONS,
    kat_operations=(),
    kat_fields=(),
)
_SOURCES = Tree.of_own_folder(Path(__file__).parent)
_PROGRAM = Implementation(
    scheme=Scheme(name="self-test", family="self-test", interface=_INTERFACE),
    name="ref",
    owner=BUNDLED_OWNER,
    arguments=(),
    code=Code(_SOURCES, _SOURCES.units),
    api=Api(operations=tuple(_OPERATIONS)),
)
_CALLS = [
    Call(name, {"secret": bytes([19, 23])}, secrets=(("secret", 0, 2),)) for name in _OPERATIONS
]


def problem(
    rig: Rig, target: Target, flavour: Flavour = Flavour.PLAIN, compiler: str | None = None
) -> str | None:
    """What goes wrong when the program is built in this flavour and called on the target."""
    entry = Entry(_PROGRAM, target, Options(compiler))
    try:
        if entry.obstacle:
            return entry.obstacle
        with closing(rig.bench(entry, Settings(timeout=5), lambda _what, _share: None)) as bench:
            if flavour is Flavour.TRACED and (obstacle := bench.recipe.platform.tracing_obstacle):
                return obstacle
            return _mistake([bench.run([call], flavour)[0] for call in _CALLS], flavour)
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
