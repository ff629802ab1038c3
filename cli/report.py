"""Runs as people read them."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.text import Text

from ..core.comparison import Ratio
from ..core.results import BUNDLED_OWNER, Environment, Run, Status
from .terminal import STATUS_STYLES, line, out, print_json, runs_json, standing, table, text

_SHORT_ID = 8
_COLUMNS = 4
"""Runs side by side in one table."""
_DECIMALS = {"percent": 1, "attempts": 2}
_HEADLINES = (
    ("cycles", "median", "{operation}, median"),
    ("single_attempt_cycles", "median", "{operation} in one attempt, median"),
    ("attempts", "mean", "{operation} attempts, mean"),
    ("flash_read", "mean", "{operation} reads from flash"),
    ("qspi_cycles", "estimate", "{operation} from QSPI flash, at least"),
    ("stack", "max", "{operation} stack"),
    ("heap", "max", "{operation} heap"),
    ("hashing", "mean", "{operation} hashing"),
)
_DISTRIBUTION = {
    "count": "samples",
    "min": "minimum",
    "q1": "first quartile",
    "median": "median",
    "q3": "third quartile",
    "p99": "99th percentile",
    "max": "maximum",
    "stq1": "stabilized quartile 1",
    "stq2": "stabilized quartile 2",
    "stq3": "stabilized quartile 3",
    "mean": "mean",
    "mean_low": "  95% interval, from",
    "mean_high": "  to",
    "stdev": "standard deviation",
}

_Key = tuple[str | None, str, str]


def _name(run: Run) -> str:
    owner = run.provenance.owner
    return run.implementation if owner == BUNDLED_OWNER else f"{run.implementation} ({owner})"


def _build(run: Run) -> str:
    return run.provenance.build.label


def _is_published(run: Run) -> bool:
    return run.provenance.environment.basis == "published"


def _number(value: float | None, unit: str = "") -> str:
    if value is None:
        return "-"
    return f"{value:,.{_DECIMALS.get(unit, 0)}f}"


def print_checks(run: Run) -> None:
    title = f"{run.scheme}/{_name(run)} on {run.target}"
    line(text(title, "bold"), standing(run), text(f"  run {run.id[:_SHORT_ID]}", "dim"))
    if _is_published(run):
        line(
            text("  published figures: pqrig has neither measured nor checked this code", "yellow")
        )
    previous = None
    for check in run.checks:
        if check.status is Status.SKIPPED and check.detail == previous:
            continue
        previous = check.detail
        alike = [c.job for c in run.checks if (c.status, c.detail) == (Status.SKIPPED, previous)]
        jobs = ", ".join(alike) if check.status is Status.SKIPPED else check.job
        line(f"  {jobs:8} ", text(check.status, STATUS_STYLES[check.status]), f"  {check.detail}")
        for finding in check.findings:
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
    groups: dict[tuple[str, str, Environment], list[Run]] = {}
    for run in runs:
        if any(_rows([run])):
            groups.setdefault((run.scheme, run.target, run.provenance.environment), []).append(run)
    for group in groups.values():
        _print_heading(group[0])
        best = _best_builds(group)
        for start in range(0, len(group), _COLUMNS):
            _print_side_by_side(group[start : start + _COLUMNS], group, best)
        if best:
            line(text("* the fastest build that passed, by the sum of its medians", "dim"))
            line()
    for (scheme_a, target_a, a), (scheme_b, target_b, b) in pairwise(groups):
        if (scheme_a, target_a) == (scheme_b, target_b):
            changed = ", ".join(name for name, value in a if getattr(b, name) != value)
            line(
                text(
                    f"These runs of {scheme_a} do not compare: they differ in {changed}.", "yellow"
                )
            )
    if len(runs := [run for run in runs if not _is_published(run)]) > _COLUMNS:
        failed = sum(any(c.status in (Status.FAIL, Status.ERROR) for c in r.checks) for r in runs)
        passed = sum(run.passed for run in runs)
        skipped = len(runs) - passed - failed
        line(f"{len(runs)} runs: {passed} passed, {failed} failed, {skipped} skipped")


def _print_heading(run: Run) -> None:
    environment = run.provenance.environment
    line(text(f"{run.scheme} on {run.target}", "bold"), standing(run))
    line(text(f"{environment.basis}: {environment.machine}; {environment.counter}", "dim"))


def _best_builds(group: Sequence[Run]) -> list[Run]:
    """For each implementation that was built in several ways."""

    def total(run: Run) -> float:
        return sum(m.value for m in run.metrics if (m.metric, m.statistic) == ("cycles", "median"))

    by_source: dict[tuple[str, str], list[Run]] = {}
    for run in group:
        by_source.setdefault((_name(run), run.provenance.revision.source_hash), []).append(run)
    matrices = (runs for runs in by_source.values() if len({_build(run) for run in runs}) > 1)
    ranked = ([run for run in runs if run.passed and total(run)] for runs in matrices)
    return [min(runs, key=total) for runs in ranked if runs]


def _rows(runs: Sequence[Run]) -> Iterator[list[tuple[str, str, _Key]]]:
    """Sections of rows: a label, a unit and the metric's key."""
    units = {(m.operation, m.metric, m.statistic): m.unit for run in runs for m in run.metrics}
    means = [("cycles", "mean", "{operation}, mean")] * any(map(_is_published, runs))
    for metric, statistic, label in (*means, *_HEADLINES):
        keys = [key for key in units if key[0] and key[1:] == (metric, statistic)]
        if any(run.figure(*key) or metric != "heap" for run in runs for key in keys):
            yield [(label.format(operation=key[0]), units[key], key) for key in keys]
    sizes: list[tuple[str, str, _Key]] = []
    for key, unit in units.items():
        _, metric, statistic = key
        name = metric.replace("_", " ")
        if statistic == "declared" or (statistic == "total" and metric != "code"):
            sizes.append((name, unit, key))
        elif key[0] is None and statistic in ("mean", "max"):
            declared = [run.figure(None, metric, "declared") for run in runs]
            if [run.figure(None, metric, "min") for run in runs] != declared:
                sizes.append((f"{name}, {statistic} seen", unit, key))
    yield sizes


def _print_side_by_side(runs: Sequence[Run], group: Sequence[Run], best: Sequence[Run]) -> None:
    several_builds = len({_build(run) for run in group}) > 1
    headings = [
        "\n".join(
            [_name(run) + "*" * (run in best)]
            + [_build(run)] * several_builds
            + ["FAILED"] * (not (run.passed or _is_published(run)))
        )
        for run in runs
    ]
    grid = table(["", ""], headings)
    for section in _rows(runs):
        for label, unit, key in section:
            figures = (text(_number(run.figure(*key), unit)) for run in runs)
            grid.add_row(text(label), text(unit.replace("percent", "%"), "dim"), *figures)
    out.print(grid)
    line()


def print_distributions(run: Run) -> None:
    middle = "mean" if _is_published(run) else "median"
    timed = [m for m in run.metrics if (m.metric, m.statistic) == ("cycles", middle)]
    if timed:
        grid = table([timed[0].unit], [metric.operation or "" for metric in timed])
        for statistic, label in _DISTRIBUTION.items():
            figures = [run.figure(m.operation, "cycles", statistic) for m in timed]
            if any(figures) or not _is_published(run):
                grid.add_row(label, *map(_number, figures))
        out.print(grid)
        line()


def print_provenance(run: Run) -> None:
    source = run.provenance
    facts = {
        "id": run.id,
        "started": f"{source.started:%Y-%m-%d %H:%M:%S} UTC",
        "scheme": f"{run.scheme} {source.scheme.version}",
        **dict(source.revision),
        **dict(source.build),
        "flags": " ".join(source.build.flags),
        **dict(source.environment),
        **source.conditions,
        "seed": None if _is_published(run) else source.seed,
        "pqrig": source.pqrig,
        "command": source.command,
    }
    for name, value in facts.items():
        if value not in (None, ""):
            line(text(f"{name.replace('_', ' '):17}", "dim"), str(value))


def print_index(runs: Sequence[Run]) -> None:
    if not runs:
        line("No runs yet. Try: pqrig run qtesla-p-I")
        return
    grid = table(["run", "started (UTC)", "implementation", "target", "build", "checks"])
    for run in runs:
        verdicts = [
            text(
                c.job if c.status is Status.PASS else f"{c.job}:{c.status}", STATUS_STYLES[c.status]
            )
            for c in run.checks
        ]
        verdicts += [text("published", "yellow")] * _is_published(run)
        started, name = f"{run.provenance.started:%Y-%m-%d %H:%M}", f"{run.scheme}/{_name(run)}"
        cells = [text(c) for c in (run.id[:_SHORT_ID], started, name, run.target, _build(run))]
        cells[2] += standing(run)
        grid.add_row(*cells, Text(" ").join(verdicts))
    out.print(grid)


def print_comparison(runs: Sequence[Run], ratios: Sequence[Ratio]) -> None:
    for run in runs:
        if not ratios or any(check.findings for check in run.checks):
            print_checks(run)
    if not ratios:
        return
    for letter, run in zip("AB", runs, strict=True):
        hash_code = run.provenance.build.hash_name
        details = f"  {_build(run)}, hash code: {hash_code}, run {run.id[:_SHORT_ID]}"
        line(
            text(f"{letter}  {run.scheme}/{_name(run)}", "bold"),
            standing(run),
            text(details, "dim"),
        )
    environment = runs[0].provenance.environment
    line(text(f"{environment.basis}: {environment.machine}; {environment.counter}", "dim"))
    unit = runs[0].samples[0].unit
    grid = table([f"mean {unit}"], ["A", "B", "B/A", "95% interval", "pairs", ""])
    for ratio in ratios:
        paired = (
            series.values
            for run in runs
            for series in run.samples
            if (series.operation, series.metric) == (ratio.operation, "paired_cycles")
        )
        style = {"faster": "green", "slower": "red"}.get(ratio.verdict, "")
        grid.add_row(
            ratio.operation,
            *(_number(sum(values) / len(values)) for values in paired),
            f"{ratio.ratio:.3f}",
            f"{ratio.low:.3f} to {ratio.high:.3f}",
            f"{ratio.samples:,}",
            text(ratio.verdict, style),
        )
    out.print(grid)


def print_outcome(runs: Sequence[Run], json: bool, **more: object) -> None:
    if json:
        print_json(runs=runs_json(runs), **more)
        return
    for run in runs:
        print_checks(run)
        if rows := changes(run):
            grid = table([""], ["base", "new", "change"])
            for row in rows:
                grid.add_row(*map(text, row))
            out.print(grid)
            line()
    print_figures([run for run in runs if not changes(run)])


def changes(run: Run) -> list[tuple[str, str, str, str]]:
    """If it was held to a base: a figure's name, its two values, and the change."""
    rows: list[tuple[str, str, str, str]] = []
    for m in run.metrics:
        if m.statistic == "ratio":
            low, high = (
                (run.figure(m.operation, m.metric, end) or 0) - 1 for end in ("low", "high")
            )
            old, new = (
                _number(run.figure(m.operation, "mean_cycles", side))
                for side in ("base", "revision")
            )
            unit = next(each.unit for each in run.metrics if each.metric == "mean_cycles")
            change = f"{m.value - 1:+.1%} ({low:+.1%} to {high:+.1%})"
            rows.append((f"{m.operation}, mean {unit}", old, new, change))
        elif m.statistic == "base" and m.unit == "bytes":
            size = run.figure(m.operation, m.metric, "revision") or 0
            name = " ".join(filter(None, [m.operation, m.metric.replace("_", " ")]))
            rows.append((f"{name}, bytes", _number(m.value), _number(size), f"{size - m.value:+,}"))
    return rows
