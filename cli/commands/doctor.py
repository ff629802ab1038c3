"""`pqrig doctor`."""

import typer

from ...core.errors import ExitStatus, PqrigError
from ...report.writers.terminal import text
from ...runner.engine.doctor import Diagnosis, diagnose
from .. import context, options, terminal


def command(json: options.Json = False) -> None:
    items = list(diagnose())
    try:
        with context.open_store() as store:
            items.append(Diagnosis("store", True, str(store.location)))
    except PqrigError as error:
        remedy = "check PQRIG_HOME and PQRIG_DATABASE_URL"
        items.append(Diagnosis("store", False, str(error), remedy, essential=True))

    if json:
        terminal.print_json(items=[vars(item) for item in items])
    else:
        width = max(len(item.name) for item in items)
        for item in items:
            mark = text("yes", "green") if item.works else text("no ", "yellow")
            terminal.line(f"{item.name:{width}}  ", mark, f"  {item.detail}")
            if item.remedy and not item.works:
                terminal.line(" " * (width + 7), text(item.remedy, "dim"))
    if any(item.essential and not item.works for item in items):
        raise typer.Exit(ExitStatus.RIG_FAILED)
