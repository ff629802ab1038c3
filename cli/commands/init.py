"""`pqrig init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ...runner.sources import overrides, starter
from ...runner.sources.discovery import NothingFound
from ...runner.sources.subjects import resolve_all
from .. import files, options, terminal


@options.takes_building
def command(
    building: options.Building,
    folder: Annotated[
        Path, Argument(metavar="PATH", help="A folder with one or more implementations.")
    ],
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="For --description. [default: the folder's pqrig.toml]"),
    ] = None,
    only: options.Only = None,
    no_sandbox: options.NoSandbox = False,
) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    output = output or folder / overrides.FILE
    if output.exists():
        raise InputError(f"{output} already exists; give another file with --output")
    reading = building.reading(no_sandbox)
    try:
        found = resolve_all([str(folder.resolve())], only or [], None, reading)
        text = starter.description_of(found, reading.options)
    except NothingFound:
        text = starter.TEMPLATE
    files.save(output, text.encode())
    terminal.line(f"Wrote {output}. Edit it, and then run pqrig on the folder.")
