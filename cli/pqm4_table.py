"""Stored results in pqm4's layouts, for `pqrig table`."""

import sys
from collections.abc import Sequence

from ..core.errors import InputError
from ..core.results import Run
from ..core.text import printable
from ..db.runs import environment_key
from ..report.pqm4 import results, writing
from ..runner.sources import bundled

FORMATS = ("pqm4-csv", "pqm4-md")


def render(runs: Sequence[Run], format: str) -> str:
    """The layouts have no room for provenance or remarks, which go to standard error."""
    environments = {environment_key(run): run for run in runs if run.metrics}
    if len(environments) > 1:
        choices = "".join(f"\n  {key[:8]}  {_describe(run)}" for key, run in environments.items())
        raise InputError(
            "pqm4's layout cannot say where a figure is from, and these runs are from "
            f"{len(environments)} environments; choose one with --target or --environment:{choices}"
        )
    here = [run for run in runs if environment_key(run) in environments]
    rows, remarks = results.from_runs(here, [each.scheme for each in bundled.implementations()])
    if not rows:
        raise InputError("; ".join(["these runs have no figures for pqm4's layout", *remarks]))
    if any(metric.unit == "ticks" for run in here for metric in run.metrics):
        remarks.insert(0, "the columns headed [cycles] hold this counter's ticks")
    for remark in (f"The figures are {_describe(here[0])}", *(f"note: {each}" for each in remarks)):
        print(printable(remark), file=sys.stderr)
    return writing.as_csv(rows) if format == "pqm4-csv" else writing.as_markdown(rows)


def _describe(run: Run) -> str:
    environment = run.provenance.environment
    return f"{environment.basis}, target {run.target}: {environment.machine}; {environment.counter}"
