"""`pqrig export`."""

import gzip
import sys
from pathlib import Path
from typing import IO, Annotated, cast

from typer import Argument

from ...core.errors import InputError
from ...core.text import counted
from ...db.transfer import export_runs
from .. import context

_STANDARD = Path("-")


def command(
    file: Annotated[
        Path, Argument(metavar="[FILE]", help="Compressed if it ends in .gz.")
    ] = _STANDARD,
) -> None:
    """FILE must be new. Without it, the runs go to standard output."""
    with context.open_store() as store:
        if file == _STANDARD:
            count = export_runs(store, sys.stdout.buffer)
        else:
            try:
                output = gzip.open(file, "xb", 6) if file.suffix == ".gz" else file.open("xb")  # noqa: SIM115
            except OSError as error:
                hint = "without FILE, the runs go to standard output"
                raise InputError(f"cannot write {file}: {error.strerror}; {hint}") from None
            with output:
                count = export_runs(store, cast(IO[bytes], output))
    print(f"Exported {counted(count, 'run')}.", file=sys.stderr)
