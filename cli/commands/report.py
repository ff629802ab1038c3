"""`pqrig report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ...core.service.access import ANYONE, OPERATOR
from ...core.text import counted
from ...dashboard.report import report
from ...db import runs
from .. import context, terminal

_MOST = 200


def command(
    file: Annotated[Path, Argument(metavar="FILE.html", help="The page to write.")],
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[RUN]...", help="Ids, or their beginnings. [default: the latest]"),
    ] = None,
    latest: Annotated[
        int, Option(metavar="N", min=1, max=_MOST, help="How many, if none is named.")
    ] = 20,
    title: Annotated[str, Option(metavar="TEXT", help="Its heading.")] = "pqrig report",
    public: Annotated[
        bool, Option("--public", help="Hold only what the service would show to anyone.")
    ] = False,
) -> None:

    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the page's name comes first, and ends in .html; {file} does not")
    if len(ids or ()) > _MOST:
        raise InputError(f"a report holds no more than the limit of {_MOST} runs")
    reader = ANYONE if public else OPERATOR
    with context.open_store() as store, store.reading() as connection:
        named = [runs.full_id(connection, each) for each in ids or ()]
        wanted = named or runs.find(connection, reader, runs.Filter(), latest)[::-1]
        found = runs.load(connection, list(dict.fromkeys(wanted)), complete=True)
    if not found:
        raise InputError("there are no runs yet; try: pqrig run qtesla-p-I")
    if public and (private := [run.id[:8] for run in found if run.provenance.private]):
        raise InputError(f"--public cannot show private runs: {', '.join(private)}")
    page = report(found, title, reader)
    try:
        file.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    terminal.line(f"Wrote {counted(len(found), 'run')} to {file}.")
