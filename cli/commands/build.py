"""`pqrig build`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...core import catalog
from ...core.request import Request
from ...core.results import exit_status
from ...runner.build import export
from ...runner.engine.build import build
from ...runner.engine.plan import plan_together
from ...runner.engine.rig import open_rig
from ...runner.sources.subjects import resolve_one
from .. import build_folder, context, options, run_output, terminal

_SIMULATOR = catalog.default_target(catalog.M4)
_Target = Annotated[
    str | None,
    Option("--target", metavar="T", help=f"[default: {_SIMULATOR}, unless the code is for x86]"),
]


@options.takes_request(
    "bundled_hash", targets=_Target, cc=options.Compiler, opt=options.Optimisation
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="set/implementation, or a folder.")],
    output: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
) -> None:
    build_folder.require_folder(output)
    reading = building.reading(no_sandbox)
    code = resolve_one(subject, only or [], scheme, reading)
    if not request.targets and code.is_for(catalog.M4):
        target = catalog.default_target(catalog.M4, code.large)
        request = request.model_copy(update={"targets": (target,)})

    with open_rig([code], confined=not no_sandbox) as rig:
        (spec,) = plan_together(rig, [code], request)
        words = ["build", subject, "--output", str(output)]
        line = context.command_line(words, spec, None, only, scheme, reading, no_sandbox)
        with terminal.progress_bar(str(spec)) as progress:
            run, image = build(rig, spec, request, progress, line)
        if image:
            roots = build_folder.roots_of(subject, code)
            build_folder.write(output, export.files_of(image, rig.runner, output.resolve(), roots))

    names = (export.ELF, export.MAP, export.COMMANDS) if image else ()
    written = [str(output / name) for name in names]
    if json:
        terminal.print_json(runs=[run], files=written)
    else:
        run_output.print_checks(run)
        for path in written:
            terminal.line(path)
    raise typer.Exit(exit_status([run], [catalog.BUILD.name]))
