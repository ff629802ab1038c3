"""`pqrig size`."""

from collections.abc import Mapping
from typing import Annotated

import typer
from typer import Argument, Option

from ...core import catalog
from ...core.request import Request
from ...core.results import exit_status
from ...core.text import counted
from ...report import run_view
from ...report.table import Table
from ...report.writers.terminal import text
from ...runner.engine.code_size import code_sizes
from ...runner.engine.plan import plan_together
from ...runner.engine.rig import open_rig
from ...runner.sources.subjects import resolve_one
from .. import context, options, run_output, terminal

_SIMULATOR = catalog.default_target(catalog.M4)
_Target = Annotated[
    str | None,
    Option("--target", metavar="T", help=f"[default: {_SIMULATOR}, unless the code is for x86]"),
]


@options.takes_request(
    "bundled_hash", "op", targets=_Target, cc=options.Compiler, opt=options.Optimisation
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="set/implementation, or a folder.")],
    top: Annotated[int, Option(metavar="N", min=0, help="Symbols to list; 0 for all.")] = 30,
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
) -> None:
    reading = building.reading(no_sandbox)
    code = resolve_one(subject, only or [], scheme, reading)
    if not request.targets and code.is_for(catalog.M4):
        target = catalog.default_target(catalog.M4, code.large)
        request = request.model_copy(update={"targets": (target,)})

    with open_rig([code], confined=not no_sandbox) as rig:
        (spec,) = plan_together(rig, [code], request)
        line = context.command_line(
            ["size", subject], spec, request, only, scheme, reading, no_sandbox
        )
        with terminal.progress_bar(str(spec)) as progress:
            sizes = code_sizes(rig, spec, request, progress, line)

    run, build = sizes.run, sizes.run.provenance.build
    if json:
        terminal.print_json(runs=[run], flash=sizes.by_operation)
    elif sizes.by_operation:
        title = text(f"{run_view.name(run)} on {run.target}: bytes of flash", "bold")
        terminal.line(title, text(f"  {build.label}, hash library: {build.hash_name}", "dim"))
        terminal.print_table(_table(sizes.by_operation, top or None))
    else:
        run_output.print_checks(run)
    raise typer.Exit(exit_status([run], [catalog.BUILD.name]))


def _table(by_operation: Mapping[str, Mapping[str, int]], top: int | None) -> Table:
    columns = by_operation.values()
    largest = {name: max(c.get(name, 0) for c in columns) for each in columns for name in each}
    names = sorted(largest, key=largest.__getitem__, reverse=True)
    rest = names[top:] if top else []
    rows = [[name, *(each.get(name) for each in columns)] for name in names[:top]]
    if rest:
        others = (sum(each.get(name, 0) for name in rest) for each in columns)
        rows.append([counted(len(rest), "other"), *others])
    rows.append(["total", *(sum(each.values()) for each in columns)])
    return Table.of(["function or constant"], list(by_operation), rows)
