"""Runs in the terminal, and as JSON."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from ..core.catalog import FindingKind
from ..core.comparison import Ratio
from ..core.current import is_imported
from ..core.results import Run, Status
from ..report import comparison_view, run_view
from ..report.run_view import SHORT_ID
from ..report.table import Table, badge
from ..report.writers.terminal import cell_text, text
from . import terminal
from .terminal import line

_COLUMNS = 4
"""Runs side by side in one table."""
_INDEX_WIDTH = 120
"""What the index needs for all of its columns."""


def scheme_status(run: Run) -> Text:
    """To follow a scheme's name."""
    status = run.provenance.scheme.standing
    return Text.assemble("  (", cell_text(badge(status)), ")") if status else Text()


def print_checks(run: Run, in_full: bool = False) -> None:
    """As lines and not as a table, so that a finding or a command can be copied whole."""
    title = text(f"{run_view.name(run)} on {run.target}", "bold")
    line(title, scheme_status(run), text(f"  run {run.id[:SHORT_ID]}", "dim"))
    for remark in run_view.remarks(run):
        line(text(f"  {remark}", "yellow"))
    previous = None
    for check in run.checks:
        if check.status is Status.SKIPPED and check.detail == previous:
            continue
        previous = check.detail
        alike = [c.job for c in run.checks if (c.status, c.detail) == (Status.SKIPPED, previous)]
        jobs = ", ".join(alike) if check.status is Status.SKIPPED else check.job
        line(f"  {jobs:8} ", cell_text(badge(check.status)), f"  {check.detail}")
        for finding in check.findings:
            if finding.kind == FindingKind.STACK_BOUND and not in_full:
                continue
            message = finding.message.removeprefix(check.detail).strip("\n")
            if finding.severity == "note":
                line(text(textwrap.indent(f"note: {message}", " " * 6), "yellow"))
            elif message:
                line(textwrap.indent(message, " " * 6))
        if check.repeat:
            line(f"      seed {run.provenance.seed}; to repeat: {check.repeat}")
    line()


def print_figures(runs: Sequence[Run]) -> None:
    """One table for each scheme in each environment, so that unlike figures never share one."""
    groups = comparison_view.comparable_groups([r for r in runs if run_view.figure_rows([r])])
    for group in groups:
        first = group[0]
        line(text(f"{first.scheme} on {first.target}", "bold"), scheme_status(first))
        _print_environment(first)
        _print_tables(*comparison_view.side_by_side(group, _COLUMNS))
    for remark in comparison_view.explain_split(groups):
        line(text(remark, "yellow"))
    if len(runs := [run for run in runs if not is_imported(run)]) > _COLUMNS:
        count = Counter(map(run_view.outcome, runs))
        line(
            f"{len(runs)} runs: {count[Status.PASS]} passed, "
            f"{count[Status.FAIL] + count[Status.ERROR]} failed, "
            f"{count[Status.INCONCLUSIVE]} inconclusive, {count[Status.SKIPPED]} skipped"
        )


def print_in_full(runs: Sequence[Run]) -> None:
    """A single run also gets its distribution and its provenance."""
    for run in runs:
        print_checks(run, in_full=True)
        _print_tables(run_view.changes(run))
    print_figures(runs)
    if len(runs) == 1:
        (run,) = runs
        _print_tables(*(each.transpose() for each in run_view.distribution(run) if each.rows))
        facts = [(fact.text, value.text) for fact, value in run_view.provenance(run).rows]
        for fact, value in (*facts, ("command", run.provenance.command)):
            line(text(f"{fact:16} ", "dim"), value)


def print_index(runs: Sequence[Run]) -> None:
    if not runs:
        line("No runs yet. Try: pqrig run qtesla-p-I")
        return
    table = run_view.index(runs)
    if terminal.out.width < _INDEX_WIDTH:
        table = table.fold("run", "started (UTC)").fold("implementation", "owner")
        table = table.fold("outcome", "checks")
    terminal.print_table(table)


def print_comparison(runs: Sequence[Run], ratios: Sequence[Ratio]) -> None:
    for run in runs:
        if not ratios or any(check.findings for check in run.checks):
            print_checks(run)
    if not ratios:
        return
    for letter, run in zip("AB", runs, strict=True):
        build = run.provenance.build
        details = f"  {build.label}, hash library: {build.hash_name}, run {run.id[:SHORT_ID]}"
        name = text(f"{letter}  {run_view.name(run)}", "bold")
        line(name, scheme_status(run), text(details, "dim"))
    _print_environment(runs[0])
    terminal.print_table(comparison_view.interleaved_ratios(runs, ratios))


def print_outcome(runs: Sequence[Run], json: bool, **more: object) -> None:
    """A run that was compared with a base shows its changes in place of its figures."""
    if json:
        terminal.print_json(runs=runs, **more)
        return
    for run in runs:
        print_checks(run)
        _print_tables(run_view.changes(run))
    print_figures([run for run in runs if not run_view.changes(run).rows])
    line(run_view.conclusion(runs))


def _print_environment(run: Run) -> None:
    line(text(run_view.describe_environment(run.provenance.environment), "dim"))


def _print_tables(*tables: Table) -> None:
    for table in tables:
        if table.rows:
            terminal.print_table(table)
            line()
