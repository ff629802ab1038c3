"""`pqrig compare`."""

import math
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.catalog import SPEED
from ...core.errors import ExitStatus, InputError
from ...core.request import Request
from ...core.results import exit_status
from ...report.writers.terminal import text
from ...runner.engine.compare import compare
from ...runner.engine.plan import plan_together
from ...runner.engine.rig import open_rig
from ...runner.sources.subjects import resolve_one
from .. import context, options, run_output, terminal

_Target = Annotated[
    str | None,
    Option("--target", metavar="T", help="Where to run. [default: the first that runs both]"),
]


@options.takes_request(
    "bundled_hash",
    *options.SAMPLING,
    *options.TIMING,
    "keys",
    "op",
    targets=_Target,
    cc=options.Compiler,
    opt=options.Optimisation,
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    a: Annotated[str, Argument(metavar="A", help="The baseline: set/implementation, or a folder.")],
    b: Annotated[str, Argument(metavar="B", help="The implementation to compare with it.")],
    fail_above: Annotated[
        float | None,
        Option(metavar="PERCENT", help="Exit 1 if a whole interval lies above this slowdown."),
    ] = None,
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
) -> None:
    if fail_above is not None and not (math.isfinite(fail_above) and fail_above > -100):
        raise InputError("--fail-above must be a percentage above -100")
    reading = building.reading(no_sandbox)
    pair = [resolve_one(subject, only or [], scheme, reading) for subject in (a, b)]

    with context.open_store() as store, open_rig(pair, confined=not no_sandbox) as rig:
        first, second = plan_together(rig, pair, request)
        line = context.command_line(
            ["compare", a, b], first, request, only, scheme, reading, no_sandbox
        )
        with terminal.progress_bar(f"{a} against {b} on {first.target.name}") as progress:
            comparison = compare(rig, (first, second), request, progress, line)
        for run in comparison.runs:
            store.save(run)

    slower = [r for r in comparison.ratios if fail_above is not None and r.exceeds(fail_above)]
    if json:
        ratios = [ratio.model_dump() | {"fails": ratio in slower} for ratio in comparison.ratios]
        terminal.print_json(runs=comparison.runs, ratios=ratios)
    else:
        run_output.print_comparison(comparison.runs, comparison.ratios)
        for ratio in slower:
            message = f"{ratio.operation} is slower by more than {fail_above:g}%"
            terminal.line(text(message, "bold red"))
    raise typer.Exit(
        ExitStatus.CHECK_FAILED if slower else exit_status(comparison.runs, [SPEED.name])
    )
