"""`pqrig new`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...runner.sources.variant import start_variant
from .. import terminal


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    origin: Annotated[
        str,
        Option(
            "--from",
            metavar="SUBJECT",
            help="A bundled set/implementation; a set means its reference.",
        ),
    ],
) -> None:
    implementation = start_variant(folder, origin)
    path = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    terminal.line(f"Copied {implementation.label} to {folder}. Edit it, then:")
    terminal.line(f"  pqrig run {path}")
    terminal.line(f"  pqrig compare {implementation.label} {path}")
