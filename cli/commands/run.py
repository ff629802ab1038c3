"""`pqrig run`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.request import Request
from ...core.results import Run, exit_status
from ...runner import evaluate, open_rig, plan, require_readable_vectors, resolve_all
from .. import context, options, report, terminal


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
    timeout: options.Timeout = None,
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
    request = Request.from_options(
        targets=target,
        jobs=jobs,
        cc=cc,
        opt=opt,
        bundled_hash=bundled_hash,
        leak_matrix=leak_matrix,
        seed=seed,
        samples=samples,
        cases=cases,
        budget=budget,
        timeout=timeout,
        keys=keys,
        clobber_scratch=clobber_scratch,
        kat=context.vector_file(kat) if kat else None,
        waivers=str(waivers) if waivers else None,
        op=op,
    )
    implementations = resolve_all(subjects, only or [], scheme)
    if waivers:
        given = context.waivers_file(waivers)
        implementations = [replace(each, waivers=each.waivers + given) for each in implementations]
    require_readable_vectors(implementations, request)

    runs: list[Run] = []
    with context.open_store() as store, open_rig(implementations, confined=not no_sandbox) as rig:
        specs = plan(rig, implementations, request)
        for number, spec in enumerate(specs, 1):
            with terminal.progress_bar(f"[{number}/{len(specs)}] {spec}") as progress:
                runs.append(evaluate(rig, spec, request, progress))
            if not json:
                report.print_checks(runs[-1])
            store.save(runs[-1])
    if json:
        terminal.print_json(runs=terminal.runs_json(runs))
    elif not brief:
        report.print_figures(runs)
    raise typer.Exit(exit_status(runs, request.demanded_jobs))
