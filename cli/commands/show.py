"""`pqrig show`."""

from typing import Annotated

from typer import Argument, Option

from .. import context, options, report, terminal

_LATEST = 20


def command(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[RUN]...", help="Ids, or their beginnings. [default: list the latest]"),
    ] = None,
    log: Annotated[bool, Option("--log", help="Print the compiler's output.")] = False,
    raw: Annotated[bool, Option("--raw", help="Print JSON, with the raw samples.")] = False,
    json: options.Json = False,
) -> None:

    with context.open_store() as store:
        runs = [store.load(each) for each in ids] if ids else store.latest(_LATEST)
    if json or raw:
        documents = terminal.runs_json(runs)
        for run, document in zip(runs, documents, strict=True):
            document |= {"samples": [series.model_dump() for series in run.samples]} if raw else {}
            document |= {"log": run.log} if log else {}
        terminal.print_json(runs=documents)
    elif not ids:
        report.print_index(runs)
    elif log:
        for run in runs:
            terminal.line(run.log or "The compiler printed nothing.")
    else:
        for run in runs:
            report.print_checks(run)
        report.print_figures(runs)
        if len(runs) == 1:
            report.print_distributions(runs[0])
            report.print_provenance(runs[0])
