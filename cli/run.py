"""`pqrig run`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from . import options


def command(
    subjects: Annotated[
        list[str],
        Argument(
            metavar="SUBJECT...",
            help="A family, a set, set/implementation, or a folder or archive.",
        ),
    ],
    target: options.Targets = None,
    jobs: options.Jobs = None,
    kat: Annotated[
        Path | None, Option(metavar="FILE", help="Known answers: .rsp, or ACVP or Wycheproof JSON.")
    ] = None,
    cc: options.Compilers = None,
    opt: options.Optimisations = None,
    leak_matrix: options.LeakMatrix = False,
    waivers: Annotated[
        Path | None, Option(metavar="FILE", help="Accepted taint findings and declassifications.")
    ] = None,
    samples: options.Samples = None,
    cases: options.Cases = None,
    seed: options.Seed = 1,
    budget: options.Budget = 1,
    timeout: options.Timeout = 60,
    keys: options.Keys = "auto",
    only: options.Only = None,
    scheme: options.Scheme = None,
    bundled_hash: options.BundledHash = False,
    clobber_scratch: Annotated[
        bool,
        Option(
            "--clobber-scratch", help="Also test with hash code that overwrites scratch registers."
        ),
    ] = False,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
    op: options.Operations = None,
    brief: Annotated[
        bool, Option("--brief", help="Print the verdicts alone; `table` and `show` have the rest.")
    ] = False,
) -> None:
    """Build implementations, check them and measure them."""
    from ..core.errors import InputError
    from ..core.results import Run, exit_status
    from ..runner.evaluate import evaluate
    from ..runner.jobs import registry
    from ..runner.jobs.kat import read_cases
    from ..runner.rig import open_rig
    from ..runner.settings import Settings
    from ..runner.sources.subjects import resolve_all
    from . import context, report, terminal

    named_jobs = context.listed(jobs)
    chosen_jobs = registry.selected(named_jobs)
    if kat and "kat" not in chosen_jobs:
        raise InputError("--kat is of no use unless --jobs includes kat")
    settings = Settings(
        seed=seed,
        samples=samples,
        cases=cases,
        budget=budget,
        timeout=timeout,
        keys=keys,
        clobber_scratch=clobber_scratch,
        kat=context.vector_file(kat) if kat else None,
        waivers=str(waivers) if waivers else None,
        op=tuple(context.listed(op)),
    )
    matrix = context.Matrix(target, cc, opt, bundled_hash, leak_matrix)
    implementations = resolve_all(subjects, only or [], scheme)
    if waivers:
        given = context.waivers_file(waivers)
        implementations = [replace(each, waivers=each.waivers + given) for each in implementations]
    if "kat" in chosen_jobs:  # a damaged file should show now, not after other runs
        for implementation in implementations:
            if file := settings.kat or implementation.vectors:
                read_cases(implementation.scheme, file)

    runs: list[Run] = []
    with context.open_store() as store, open_rig(implementations, confined=not no_sandbox) as rig:
        entries = matrix.entries(rig, implementations)
        for number, entry in enumerate(entries, 1):
            title = f"[{number}/{len(entries)}] {entry.implementation.label} on {entry.target.name}"
            with terminal.progress_bar(title) as progress:
                runs.append(evaluate(rig, entry, chosen_jobs, settings, progress))
            if not json:
                report.print_checks(runs[-1])
            store.save(runs[-1])
    if json:
        terminal.print_json(runs=terminal.runs_json(runs))
    elif not brief:
        report.print_figures(runs)
    raise typer.Exit(exit_status(runs, named_jobs + ["kat"] * bool(kat)))
