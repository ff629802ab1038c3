"""`pqrig debug`."""

import shlex
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...core import catalog
from ...core.errors import InputError
from ...core.request import Request
from ...core.results import Run, exit_status
from ...report.table import Table
from ...report.writers.terminal import text
from ...runner.build import export
from ...runner.engine.debug import DEBUG_CHECK, Stopped, debug
from ...runner.engine.plan import plan_together
from ...runner.engine.rig import open_rig
from ...runner.sim import gdb_server
from ...runner.sources.subjects import resolve_one
from .. import build_folder, options, run_output, terminal

_SIMULATOR = catalog.default_target(catalog.M4)
_JOBS = {job.name: job for job in (catalog.TEST, catalog.KAT, catalog.SPEED)}
_DEBUGGERS = ("gdb-multiarch", f"{catalog.M4.cross_prefix}gdb")
_Target = Annotated[
    str | None, Option("--target", metavar="T", help=f"A simulated target. [default: {_SIMULATOR}]")
]
_Operation = Annotated[str | None, Option("--op", metavar="OP", help="keygen, sign, verify, ….")]


@options.takes_request(
    *("bundled_hash", *options.SAMPLING, *options.TIMING, "keys"),
    *("cases", "kat", "clobber_scratch"),
    op=_Operation,
    targets=_Target,
    cc=options.Compiler,
    opt=options.Optimisation,
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="set/implementation, or a folder.")],
    sample: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Take the inputs of this sample of speed. [default: 0]"),
    ] = None,
    failure: Annotated[
        str | None,
        Option(metavar="|".join(_JOBS), help="Run this job, and stop at the call that fails."),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port for gdb; 0 picks a free one.")
    ] = 0,
    output: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the ELF and its sources here, as build does.")
    ] = None,
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
) -> None:
    if failure is not None and failure not in _JOBS:
        raise InputError(f"--failure takes one of: {', '.join(_JOBS)}")
    if failure and sample is not None:
        raise InputError("give --sample or --failure, not both")
    if len(request.op) != 1 and not failure:
        raise InputError("name one operation with --op, or a job with --failure")
    if request.kat and failure != catalog.KAT.name:
        raise InputError("--kat is of no use without --failure kat")
    if output:
        build_folder.require_folder(output)
    reading = building.reading(no_sandbox)
    code = resolve_one(subject, only or [], scheme, reading)
    target = catalog.default_target(catalog.M4, code.large)
    request = request.model_copy(update={"targets": request.targets or (target,)})

    with ExitStack() as stack:
        listener = stack.enter_context(gdb_server.listen(port))
        rig = stack.enter_context(open_rig([code], confined=not no_sandbox))
        (spec,) = plan_together(rig, [code], request)
        with terminal.progress_bar(str(spec)) as progress:
            job = _JOBS.get(failure or "")
            stopped = stack.enter_context(debug(rig, spec, request, progress, sample or 0, job))
        if isinstance(stopped, Run):
            run_output.print_checks(stopped)
            raise typer.Exit(exit_status([stopped], [DEBUG_CHECK]))
        folder = output or stack.enter_context(tempfile.TemporaryDirectory(prefix="pqrig-debug-"))
        folder, roots = Path(folder).resolve(), build_folder.roots_of(subject, code)
        build_folder.write(folder, export.files_of(stopped.image, rig.runner, folder, roots))
        _introduce(stopped, folder, listener.getsockname()[1])
        gdb_server.serve(listener, stopped.debuggee, terminal.line)


def _introduce(stopped: Stopped, folder: Path, port: int) -> None:
    placement = stopped.debuggee.placement
    call, slots = placement.exchange.call, placement.exchange.slots
    if stopped.failure:
        terminal.line(text(stopped.failure.message, "red"))
    about = f" [{call.about}]" if call.about else ""
    terminal.line(text(f"stopped at the entry of {call.operation}{about}", "bold"))
    outputs = stopped.image.operation(call.operation).outputs
    rows = [
        (" and ".join(slot.names), role, f"{address:#010x}", slot.capacity)
        for slot, address in zip(slots, placement.addresses, strict=True)
        for is_output in [slot.names[0] in outputs]
        for role in ["input" if slot.read_only else "output" if is_output else "both"]
    ]
    terminal.print_table(Table.of(["buffer", "role", "address"], ["bytes"], rows))
    debugger = next(filter(shutil.which, _DEBUGGERS), None)
    words = [debugger or _DEBUGGERS[0], "-q", str(folder / export.ELF)]
    words += ["-d", str(folder / export.SOURCES)]
    words += ["-ex", f"target remote {gdb_server.LOOPBACK}:{port}"]
    terminal.line()
    if not debugger:
        terminal.line(text(f"note: no gdb for Arm is installed (apt install {words[0]})", "yellow"))
    terminal.line("waiting for gdb; in another terminal, run:")
    terminal.line(shlex.join(words))
