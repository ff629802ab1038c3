"""`pqrig compare`."""

import math
import shlex
from typing import Annotated

import typer
from typer import Argument, Option

from . import options


def command(
    a: Annotated[str, Argument(metavar="A", help="The baseline: set/implementation, or a folder.")],
    b: Annotated[str, Argument(metavar="B", help="What to hold against it.")],
    target: Annotated[
        str | None, Option(metavar="T", help="Where to run. [default: the first that runs both]")
    ] = None,
    samples: options.Samples = None,
    fail_above: Annotated[
        float | None,
        Option(metavar="PERCENT", help="Exit 1 if a whole interval lies above this slowdown."),
    ] = None,
    cc: options.Compiler = None,
    opt: options.Optimisation = "O3",
    seed: options.Seed = 1,
    budget: options.Budget = 1,
    timeout: options.Timeout = 60,
    keys: options.Keys = "auto",
    only: options.Only = None,
    scheme: options.Scheme = None,
    bundled_hash: options.BundledHash = False,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
    op: options.Operations = None,
) -> None:
    """Time B against A, on the same inputs and turn by turn."""
    from ..core.errors import ExitStatus, InputError
    from ..core.results import exit_status
    from ..runner.build.recipe import Options
    from ..runner.compare import compare
    from ..runner.plan import plan_together
    from ..runner.rig import open_rig
    from ..runner.settings import Settings
    from ..runner.sources.subjects import resolve_one
    from . import context, report, terminal

    if fail_above is not None and not (math.isfinite(fail_above) and fail_above > -100):
        raise InputError("--fail-above must be a percentage above -100")
    chosen = tuple(context.listed(op))
    settings = Settings(seed, samples, budget=budget, timeout=timeout, keys=keys, op=chosen)
    build = Options.parsed(cc, opt, bundled_hash)
    pair = [resolve_one(subject, only or [], scheme) for subject in (a, b)]

    with context.open_store() as store, open_rig(pair, confined=not no_sandbox) as rig:
        first, second = plan_together(rig, pair, target, build)
        words = ["pqrig", "compare", a, b, "--target", first.target.name]
        words += [word for pattern in only or [] for word in ("--only", pattern)]
        words += ["--scheme", scheme] if scheme else []
        words += settings.arguments() + build.arguments() + ["--no-sandbox"] * no_sandbox
        with terminal.progress_bar(f"{a} against {b} on {first.target.name}") as progress:
            comparison = compare(rig, (first, second), settings, progress, shlex.join(words))
        for run in comparison.runs:
            store.save(run)

    slower = [r for r in comparison.ratios if fail_above is not None and r.exceeds(fail_above)]
    if json:
        ratios = [ratio.model_dump() | {"fails": ratio in slower} for ratio in comparison.ratios]
        terminal.print_json(runs=terminal.runs_json(comparison.runs), ratios=ratios)
    else:
        report.print_comparison(comparison.runs, comparison.ratios)
        for ratio in slower:
            message = f"{ratio.operation} is slower by more than {fail_above:g}%"
            terminal.line(terminal.text(message, "bold red"))
    raise typer.Exit(ExitStatus.CHECK_FAILED if slower else exit_status(comparison.runs, ["speed"]))
