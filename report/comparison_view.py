"""What is shown of several runs together: their figures side by side, and their ratios."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from string import ascii_uppercase

from ..core.catalog import CYCLES, INTERLEAVED_SERIES
from ..core.comparison import Ratio, stored_ratios
from ..core.current import is_imported
from ..core.errors import InputError
from ..core.history import DRIFT
from ..core.results import Run, Status
from . import links, run_view
from .table import Cell, Column, Table, badge, columns

MOST_COMPARED = 8

_RATIO_COLUMNS = columns("operation", "ratio", "95% from", "to", "pairs", "verdict")
_FASTEST = "*", "the fastest build that passed, by the sum of its medians"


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
                cells = _ratio_cells((base, run), CYCLES.name, ratio, verdict)
                rows.append([Cell(name, "name"), *cells])
        if has_drift:
            self.remarks.append(
                f"These runs were timed apart, and the machine can drift by up to {DRIFT}x, which "
                "the intervals leave out. pqrig compare times two implementations interleaved."
            )
        unit = _unit(base, CYCLES.name)
        means = (Column(f"{mean}, {unit}", after_facts=True) for mean in ("mean of A", "mean"))
        headings = [Column("run"), *_RATIO_COLUMNS, *means]
        facts = run_view.environment_facts(base.target, base.provenance.environment)
        return Table(headings, rows, f"Time relative to {base_name}", "ratios", facts)


def interleaved_ratios(pair: Sequence[Run], ratios: Sequence[Ratio]) -> Table:
    """Of runs A and B, which were timed interleaved."""
    rows = [_ratio_cells(pair, INTERLEAVED_SERIES, ratio, ratio.verdict) for ratio in ratios]
    unit = _unit(pair[0], INTERLEAVED_SERIES)
    return Table([*_RATIO_COLUMNS, *(Column(f"mean of {x}", note=unit) for x in "AB")], rows)


def _unit(run: Run, series: str) -> str:
    return next((each.unit for each in run.samples if each.metric == series), "")


def _ratio_cells(pair: Sequence[Run], series: str, ratio: Ratio, verdict: str) -> list[Cell]:
    """Those of `_RATIO_COLUMNS`, and then each run's mean over the paired samples."""
    basis, key = pair[0].provenance.environment.basis, (ratio.operation, series)
    paired = (s.values for run in pair for s in run.samples if (s.operation, s.metric) == key)
    return [
        Cell(ratio.operation),
        *(Cell(value, basis, decimals=3) for value in (ratio.ratio, ratio.low, ratio.high)),
        Cell(ratio.samples),
        badge(verdict),
        *(Cell(round(fmean(values[: ratio.samples])), basis) for values in paired),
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
    has_several_builds = len({run.provenance.build.label for run in group}) > 1

    def heading(run: Run) -> Column:
        notes = [run.provenance.build.label] if has_several_builds else []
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
