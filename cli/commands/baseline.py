"""`pqrig baseline`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ...core.request import Request
from ...core.text import counted
from ...runner.engine.baseline import extend_baseline, traced_sites
from ...runner.engine.plan import plan
from ...runner.engine.rig import open_rig
from ...runner.jobs.leak_sites import LeakSite
from ...runner.sources import overrides
from ...runner.sources.subjects import resolve_one
from .. import options, terminal


@options.takes_request(*options.MATRIX, "leak_matrix", "seed", "timeout")
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="One implementation.")],
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="For `run --waivers`. [default: the folder's pqrig.toml]"),
    ] = None,
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
) -> None:
    implementation = resolve_one(subject, only or [], scheme, building.reading(no_sandbox))
    if not output:
        if not implementation.is_alone_in_its_folder:
            raise InputError(f"{subject} has no {overrides.FILE} of its own; give --output FILE")
        output = Path(subject) / overrides.FILE

    sites: list[LeakSite] = []
    with open_rig([implementation], confined=not no_sandbox) as rig:
        for spec in plan(rig, [implementation], request):
            with terminal.progress_bar(str(spec)) as progress:
                sites += traced_sites(rig, spec, request, progress)
    if added := extend_baseline(output, sites, implementation.waivers):
        terminal.line(f"Added {counted(added, 'site')} to {output}. Fix each, or give its reason.")
    else:
        terminal.line(f"Nothing new was found, so {output} is unchanged.")
