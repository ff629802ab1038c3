"""`pqrig gate`."""

from dataclasses import replace
from typing import Annotated

import typer
from typer import Argument

from ...core.request import Request
from ...core.results import Run, exit_status
from ...runner.engine.gate.plan import plan_gate
from ...runner.engine.rig import open_rig
from ...runner.sources.subjects import resolve_all
from .. import context, options, run_output, terminal
from ..checkout import Paths, open_base
from ..gating import Gating, of_base, repeating, takes_gating

_BASE = "The base revision: a folder, git:COMMIT for NEW's own checkout, or none."


@options.takes_request(*options.MATRIX, "jobs", *options.SAMPLING, "cases")
@takes_gating
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    gating: Gating,
    base: Annotated[str, Argument(metavar="BASE", help=_BASE)],
    new: Annotated[str, Argument(metavar="NEW", help="The folder of the proposed revision.")],
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
) -> None:
    reading, thresholds, paths = building.reading(no_sandbox), gating.thresholds, Paths(new)
    news = resolve_all([new], only or [], scheme, reading)
    further = [
        *options.selection(only, scheme),
        *reading.arguments(),
        *["--no-sandbox"] * no_sandbox,
    ]
    runs: list[Run] = []
    with open_base(base, new, building.description) as earlier:
        as_before = replace(building, description=earlier.description).reading(no_sandbox)
        olds = of_base(
            earlier,
            new,
            only or [],
            scheme,
            as_before,
            lambda subject, patterns: resolve_all([subject], patterns, scheme, as_before),
        )
        with context.open_store() as store, open_rig(olds + news, confined=not no_sandbox) as rig:
            for each in list(plan_gate(rig, olds, news, request)):
                with terminal.progress_bar(str(each.spec)) as progress:
                    run = each.run(rig, request, thresholds, progress)
                again = gating.command(earlier.argument, new, run, request, further)
                runs.append(repeating(paths.localised(run), again))
                store.save(runs[-1])
    run_output.print_outcome(runs, json)
    gating.write(runs, paths)
    raise typer.Exit(exit_status(runs, request.demanded_jobs))
