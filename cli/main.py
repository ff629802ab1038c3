"""The program `pqrig`.

Commands import what they need only when they run, so that --help is quick.
"""

import io
import os
import signal
import sys
import traceback
from typing import Annotated

import typer

from ..core.errors import ExitStatus, PqrigError
from ..core.text import printable
from . import (
    baseline,
    boards,
    compare,
    doctor,
    gate,
    html_report,
    list_schemes,
    migrate,
    new,
    profile,
    reproduce,
    run,
    runner,
    serve,
    show,
    submit,
    table,
    token,
    transfer,
)

app = typer.Typer(
    help="Size, speed, stack and correctness of post-quantum signatures.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(list_schemes.command)
app.command("doctor")(doctor.command)
app.command("run")(run.command)
app.command("compare")(compare.command)
app.command("baseline")(baseline.command)
app.command("profile")(profile.command)
app.command("show")(show.command)
app.command("table")(table.command)
app.command("reproduce")(reproduce.command)
app.command("report")(html_report.command)
app.command("new")(new.command)
app.add_typer(boards.app, name="boards")
app.command("gate")(gate.command)
app.command("export")(transfer.export_command)
app.command("import")(transfer.import_command)
app.command("submit")(submit.command)
app.command("serve")(serve.command)
app.command("runner")(runner.command)
app.add_typer(token.app, name="token")
app.command("migrate")(migrate.command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pqrig {version('pqrig')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    # NumPy's idle worker threads would spin beside the code being timed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")  # pyright: ignore[reportUnknownMemberType]
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except PqrigError as error:
        print(f"pqrig: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.status)
    except OSError as error:
        print(f"pqrig: {printable(str(error))}", file=sys.stderr)
        sys.exit(ExitStatus.RIG_FAILED)
    except Exception:
        # Python's own status, 1, would blame the implementation.
        traceback.print_exc()
        print("pqrig: this is a fault in pqrig itself; please report it", file=sys.stderr)
        sys.exit(ExitStatus.RIG_FAILED)
