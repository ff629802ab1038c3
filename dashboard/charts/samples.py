"""Charts of runs' raw samples."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

import numpy as np
from markupsafe import Markup

from ...core import catalog, leakage
from ...core.catalog import CYCLES
from ...core.results import CallStacks, Run, Series
from ...core.text import counted
from ...report import flame_graph
from ...runner.jobs import dudect
from ...runner.jobs.dudect_classes import CONTROL
from .. import charts
from . import Part

_BINS, _QUANTILES = 41, 200
_STAGES, _FIRST_STAGE = 12, 50


def _timings(run: Run) -> dict[str, Series]:
    """By operation."""
    return {
        each.operation: each for each in run.samples if each.metric == CYCLES.name and each.values
    }


def histograms(run: Run) -> list[Part]:
    return [_histogram(run, series) for series in _timings(run).values()]


def _histogram(run: Run, series: Series) -> Part:
    """The slowest hundredth shares the last bar, or one interruption would flatten the rest."""
    values = np.array(series.values, dtype=np.float64)
    top = float(np.quantile(values, 0.99, method="higher"))
    low = float(values.min())
    span = max(top - low, low / 500, _BINS)  # equal samples still get a narrow bar
    start = low - (span - (top - low)) / 2
    bins = min(round(3 * len(values) ** 0.5) | 1, _BINS)
    counts, edges = np.histogram(np.minimum(values, top), bins, (start, start + span))
    hints = [
        f"{counted(int(count), 'sample')} from {edge:,.0f}"
        for count, edge in zip(counts, edges, strict=False)
    ]
    pattern = charts.PATTERNS[run.provenance.environment.basis]
    bars = {
        "type": "bar",
        "x": ((edges[:-1] + edges[1:]) / 2).tolist(),
        "y": counts.tolist(),
        "hoverinfo": "text",
        "hovertext": hints,
        "marker": {"color": charts.colour(0), "pattern": {"shape": pattern, "solidity": 0.75}},
    }
    return charts.figure(
        f"{series.operation}, {counted(len(values), 'sample')}",
        [bars],
        xaxis=charts.axis(series.unit, nticks=5),
        yaxis=charts.axis("samples", **({"dtick": 1} if counts.max() < 5 else {})),
        bargap=0.05,
        showlegend=False,
    )


def distributions(runs: Sequence[Run]) -> list[Part]:
    """Of the runs that share the environment of the first, by their letters."""
    environment, lettered = runs[0].provenance.environment, zip(ascii_uppercase, runs, strict=False)
    alike = {letter: run for letter, run in lettered if run.provenance.environment == environment}
    return [_cumulative(name, alike) for name in _timings(runs[0])] if len(alike) > 1 else []


def _cumulative(operation: str, runs: Mapping[str, Run]) -> Part:
    """Of runs in one environment, by name."""
    traces: list[Part] = []
    unit = ""
    for number, (name, run) in enumerate(runs.items()):
        if series := _timings(run).get(operation):
            shares = np.linspace(0, 1, min(len(series.values), _QUANTILES) + 1)
            values = np.quantile(np.array(series.values, np.float64), shares, method="inverted_cdf")
            unit = series.unit
            traces.append(
                {
                    "name": charts.label(name),
                    "x": np.maximum(values, 1).tolist(),
                    "y": shares.round(4).tolist(),
                    "mode": "lines",
                    "line": {"shape": "hv", "color": charts.colour(number)},
                    "hoverinfo": "x+y",
                }
            )
    return charts.figure(
        f"{operation}: the share of samples within a time",
        traces,
        xaxis=charts.log_axis(unit, [x for trace in traces for x in trace["x"]], 0.05),
        yaxis=charts.axis("", tickformat=".0%"),
        showlegend=True,
    )


def leakage_operations(run: Run) -> list[str]:
    return [each.operation for each in run.samples if each.metric == "dudect_cycles"]


def leakage_growth(run: Run, operation: str) -> Part:
    """Job `dudect`'s two statistics over its first samples, by the job's own code."""
    series = {each.metric: each.values for each in run.samples if each.operation == operation}
    parts = [series.get(f"dudect_{name}", ()) for name in ("cycles", "class", "trace")]
    total = len(parts[0])
    if total < 2 or any(len(part) != total for part in parts):
        return charts.figure(f"{operation}: too few samples to draw", [])
    cycles, classes, traces = (np.array(part, dtype=np.int64) for part in parts)
    window = dudect.WINDOW if catalog.target(run.target).noisy else None
    stages = sorted({round(n) for n in np.geomspace(min(_FIRST_STAGE, total), total, _STAGES)})
    tested = [int(number) for number in np.unique(classes)[:8] if number != CONTROL]
    z, t = list[float](), list[float]()
    for count in stages:
        first = dudect.Samples(cycles[:count], classes[:count], traces[:count], window)
        each = (abs(leakage.stratified_z(first.against_control(number))) for number in tested)
        z.append(round(max(each, default=0), 2))
        t.append(round(leakage.dudect(first.cycles, first.classes != CONTROL).t, 2))
    lines = [
        {"name": name, "x": stages, "y": values, "line": {"color": charts.colour(number)}}
        for number, (name, values) in enumerate({"stratified |z|": z, "dudect's |t|": t}.items())
    ]
    return charts.figure(
        f"{operation}: the statistics as samples grow",
        lines,
        xaxis=charts.log_axis("samples", stages, 0.03),
        yaxis=charts.axis(
            "standard errors", range=[0, 1.15 * max(*z, *t, leakage.DUDECT_THRESHOLD)]
        ),
        shapes=[
            charts.threshold("y", leakage.Z_THRESHOLD, "alarm for |z|"),
            charts.threshold("y", leakage.DUDECT_THRESHOLD, "alarm for |t|"),
        ],
    )


def flame(profile: CallStacks) -> Markup:
    mean = sum(profile.stacks.values()) / profile.samples
    title = f"{mean:,.0f} cycles, the mean of {counted(profile.samples, 'input')}"
    caption = "Width is time, and each function is drawn above its caller."
    stacks = flame_graph.unfold(profile.stacks)
    drawing = flame_graph.Flame(title, caption, stacks, profile.samples)
    return Markup(flame_graph.svg([drawing], styled=False))  # which escapes every name
