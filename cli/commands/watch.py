"""`pqrig watch`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ...core.request import Request
from ...runner.engine.plan import plan_together
from ...runner.engine.rig import open_rig
from ...runner.engine.watch import Watcher
from ...runner.sources.description import Implementation
from ...runner.sources.reader import ReadLog
from ...runner.sources.subjects import is_path, resolve_one
from .. import context, options, terminal, watch_output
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
    names = [subject, *filter(None, [against])]
    saves = Saves(map(Path, filter(None, [*names, building.description])))

    def read(log: ReadLog) -> list[Implementation]:
        reading = replace(building.reading(no_sandbox), log=log)
        return [resolve_one(name, only or [], scheme, reading) for name in names]

    first = saves.read(read)
    with open_rig(first, confined=not no_sandbox) as rig:
        spec = plan_together(rig, first, request)[0]
        words = ["watch", subject, *(["--against", against] if against else [])]
        reading = building.reading(no_sandbox)
        line = context.command_line(words, spec, request, only, scheme, reading, no_sandbox)
        watcher = Watcher(rig, request, saves.interrupt, line)
        terminal.note(f"Watching {spec}. Ctrl-C ends it.")

        shown, tried, complaint = first[0], list[Implementation](), ""
        while True:
            start = time.monotonic()
            try:
                if (current := saves.read(read)) != tried:
                    watch_output.print_heading(shown, current[0])
                    shown, tried, complaint = current[0], [], ""
                    specs = (replace(spec, implementation=each) for each in current)
                    for news in watcher.turn(*specs):
                        watch_output.print_news(news, against, time.monotonic() - start)
                    tried = current
            except Superseded:
                pass
            except InputError as error:
                if str(error) != complaint:
                    terminal.note(f"pqrig: {error}")
                tried, complaint = [], str(error)
            saves.wait()
