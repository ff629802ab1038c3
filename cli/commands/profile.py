"""`pqrig profile`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...core import catalog
from ...core.errors import InputError
from ...core.request import Request
from ...core.results import exit_status
from ...report import flame_graph
from ...runner.engine.plan import plan_together
from ...runner.engine.profile import PROFILE_CHECK, Profiled, profile
from ...runner.engine.rig import open_rig
from ...runner.sources.subjects import resolve_one
from .. import context, files, options, profile_output, run_output, terminal

_SIMULATOR, _HOST = catalog.default_target(catalog.M4), catalog.default_target(catalog.X86)
_Target = Annotated[
    str | None,
    Option(
        "--target",
        metavar="T",
        help=f"A simulated target, or {_HOST}, where instructions are counted. "
        f"[default: {_SIMULATOR}, unless the code is for {_HOST}]",
    ),
]
_Samples = Annotated[
    int | None, Option(metavar="N", help="Inputs to average over. [default: 10; fewer if slow]")
]


@options.takes_request(
    "bundled_hash",
    "seed",
    "timeout",
    "keys",
    targets=_Target,
    samples=_Samples,
    cc=options.Compiler,
    opt=options.Optimisation,
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="set/implementation, or a folder.")],
    op: Annotated[str, Option("--op", metavar="OP", help="keygen, sign, verify, encaps, ….")],
    other: Annotated[
        str | None, Argument(metavar="[OTHER]", help="A second implementation, to show beside it.")
    ] = None,
    function: Annotated[
        str | None, Option(metavar="NAME", help="Show this function's own cost, by source line.")
    ] = None,
    instructions: Annotated[
        bool, Option("--instructions", help="With --function: by instruction instead.")
    ] = False,
    top: Annotated[int, Option(metavar="N", min=0, help="Functions to list; 0 for all.")] = 30,
    flame: Annotated[Path | None, Option(metavar="FILE", help="Write an SVG flame graph.")] = None,
    folded: Annotated[Path | None, Option(metavar="FILE", help="Write folded stacks.")] = None,
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
) -> None:
    if instructions and not function:
        raise InputError("--instructions needs --function")
    files.require_writable(flame, folded)
    subjects = [subject] if other is None else [subject, other]
    reading = building.reading(no_sandbox)
    implementations = [resolve_one(each, only or [], scheme, reading) for each in subjects]
    usual = _SIMULATOR if all(each.is_for(catalog.M4) for each in implementations) else _HOST
    request = request.model_copy(update={"targets": request.targets or (usual,)})

    with open_rig(implementations, confined=not no_sandbox) as rig:
        specs = plan_together(rig, implementations, request)
        words = ["profile", *subjects, "--op", op]
        line = context.command_line(words, specs[0], request, only, scheme, reading, no_sandbox)
        title = f"{op} of {' and '.join(subjects)} on {specs[0].target.name}"
        with terminal.progress_bar(title) as progress:
            results = profile(rig, specs, request, progress, line, op, function)

    runs = [each.run if isinstance(each, Profiled) else each for each in results]
    profiles = [each for each in results if isinstance(each, Profiled)]
    is_complete = len(profiles) == len(results)
    if json:
        documents = [profile_output.as_json(each) for each in profiles]
        terminal.print_json(runs=runs, profiles=documents)
    elif is_complete:
        profile_output.print_profiles(profiles, top or None, instructions)
    else:
        for run in runs:
            run_output.print_checks(run)
    for path, render in ((flame, flame_graph.svg), (folded, flame_graph.folded)):
        if path and is_complete:
            files.save(path, render(profile_output.flames(profiles)).encode())
    raise typer.Exit(exit_status(runs, [PROFILE_CHECK]))
