"""`pqrig run`."""

from dataclasses import replace
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.request import Request
from ...core.results import Run, exit_status
from ...report.run_view import conclusion
from ...runner.engine.evaluate import evaluate
from ...runner.engine.plan import plan
from ...runner.engine.rig import open_rig
from ...runner.jobs.kat import require_readable_vectors
from ...runner.sources.subjects import resolve_all
from .. import context, options, run_output, terminal


@options.takes_request(
    *options.MATRIX,
    "leak_matrix",
    "jobs",
    *options.SAMPLING,
    *options.TIMING,
    "cases",
    "keys",
    "op",
    "kat",
    "waivers",
    "clobber_scratch",
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subjects: Annotated[
        list[str],
        Argument(
            metavar="SUBJECT...",
            help="A family, a set, set/implementation, or a folder or archive.",
        ),
    ],
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
    brief: Annotated[
        bool, Option("--brief", help="Print the verdicts alone; `table` and `show` have the rest.")
    ] = False,
) -> None:
    implementations = resolve_all(subjects, only or [], scheme, building.reading(no_sandbox))
    if request.waivers:
        given = context.waivers_file(request.waivers)
        implementations = [replace(each, waivers=each.waivers + given) for each in implementations]
    require_readable_vectors(implementations, request)

    runs: list[Run] = []
    with context.open_store() as store, open_rig(implementations, confined=not no_sandbox) as rig:
        specs = plan(rig, implementations, request)
        for number, spec in enumerate(specs, 1):
            with terminal.progress_bar(f"[{number}/{len(specs)}] {spec}") as progress:
                runs.append(evaluate(rig, spec, request, progress))
            if not json:
                run_output.print_checks(runs[-1])
            store.save(runs[-1])
    if json:
        terminal.print_json(runs=runs)
    else:
        run_output.print_figures([] if brief else runs)
        terminal.line(conclusion(runs))
    raise typer.Exit(exit_status(runs, request.demanded_jobs))
