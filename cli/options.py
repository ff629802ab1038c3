"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..core import catalog
from ..core.model import read_file
from ..core.request import DEFAULT_TIMEOUT, Request
from ..core.vectors import VectorFile
from ..core.vectors.rsp import MAX_RSP_BYTES

_JOBS = ", ".join(job.name for job in catalog.OPTIONAL_JOBS)
_ON_REQUEST = ", ".join(job.name for job in catalog.JOBS if not job.default)
_TARGETS = ", ".join(catalog.DEFAULT_TARGETS)

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Timeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help=f"The longest that one call may take. [default: {DEFAULT_TIMEOUT}, or the set's own]",
    ),
]
Scheme = Annotated[
    str | None,
    Option(metavar="SET", help="The bundled parameter set that the folder implements, or `none`."),
]
NoSandbox = Annotated[
    bool, Option("--no-sandbox", help="Build and run with your own rights. For code you trust.")
]
Only = Annotated[
    list[str] | None,
    Option(
        metavar="PATTERN",
        help="Only this scheme, implementation or scheme/implementation; * works.",
    ),
]
Compiler = Annotated[str | None, Option("--cc", metavar="CC", help="The compiler.")]
Optimisation = Annotated[
    str | None, Option("--opt", metavar="LEVEL", help="O0 to O3, Os, Oz or Og. [default: O3]")
]
FailAbove = Annotated[
    float, Option(metavar="PERCENT", help="Fail if a whole interval lies above this slowdown.")
]
MaxGrowth = Annotated[
    float, Option(metavar="PERCENT", help="Fail if memory, code, a key or a signature grows more.")
]
NewWaivers = Annotated[
    bool, Option("--new-waivers", help="Judge leaks by the new revision's waivers, not the base's.")
]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Write the checks as JUnit XML.")]
Summary = Annotated[Path | None, Option(metavar="FILE", help="Append a summary in Markdown.")]


def _vector_file(path: str) -> VectorFile:
    return VectorFile(path, read_file(Path(path), MAX_RSP_BYTES))


_OF_A_REQUEST: dict[str, Any] = {
    "targets": Annotated[
        list[str] | None,
        Option("--target", metavar="T", help=f"Where to run; may repeat. [default: {_TARGETS}]"),
    ],
    "jobs": Annotated[
        list[str] | None,
        Option(metavar="J,J", help=f"Any of {_JOBS}. [default: all but {_ON_REQUEST}]"),
    ],
    "cc": Annotated[
        list[str] | None, Option("--cc", metavar="CC", help="The compiler; repeat for a matrix.")
    ],
    "opt": Annotated[
        list[str] | None,
        Option("--opt", metavar="LEVEL", help="O0 to O3, Os, Oz or Og; may repeat. [default: O3]"),
    ],
    "bundled_hash": Annotated[
        bool,
        Option("--bundled-hash", help="Link pqrig's hash library instead of the checkout's own."),
    ],
    "leak_matrix": Annotated[
        bool, Option("--leak-matrix", help="Build with each compiler and level known to add leaks.")
    ],
    "seed": Annotated[int, Option(metavar="S", help="The seed from which all inputs derive.")],
    "samples": Annotated[
        int | None,
        Option(
            metavar="N", help="Samples of each operation. [default: as many as the budget allows]"
        ),
    ],
    "cases": Annotated[int | None, Option(metavar="N", help="The most known-answer cases to run.")],
    "budget": Annotated[float, Option(metavar="FACTOR", help="Scale every time budget.")],
    "timeout": Timeout,
    "keys": Annotated[
        str,
        Option(
            metavar="auto|fresh|reused", help="Use a fresh key for each sample, or reuse two keys."
        ),
    ],
    "op": Annotated[
        list[str] | None,
        Option("--op", metavar="OP,OP", help="Measure only these operations."),
    ],
    "clobber_scratch": Annotated[
        bool,
        Option(
            "--clobber-scratch",
            help="Also test with a hash library that overwrites every scratch register.",
        ),
    ],
    "kat": Annotated[
        VectorFile | None,
        Option(
            metavar="FILE",
            parser=_vector_file,
            help="Known answers: a .rsp file, or ACVP or Wycheproof JSON.",
        ),
    ],
    "waivers": Annotated[
        str | None, Option(metavar="FILE", help="Accepted taint findings and declassifications.")
    ],
}
MATRIX = ("targets", "cc", "opt", "bundled_hash")
SAMPLING = ("seed", "samples", "budget", "timeout")

_Command = Callable[..., None]


def takes_request(*fields: str, **declared: Any) -> Callable[[_Command], _Command]:
    """Gives a command an option for each of these fields, and passes them to it as `request`.

    A field in `declared` gets that annotation instead of the usual one.
    """
    annotations = {name: _OF_A_REQUEST[name] for name in fields} | declared
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=_default(name))
        for name, annotation in annotations.items()
    ]

    def decorate(function: _Command) -> _Command:
        @wraps(function)
        def command(**arguments: Any) -> None:
            request = Request.from_options(**{name: arguments.pop(name) for name in annotations})
            function(request, **arguments)

        _, *own = signature(function).parameters.values()
        vars(command)["__signature__"] = Signature([*own, *added])
        return command

    return decorate


def _default(field: str) -> object:
    default = Request.model_fields[field].default
    return None if default == () else default
