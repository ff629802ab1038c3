"""`pqrig reproduce`."""

import json
import textwrap
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.errors import InputError
from ...core.request import Request
from ...core.results import FORMAT
from ...papers import reproduce
from ...papers.paper import papers
from ...papers.reproduce import Reproduction
from ...papers.sources import Checkout
from .. import context, options, table_output, terminal


@table_output.takes_latex
def command(
    latex: table_output.Latex,
    paper: Annotated[
        str | None,
        Argument(
            metavar="[PAPER]",
            help="A paper, a description of your own (.toml) or a bundle (.zip). "
            "[default: list the papers]",
        ),
    ] = None,
    tables: Annotated[
        list[str] | None, Argument(metavar="[TABLE]...", help="Only these tables.")
    ] = None,
    authors: Annotated[
        list[str] | None,
        Option(metavar="FOLDER", help="The code that the paper measured, to run and judge."),
    ] = None,
    checkout: Annotated[
        list[str] | None,
        Option(metavar="FOLDER", help="Code of schemes that pqrig does not ship, such as PQClean."),
    ] = None,
    no_run: Annotated[
        bool, Option("--no-run", help="Print what the store has, and run nothing.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be run.")] = False,
    again: Annotated[bool, Option("--again", help="Measure everything anew.")] = False,
    samples: Annotated[
        int | None,
        Option(metavar="N", help="Timings of each operation. [default: as each table says]"),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="Only figures of this seed. [default: any; 1 for new]")
    ] = None,
    board: Annotated[
        str | None, Option(metavar="T", help="Measure all Cortex-M4 figures on this target.")
    ] = None,
    cc: options.Compiler = None,
    timeout: options.Timeout = None,
    no_sandbox: options.NoSandbox = False,
    format: Annotated[
        str | None, Option(metavar="F", help="text, markdown, latex or csv. [default: text]")
    ] = None,
    output: table_output.File = None,
    bundle: table_output.BundleFile = None,
    json: options.Json = False,
) -> None:
    out = table_output.Output.chosen(format, json, output, bundle, latex)
    if paper is None:
        if out.bundle or out.format not in ("text", "json"):
            raise InputError(f"name a paper: {', '.join(papers())}")
        out.write(_papers_as_json() if out.format == "json" else _papers_as_text())
        return
    if no_run and (again or cc):
        raise InputError("--again and --cc are of no use with --no-run")
    is_bundle = paper.endswith(".zip")
    if is_bundle and (tables or authors or bundle or board or samples or seed is not None):
        raise InputError("a bundle is remade whole, with its own code, targets, samples and seeds")
    given_seed = {} if seed is None else {"seed": seed}
    request = Request.from_options(
        targets=board, cc=cc, samples=samples, timeout=timeout, **given_seed
    )
    checkouts = [Checkout("authors", path, confined=not no_sandbox) for path in authors or ()]
    checkouts += (Checkout("checkout", path, confined=not no_sandbox) for path in checkout or ())

    with (
        reproduce.prepare(paper, tables or (), checkouts, request) as (layout, original),
        context.open_store() as store,
    ):
        reproduction = Reproduction(store, layout, request, original, again, not no_sandbox)
        if dry_run:
            for line in reproduction.dry_run(terminal.note):
                terminal.line(line)
            return
        if no_run:
            status = (filled := reproduction.from_store()).status
        else:
            filled, status = reproduction.run(terminal.note, terminal.progress_bar)
        out.show(filled)
        if not (tables or original):
            table_output.note_unplaced(layout.paper, filled)
        out.keep_bundle(store, layout.paper, filled, layout.checkouts)
    raise typer.Exit(status)


def _papers_as_json() -> str:
    listed = [
        {
            "name": paper.name,
            "title": paper.title,
            "citation": paper.citation,
            "figures": len(paper.figures),
            "tables": [
                {"name": each.name, "title": each.title} for each in paper.description.tables
            ],
        }
        for paper in papers().values()
    ]
    return json.dumps({"format": FORMAT, "papers": listed}, indent=1) + "\n"


def _papers_as_text() -> str:
    width, lines = min(terminal.out.width, 100), list[str]()
    for paper in papers().values():
        names = ", ".join(table.name for table in paper.description.tables)
        lines.append(paper.name)
        for text in (paper.citation, f"{len(paper.figures)} figures, in tables {names}"):
            lines += textwrap.wrap(
                text, width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
            )
        lines.append("")
    return "\n".join(
        [*lines, "`pqrig reproduce PAPER [TABLE]...` runs what is missing, and prints.\n"]
    )
