"""`pqrig gate`."""

from typing import Annotated

import typer
from typer import Argument

from ...core.request import Request
from ...core.results import Run, exit_status
from ...core.service.expansion import counterpart
from ...runner import gate, open_rig, plan, resolve_all
from .. import context, options, run_output, terminal


@options.takes_request(*options.MATRIX, "jobs", *options.SAMPLING, "cases")
@options.takes_gating
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    gating: options.Gating,
    base: Annotated[str, Argument(metavar="BASE", help="The folder of the base revision.")],
    new: Annotated[str, Argument(metavar="NEW", help="The folder of the proposed revision.")],
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
) -> None:
    reading = building.reading(no_sandbox)
    olds, news = (resolve_all([each], only or [], scheme, reading) for each in (base, new))

    runs: list[Run] = []
    with context.open_store() as store, open_rig(olds + news, confined=not no_sandbox) as rig:
        for spec in plan(rig, news, request):
            label = spec.implementation.label
            position = counterpart([old.label for old in olds], label, len(news) == 1)
            old = None if position is None else olds[position]
            with terminal.progress_bar(str(spec)) as progress:
                runs.append(gate(rig, spec, old, request, gating.thresholds, progress))
            store.save(runs[-1])
    run_output.print_outcome(runs, json)
    run_output.write_ci_files(runs, gating.junit, gating.summary)
    raise typer.Exit(exit_status(runs, request.demanded_jobs))
