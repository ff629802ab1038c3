"""`pqrig reproduce`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.errors import ExitStatus, InputError
from ...papers import bundle as bundles
from ...papers import catalogue, remake
from ...papers.checkout import Checkout
from ...papers.code import Finder
from ...papers.fill import fill
from ...papers.slots import blanks
from .. import context, options, paper_list, table_output
from ..paper_runs import Course


def command(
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
        str | None, Option(metavar="T", help="Take the Cortex-M4's figures on this target.")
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

    out = table_output.Output.chosen(format, json, output, bundle)
    if paper is None:
        paper_list.show(out)
        return
    course = Course(no_run, again, samples, seed, board, cc, timeout, confined=not no_sandbox)
    is_bundle = paper.endswith(".zip")
    if is_bundle and (tables or authors or bundle or board or samples or seed is not None):
        raise InputError("a bundle is remade whole, with its own code, targets, samples and seeds")

    with ExitStack() as stack:
        given = [Checkout("authors", path) for path in authors or ()]
        given += (Checkout("checkout", path) for path in checkout or ())
        old = stack.enter_context(bundles.opened(Path(paper))) if is_bundle else None
        chosen = old.paper if old else catalogue.find(paper).narrowed(tables or ())
        finder = Finder(chosen.folder, [*given, *(old.checkouts if old else ())])
        empty = [table.adjusted(course.adjusted) for table in blanks(chosen, finder)]
        finder.require_all_used()
        if old:
            empty = remake.as_before(empty, old.filled)
        # A bundle is never compared with itself, even where its runs are in the store.
        passed_over = {run.id for run in old.filled.runs} if old else set[str]()
        store = stack.enter_context(context.open_store())
        if dry_run:
            course.announce(store, empty, passed_over)
            return
        known, had_error = course.complete(store, empty, passed_over)
        filled = fill(chosen, empty, known)
        if old:
            filled = remake.beside(empty, filled, old.filled)
        out.show(filled)
        if not (tables or old):
            table_output.note_unplaced(chosen, filled)
        out.keep_bundle(store, chosen, filled, finder.checkouts)
    is_rig_at_fault = had_error and filled.status is not ExitStatus.CHECK_FAILED
    raise typer.Exit(ExitStatus.RIG_FAILED if is_rig_at_fault else filled.status)
