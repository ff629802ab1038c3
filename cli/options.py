"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..core import catalog
from ..core.request import DEFAULT_TIMEOUT

_JOBS = ", ".join(job.name for job in catalog.OPTIONAL_JOBS)
_ON_REQUEST = ", ".join(job.name for job in catalog.JOBS if not job.default)
_TARGETS = ", ".join(catalog.DEFAULT_TARGETS)

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Samples = Annotated[
    int | None,
    Option(metavar="N", help="Samples of each operation. [default: as many as the budget allows]"),
]
Seed = Annotated[int, Option(metavar="S", help="The seed from which all inputs derive.")]
Budget = Annotated[float, Option(metavar="FACTOR", help="Scale every time budget.")]
Timeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help=f"The longest that one call may take. [default: {DEFAULT_TIMEOUT}, or the set's own]",
    ),
]
Keys = Annotated[
    str,
    Option(metavar="auto|fresh|reused", help="Use a fresh key for each sample, or reuse two keys."),
]
Operations = Annotated[
    list[str] | None,
    Option("--op", metavar="OP,OP", help="Measure only these operations."),
]
Scheme = Annotated[
    str | None,
    Option(metavar="SET", help="The bundled parameter set that the folder implements, or `none`."),
]
BundledHash = Annotated[
    bool, Option("--bundled-hash", help="Link pqrig's hash library instead of the checkout's own.")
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
Optimisation = Annotated[str, Option("--opt", metavar="LEVEL", help="O0 to O3, Os, Oz or Og.")]
Targets = Annotated[
    list[str] | None,
    Option("--target", metavar="T", help=f"Where to run; may repeat. [default: {_TARGETS}]"),
]
Compilers = Annotated[
    list[str] | None, Option("--cc", metavar="CC", help="The compiler; repeat for a matrix.")
]
Optimisations = Annotated[
    list[str] | None,
    Option("--opt", metavar="LEVEL", help="O0 to O3, Os, Oz or Og; may repeat. [default: O3]"),
]
LeakMatrix = Annotated[
    bool, Option("--leak-matrix", help="Build with each compiler and level known to add leaks.")
]
Jobs = Annotated[
    list[str] | None,
    Option(
        metavar="J,J",
        help=f"Any of {_JOBS}. [default: all but {_ON_REQUEST}]",
    ),
]
Cases = Annotated[int | None, Option(metavar="N", help="The most known-answer cases to run.")]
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
