"""All that is shown of one run, and of several together. The pages and the report share these."""

import string
from collections.abc import Sequence
from functools import cached_property

from markupsafe import Markup

from ..core.results import Run
from . import caveats, charts, run_charts, run_tables
from .charts import Part


class RunSheet:
    def __init__(self, run: Run) -> None:
        self.run, self.name = run, run_tables.name_of(run)
        self.outcome, self.remarks = run_tables.outcome_in_words(run), list(caveats.of_run(run))
        self.is_published = run_tables.is_published(run)
        self.checks, self.figures = run_tables.checks(run), run_tables.figures(run)
        self.time, self.provenance = run_tables.distribution(run), run_tables.provenance(run)
        self.grids = [self.checks, self.time, self.figures, self.provenance]
        self.timed_for_leaks = [s.operation for s in run.samples if s.metric == "dudect_cycles"]

    @property
    def histograms(self) -> list[Part]:
        return [run_charts.histogram(self.run, s) for s in run_charts.timings(self.run).values()]

    @property
    def flames(self) -> dict[str, Markup]:
        return {profile.operation: run_charts.flame(profile) for profile in self.run.profiles}

    def leakage(self, operation: str) -> Part:
        empty = charts.figure(f"{operation}: too few samples to draw", [])
        return run_charts.leakage_growth(self.run, operation) or empty


class ComparisonSheet:
    """The first run is the base."""

    MOST = 8

    def __init__(self, runs: Sequence[Run]) -> None:
        lettered = zip(string.ascii_uppercase, runs, strict=False)
        self.runs = {f"{letter}: {run_tables.name_of(run)}": run for letter, run in lettered}
        self.ratios, self.remarks = run_tables.ratios(self.runs)
        self.figures = run_tables.side_by_side(self.runs)
        self.grids = [self.ratios, self.figures]

    @cached_property
    def distributions(self) -> list[Part]:
        """Of the runs that share the base's environment."""
        base = next(iter(self.runs.values()))
        environment = base.provenance.environment
        lettered = zip(string.ascii_uppercase, self.runs.values(), strict=False)
        alike = {letter: r for letter, r in lettered if r.provenance.environment == environment}
        operations = run_charts.timings(base) if len(alike) > 1 else ()
        return [run_charts.cumulative(operation, alike) for operation in operations]
