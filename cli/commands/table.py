"""`pqrig table`."""

from typing import Annotated

import typer
from typer import Argument, Option

from ...core.errors import ExitStatus, InputError
from ...core.request import Request, split_list
from ...papers import store_table
from ...papers.layout import lay_out
from ...papers.paper import find_paper
from ...papers.reproduce import Reproduction
from ...papers.sources import Checkout
from .. import context, options, pqm4_table, table_output


def command(
    subjects: Annotated[
        list[str] | None,
        Argument(
            metavar="[SUBJECT]...",
            help="Families, sets or set/implementation; or one description, FILE.toml. "
            "[default: all that is stored]",
        ),
    ] = None,
    target: Annotated[
        list[str] | None, Option("--target", metavar="T", help="Only runs on this target.")
    ] = None,
    environment: Annotated[
        str, Option(metavar="ID", help="Only runs in the environment whose id begins so.")
    ] = "",
    run: Annotated[
        list[str] | None, Option("--run", metavar="ID", help="Only this run; may repeat.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(
            metavar="C,C", help="Such as sign, sign.stack, verify.cycles.mean, signature, code."
        ),
    ] = None,
    statistic: Annotated[
        str | None, Option(metavar="NAME", help="Of cycles: mean, min, …. [default: median]")
    ] = None,
    format: Annotated[
        str | None,
        Option(
            metavar="F", help="text, markdown, latex, csv, pqm4-csv or pqm4-md. [default: text]"
        ),
    ] = None,
    output: table_output.File = None,
    bundle: table_output.BundleFile = None,
    checkout: Annotated[
        list[str] | None,
        Option(metavar="FOLDER", help="Holds the sources of your own code, for the bundle."),
    ] = None,
    json: options.Json = False,
) -> None:
    out = table_output.Output.chosen(format, json, output, bundle, pqm4_table.FORMATS)
    wanted = store_table.Selection(subjects or (), split_list(target), environment, split_list(run))
    is_described = any(subject.endswith(".toml") for subject in wanted.subjects)
    is_pqm4 = out.format in pqm4_table.FORMATS
    if is_described and (len(wanted.subjects) > 1 or target or environment or run):
        raise InputError("a description chooses its rows itself, so give it alone")
    if (is_described or is_pqm4) and (columns or statistic):
        raise InputError("--columns and --statistic go with no description, and no pqm4 layout")
    if is_pqm4 and (is_described or bundle):
        raise InputError("pqm4's layouts take no description, and give no bundle")
    given = [Checkout("checkout", path) for path in checkout or ()]

    with context.open_store() as store:
        if is_described:
            layout = lay_out(find_paper(wanted.subjects[0]), given)
            filled = Reproduction(store, layout, Request()).from_store()
        else:
            with store.reading() as connection:
                runs = store_table.select_runs(connection, wanted)
            if is_pqm4:
                out.write(pqm4_table.render(runs, out.format))
                return
            layout, filled = store_table.tabulate(runs, split_list(columns), statistic, given)
        out.show(filled)
        table_output.note_unplaced(layout.paper, filled)
        out.keep_bundle(store, layout.paper, filled, layout.checkouts)
    raise typer.Exit(filled.status if is_described else ExitStatus.OK)
