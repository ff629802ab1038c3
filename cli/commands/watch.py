"""`pqrig watch`."""

import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.errors import InputError
from ...core.request import Request
from ...core.results import exit_status
from ...runner.engine.plan import plan_together
from ...runner.engine.rig import open_rig
from ...runner.engine.watch import Watcher
from ...runner.sources.description import Implementation
from ...runner.sources.reader import ReadLog
from ...runner.sources.subjects import is_path, resolve_one
from .. import context, options, run_output, terminal, watch_output
from ..saves import Saves, Superseded

_Target = Annotated[
    str | None, Option("--target", metavar="T", help="Where to run. [default: the first that can]")
]
_Jobs = Annotated[
    list[str] | None,
    Option(metavar="J,J", help="Those that a version must pass to be good. [default: kat]"),
]


@options.takes_request(
    "bundled_hash",
    *options.SAMPLING,
    "keys",
    "op",
    "kat",
    jobs=_Jobs,
    targets=_Target,
    cc=options.Compiler,
    opt=options.Optimisation,
)
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="The folder that you are editing.")],
    against: Annotated[
        str | None, Option(metavar="BASE", help="Compare with this, not the last good version.")
    ] = None,
    only: options.Only = None,
    scheme: options.Scheme = None,
    no_sandbox: options.NoSandbox = False,
) -> None:
    if not (is_path(subject) and Path(subject).is_dir()):
        raise InputError(f"{subject} is not a folder; `pqrig new` copies a bundled scheme into one")
    log = ReadLog()

    def read(name: str) -> Implementation:
        reading = replace(building.reading(no_sandbox), log=log if name == subject else None)
        return resolve_one(name, only or [], scheme, reading)

    first, bases = read(subject), [read(against)] if against else []
    files = [*log.files, *map(Path, filter(None, [building.description]))]
    with (
        open_rig([first, *bases], confined=not no_sandbox) as rig,
        closing(Saves(Path(subject), files)) as saves,
    ):
        spec, *base = plan_together(rig, [first, *bases], request)
        words = ["watch", subject, *(["--against", against] if against else [])]
        reading = building.reading(no_sandbox)
        line = context.command_line(words, spec, request, only, scheme, reading, no_sandbox)
        watcher = Watcher(rig, request, saves.interrupt, line)
        if failed := next(filter(None, map(watcher.fix_base, base)), None):
            run_output.print_checks(failed)
            raise typer.Exit(exit_status([failed]))
        terminal.note(f"Watching {spec}. Ctrl-C ends it.")

        tried: Implementation | None = None
        for _ in saves:
            start = time.monotonic()
            with suppress(Superseded):
                try:
                    if (current := read(subject)) == tried:
                        continue
                    previous, tried = tried, None
                    watch_output.print_heading(previous, current)
                    for news in watcher.turn(replace(spec, implementation=current)):
                        watch_output.print_news(news, against, time.monotonic() - start)
                    tried = current
                except InputError as error:
                    tried = None
                    terminal.note(f"pqrig: {error}")
