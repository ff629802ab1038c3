"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Samples = Annotated[
    int | None,
    Option(metavar="N", help="Timings of each operation. [default: as many as the budget allows]"),
]
Seed = Annotated[int, Option(metavar="S", help="All inputs derive from this.")]
Budget = Annotated[float, Option(metavar="FACTOR", help="Scale every time budget.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="The longest that one call may take.")]
Keys = Annotated[
    str,
    Option(metavar="auto|fresh|reused", help="A key for each sample, or two keys for all of them."),
]
Operations = Annotated[
    list[str] | None,
    Option("--op", metavar="OP,OP", help="Take figures of these operations only."),
]
Scheme = Annotated[
    str | None,
    Option(metavar="SET", help="Hold a folder to this bundled parameter set, or to `none`."),
]
BundledHash = Annotated[
    bool, Option("--bundled-hash", help="Use pqrig's hash code, not that of the folder's checkout.")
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
    list[str] | None, Option("--target", metavar="T", help="Where to run. [default: x86, m4-sim]")
]
Compilers = Annotated[
    list[str] | None, Option("--cc", metavar="CC", help="The compiler; repeat for a matrix.")
]
Optimisations = Annotated[
    list[str] | None,
    Option("--opt", metavar="LEVEL", help="O0 to O3, Os, Oz or Og; may repeat. [default: O3]"),
]
LeakMatrix = Annotated[
    bool, Option("--leak-matrix", help="Build in each of the ways that are known to add leaks.")
]
Jobs = Annotated[
    list[str] | None,
    Option(
        metavar="J,J",
        help="Of test, kat, speed, stack, size, hashing, taint, dudect. [default: all but dudect]",
    ),
]
Cases = Annotated[int | None, Option(metavar="N", help="Known-answer cases, at most.")]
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
