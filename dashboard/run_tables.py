"""Tables of runs, for their pages and for a report."""

from collections.abc import Iterator, Mapping, Sequence

from ..core.comparison import stored_ratios
from ..core.errors import InputError
from ..core.history import DRIFT
from ..core.results import BUNDLED_OWNER, Run, Status
from . import caveats, links
from .grids import Cell, Column, Grid, badge, columns, facts_of
from .rendering import moment

_QUANTILES = {
    "min": "minimum",
    "q1": "first quartile",
    "median": "median",
    "q3": "third quartile",
    "p99": "99th percentile",
    "max": "maximum",
    "mean": "mean",
}
_HEADLINES = {
    ("cycles", "median"): "median",
    ("cycles", "mean"): "mean",
    ("mean_cycles", "base"): "mean of its base",
    ("mean_cycles", "revision"): "mean beside its base",
    ("attempts", "mean"): "mean",
    ("flash_read", "mean"): "reads from flash",
    ("qspi_cycles", "estimate"): "from QSPI flash, at least",
    ("hashing", "mean"): "hashing",
    ("stack", "max"): "stack",
    ("heap", "max"): "heap",
    ("memory", "max"): "memory",
}


def name_of(run: Run) -> str:
    owner = run.provenance.owner
    return f"{run.scheme}/{run.implementation}" + f" ({owner})" * (owner != BUNDLED_OWNER)


def is_published(run: Run) -> bool:
    return run.provenance.environment.basis == "published"


def outcome_in_words(run: Run) -> str:
    return "published" if is_published(run) else outcome(run)


def outcome(run: Run) -> Status:
    statuses = {check.status for check in run.checks}
    order = (Status.FAIL, Status.ERROR, Status.INCONCLUSIVE, Status.PASS)
    return next((status for status in order if status in statuses), Status.SKIPPED)


def facts(run: Run) -> dict[str, str]:
    source = run.provenance
    where = facts_of(run.target, source.environment)
    return {"implementation": name_of(run), "build": source.build.label, **where, "run": run.id}


def index(runs: Sequence[Run]) -> Grid:
    rows = [
        [
            Cell(run.id[:8], "mono", links.run(run.id), "private" * run.provenance.private),
            Cell(moment(run.provenance.started)),
            Cell(run.scheme, "name", links.scheme(run.scheme)),
            Cell(run.implementation, "name", note=run.provenance.build.label),
            Cell(run.provenance.owner),
            Cell(run.target, note=run.provenance.environment.basis),
            badge(outcome_in_words(run)),
            Cell(_jobs(run) or None, "prose"),
        ]
        for run in runs
    ]
    headings = ("run", "started (UTC)", "scheme", "implementation", "owner", "target", "outcome")
    choices = [(run.id, name_of(run)) for run in runs]
    return Grid("runs", "Runs", columns(*headings, "checks"), rows, runs=choices)


def _jobs(run: Run) -> str:
    return ", ".join(c.job + f" ({c.status})" * (c.status is not Status.PASS) for c in run.checks)


def checks(run: Run) -> Grid:
    rows = [[Cell(c.job), badge(c.status), Cell(c.detail, "prose")] for c in run.checks]
    return Grid("checks", "Checks", columns("job", "verdict", "detail"), rows, facts(run))


def distribution(run: Run) -> Grid:
    known = [m for m in run.metrics if m.metric == "cycles" and m.statistic in _QUANTILES]
    timed = list({m.operation: m for m in known}.values())
    statistics = [each for each in _QUANTILES if any(m.statistic == each for m in known)]
    rows = [
        [
            Cell(m.operation),
            Cell(run.figure(m.operation, "cycles", "count")),
            *(Cell(run.figure(m.operation, "cycles", each), m.basis) for each in statistics),
        ]
        for m in timed
    ]
    title = f"Time, in {timed[0].unit if timed else 'cycles'}"
    headings = columns("operation", "samples", *(_QUANTILES[each] for each in statistics))
    return Grid("time", title, headings, rows, facts(run))


def figures(run: Run) -> Grid:
    rows = list(_figure_rows([run]))
    return Grid("figures", "Figures", columns("figure", "value"), rows, facts(run))


def side_by_side(runs: Mapping[str, Run]) -> Grid:
    """Each column says where its figures are from, since they may be from anywhere."""
    every = list(runs.values())
    places = [facts_of(run.target, run.provenance.environment) for run in every]
    rows = [[Cell(name), *(Cell(p[name], "prose") for p in places)] for name in places[0]]
    rows.append([Cell("build"), *(Cell(run.provenance.build.label) for run in every)])
    rows.append([Cell("standing"), *(badge(run.provenance.scheme.standing) for run in every)])
    for job in dict.fromkeys(check.job for run in every for check in run.checks):
        found = (run.check(job) for run in every)
        rows.append([Cell(f"job {job}"), *(badge(check and check.status) for check in found)])
    headings = [Column(name, links.run(run.id)) for name, run in runs.items()]
    rows += _figure_rows(every)
    return Grid("figures", "Side by side", [Column("figure"), *headings], rows)


def _figure_rows(runs: Sequence[Run]) -> Iterator[list[Cell]]:
    """Figures in different units never share a row. What is published has no median."""
    passed_over = None if any(map(is_published, runs)) else ("cycles", "mean")
    found: dict[tuple[int, str], list[Cell]] = {}
    for at, run in enumerate(runs):
        for m in run.metrics:
            key = m.metric, m.statistic
            if m.operation and key in _HEADLINES and key != passed_over:
                rank, name = list(_HEADLINES).index(key), f"{m.operation} {_HEADLINES[key]}"
            elif m.statistic in ("declared", "total"):
                rank, name = len(_HEADLINES), m.metric.replace("_", " ")
            else:
                continue
            cells = found.setdefault((rank, f"{name}, {m.unit}"), [Cell(None)] * len(runs))
            cells[at] = Cell(m.value, m.basis + " void" * (outcome(run) is Status.FAIL))
    for (_, name), cells in sorted(found.items(), key=lambda item: item[0][0]):
        if any(cell.value for cell in cells) or " heap," not in name:
            yield [Cell(name), *cells]


def ratios(runs: Mapping[str, Run]) -> tuple[Grid, list[str]]:
    """Each later run's time over the first's, and what must be said of them."""
    (base_name, base), *others = runs.items()
    rows: list[list[Cell]] = []
    remarks = [
        f"{name} failed a check, so its figures prove nothing."
        for name, run in runs.items()
        if outcome(run) is Status.FAIL
    ]
    remarks += (f"{name}: {said}" for name, run in runs.items() for said in caveats.of_run(run))
    for name, run in others:
        if is_published(base) or is_published(run):
            remarks.append(f"No ratios for {name}: published figures have no samples to pair.")
            continue
        try:
            found, timed_apart = stored_ratios(base, run)
        except InputError as error:
            remarks.append(f"No ratios for {name}: {error}.")
            continue
        if timed_apart:
            remarks.append(
                f"These runs were timed apart, and the machine can drift by up to {DRIFT}x, which "
                "the intervals leave out. pqrig compare times two implementations interleaved."
            )
        for ratio in found:
            is_drift = timed_apart and ratio.low <= DRIFT and ratio.high >= 1 / DRIFT
            style = run.provenance.environment.basis
            rows.append(
                [
                    Cell(name, "name"),
                    Cell(ratio.operation),
                    *(Cell(v, style, decimals=3) for v in (ratio.ratio, ratio.low, ratio.high)),
                    Cell(ratio.samples),
                    badge("within drift" if is_drift else ratio.verdict),
                ]
            )
    headings = columns("run", "operation", "ratio", "95% from", "to", "pairs", "verdict")
    where = facts_of(base.target, base.provenance.environment)
    grid = Grid("ratios", f"Time relative to {base_name}", headings, rows, where)
    return grid, list(dict.fromkeys(remarks))


def provenance(run: Run) -> Grid:
    source = run.provenance
    known = {
        "run": run.id,
        "imported" if is_published(run) else "started": f"{source.started:%Y-%m-%d %H:%M:%S} UTC",
        "owner": source.owner,
        "scheme version": source.scheme.version,
        **dict(source.revision),
        **dict(source.build),
        "flags": " ".join(source.build.flags),
        **dict(source.environment),
        **source.conditions,
        "seed": None if is_published(run) else source.seed,
        "pqrig": source.pqrig,
    }
    rows = [
        [Cell(name.replace("_", " ")), Cell(str(value), "mono prose")]
        for name, value in known.items()
        if value not in (None, "")
    ]
    return Grid("provenance", "Provenance", columns("fact", "value"), rows)
