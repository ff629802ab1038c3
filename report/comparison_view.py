"""What is shown of several runs together: their figures side by side, and their ratios."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from string import ascii_uppercase

from ..core.catalog import CYCLES, INTERLEAVED_SERIES, cycles_at
from ..core.comparison import Ratio, stored_ratios
from ..core.current import is_imported
from ..core.errors import InputError
from ..core.history import DRIFT
from ..core.results import Run, Status
from . import links, run_view
from .table import Cell, Column, Table, badge, columns, rounded_to

MOST_COMPARED = 8

_RATIO_COLUMNS = columns("operation", "ratio", "95% from", "to", "pairs", "verdict")
_FASTEST = "*", "the fastest build that passed, by the sum of its means"


class Comparison:
    """Stored runs against the first, which is the base."""

    def __init__(self, runs: Sequence[Run]) -> None:
        lettered = zip(ascii_uppercase, runs, strict=False)
        self.runs = {f"{letter}: {run_view.name(run)}": run for letter, run in lettered}
        self.remarks = [
            f"{name} failed a check, so its figures prove nothing."
            for name, run in self.runs.items()
            if run_view.outcome(run) is Status.FAIL
        ]
        self.ratios = self._ratios()
        self.figures = _with_provenance(self.runs)

    def _ratios(self) -> Table:
        """It adds to the remarks."""
        (base_name, base), *others = self.runs.items()
        rows: list[list[Cell]] = []
        has_drift = False
        for name, run in others:
            try:
                if is_imported(base) or is_imported(run):
                    raise InputError("published figures have no samples to pair")
                ratios, timed_apart = stored_ratios(base, run)
            except InputError as error:
                self.remarks.append(f"No ratios for {name}: {error}.")
                continue
            has_drift |= bool(timed_apart)
            for ratio in ratios:
                is_drift = timed_apart and ratio.low <= DRIFT and ratio.high >= 1 / DRIFT
                verdict = "within drift" if is_drift else ratio.verdict
                cells = _ratio_cells((base, run), ratio, verdict)
                rows.append([Cell(name, "name"), *cells])
        if has_drift:
            self.remarks.append(
                f"These runs were timed apart, and the machine can drift by up to {DRIFT}x, which "
                "the intervals leave out. pqrig compare times two implementations interleaved."
            )
        unit = _unit(base, CYCLES.name)
        figures = ("mean of A", "mean", "difference")
        means = (Column(f"{name}, {unit}", after_facts=True) for name in figures)
        headings = [Column("run"), *_RATIO_COLUMNS, *means]
        facts = run_view.environment_facts(base.target, base.provenance.environment)
        return Table(headings, rows, f"Time relative to {base_name}", "ratios", facts)


def interleaved_ratios(pair: Sequence[Run], ratios: Sequence[Ratio]) -> Table:
    """Of runs A and B, which were timed interleaved."""
    rows = [_ratio_cells(pair, ratio, ratio.verdict) for ratio in ratios]
    unit, figures = _unit(pair[0], INTERLEAVED_SERIES), ("mean of A", "mean of B", "B - A")
    return Table([*_RATIO_COLUMNS, *(Column(name, note=unit) for name in figures)], rows)


def _unit(run: Run, series: str) -> str:
    return next((each.unit for each in run.samples if each.metric == series), "")


def _ratio_cells(pair: Sequence[Run], ratio: Ratio, verdict: str) -> list[Cell]:
    """Those of `_RATIO_COLUMNS`, each run's mean over the paired samples, and their difference."""
    basis, length = pair[0].provenance.environment.basis, ratio.message_bytes

    def mean(run: Run, value: float) -> Cell:
        """It has the digits that the run's own mean deserves."""
        names = [CYCLES.name] if length is None else [cycles_at(length).name, CYCLES.name]
        intervals = filter(None, (run.interval(ratio.operation, name) for name in names))
        low, high = next(intervals, (0, 0))
        return Cell(round(rounded_to(value, (high - low) / 2)), basis)

    spread = (ratio.difference_high - ratio.difference_low) / 2
    return [
        Cell(ratio.operation, note="" if length is None else f"{length:,} bytes"),
        *(Cell(value, basis, decimals=3) for value in (ratio.ratio, ratio.low, ratio.high)),
        Cell(ratio.samples),
        badge(verdict),
        *map(mean, pair, ratio.means),
        Cell(round(rounded_to(ratio.difference, spread)), basis),
    ]


def comparable_groups(runs: Sequence[Run]) -> list[list[Run]]:
    """The runs of each scheme in each environment."""
    groups: dict[tuple[object, ...], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.scheme, run.target, run.provenance.environment), []).append(run)
    return list(groups.values())


def explain_split(groups: Sequence[Sequence[Run]]) -> Iterator[str]:
    """Why the runs of one scheme on one target are in different groups."""
    for a, b in pairwise(group[0] for group in groups):
        if (a.scheme, a.target) == (b.scheme, b.target):
            ours, theirs = a.provenance.environment, b.provenance.environment
            changed = ", ".join(name for name, value in ours if getattr(theirs, name) != value)
            yield f"These runs of {a.scheme} do not compare: they differ in {changed}."


def side_by_side(group: Sequence[Run], most: int) -> Iterator[Table]:
    """One of `comparable_groups`, with at most so many runs to a table."""
    fastest = _fastest_builds(group)
    labels = run_view.build_labels(list(map(run_view.build_of, group)))
    differences = {run.id: each for run, each in zip(group, labels, strict=True)}

    def heading(run: Run) -> Column:
        notes = differences[run.id]
        if not (run.passed or is_imported(run)):
            notes.append("FAILED")
        name = run_view.with_owner(run.implementation, run.provenance.owner)
        return Column(name, note="\n".join(notes), mark=_FASTEST[0] if run.id in fastest else "")

    for start in range(0, len(group), most):
        runs = group[start : start + most]
        notes = [_FASTEST] if any(run.id in fastest for run in runs) else []
        headings = [Column("figure"), *map(heading, runs)]
        yield Table(headings, run_view.figure_rows(runs), notes=notes, label_columns=1)


def _with_provenance(named: Mapping[str, Run]) -> Table:
    """Side by side. Each column says where its figures are from, since that may be anywhere."""
    runs = list(named.values())
    facts = [run_view.environment_facts(run.target, run.provenance.environment) for run in runs]
    rows = [[Cell(fact), *(Cell(each[fact], "prose") for each in facts)] for fact in facts[0]]
    rows.append([Cell("build"), *(Cell(run.provenance.build.label) for run in runs)])
    if len({library for _, library in map(run_view.build_of, runs)}) > 1:
        rows.append([Cell("hash library"), *(Cell(run_view.build_of(run)[1]) for run in runs)])
    rows.append([Cell("standing"), *(badge(run.provenance.scheme.standing) for run in runs)])
    for job in dict.fromkeys(check.job for run in runs for check in run.checks):
        checks = (run.check(job) for run in runs)
        rows.append([Cell(f"job {job}"), *(badge(check and check.status) for check in checks)])
    rows += run_view.figure_rows(runs)
    fastest = {each for group in comparable_groups(runs) for each in _fastest_builds(group)}
    headings = [Column("figure")] + [
        Column(name, links.run(run.id), mark=_FASTEST[0] if run.id in fastest else "")
        for name, run in named.items()
    ]
    notes = [_FASTEST] if fastest else []
    return Table(headings, rows, "Side by side", "figures", notes=notes, label_columns=1)


def _fastest_builds(group: Sequence[Run]) -> set[str]:
    """The id of one run for each source that was built in several ways."""

    def total(run: Run) -> float:
        key = CYCLES.name, CYCLES.statistic
        return sum(each.value for each in run.metrics if (each.metric, each.statistic) == key)

    by_source: dict[tuple[str, str], list[Run]] = {}
    for run in group:
        source = run_view.name(run), run.provenance.revision.source_hash
        by_source.setdefault(source, []).append(run)
    return {
        min(passed, key=total).id
        for runs in by_source.values()
        if len({run.provenance.build.label for run in runs}) > 1
        if (passed := [run for run in runs if run.passed and total(run)])
    }
