"""`pqrig show`."""

from typing import Annotated

from typer import Argument, Option

from .. import context, options, run_output, terminal

_LATEST = 20


def command(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[RUN]...", help="Run ids or their prefixes. [default: list the latest]"),
    ] = None,
    log: Annotated[bool, Option("--log", help="Print the compiler's output.")] = False,
    raw: Annotated[bool, Option("--raw", help="Print JSON, with the raw samples.")] = False,
    json: options.Json = False,
) -> None:
    with context.open_store() as store:
        runs = [store.load(each) for each in ids] if ids else store.latest(_LATEST)
    if json or raw:
        documents = [run.model_dump(mode="json") for run in runs]
        for run, document in zip(runs, documents, strict=True):
            if raw:
                document["samples"] = run.samples
            if log:
                document["log"] = run.log
        terminal.print_json(runs=documents)
    elif not ids:
        run_output.print_index(runs)
    elif log:
        for run in runs:
            terminal.line(run.log or "The compiler printed nothing.")
    else:
        run_output.print_in_full(runs)
