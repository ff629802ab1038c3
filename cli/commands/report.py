"""`pqrig report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ...core.text import counted
from ...dashboard import html_report
from .. import context, files, terminal


def command(
    file: Annotated[Path, Argument(metavar="FILE.html", help="The page to write.")],
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[RUN]...", help="Run ids or their prefixes. [default: the latest]"),
    ] = None,
    latest: Annotated[
        int,
        Option(metavar="N", min=1, max=html_report.MOST_RUNS, help="How many of the latest runs."),
    ] = 20,
    title: Annotated[str, Option(metavar="TEXT", help="The page's heading.")] = "pqrig report",
    public: Annotated[
        bool, Option("--public", help="Include only what the service would show to anyone.")
    ] = False,
) -> None:
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the page's name comes first, and ends in .html; {file} does not")
    with context.open_store() as store:
        runs = html_report.select_runs(store, ids or (), latest, public)
    files.save(file, html_report.render_report(runs, title, public).encode())
    terminal.line(f"Wrote {counted(len(runs), 'run')} to {file}.")
