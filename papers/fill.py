"""Filling a paper's tables from stored runs. It needs no compiler, and runs nothing."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from ..core import current
from ..core.comparison import median_ratio, paired_ratio, paired_samples
from ..core.errors import InputError
from ..core.results import Check, Run
from ..core.service.access import OPERATOR, Caller
from . import provenance
from .cells import Absence, Cell, Counterpart, Filled, FilledTable, Row, Verdict
from .description import Form, Keys
from .layout import CellSpec, Layout, TableLayout, lay_out
from .paper import Paper, Translated
from .quantities import Quantity, Reading, Results, are_interleaved, are_pairable, load_runs

_UNITS: dict[Form, str] = {"ratio": "x", "speedup": "x", "percent": "percent", "saving": "percent"}
_WORKED_OUT = "The published figure is worked out from two that the paper prints."
_APART = "Timed apart, so a change in the machine's speed is part of the ratio."
_JUDGED = {("cycles", "mean"), ("cycles", "median"), ("stack", "max")}
_SAMPLES_TO_DISAGREE = 30
"""Fewer may all have missed a restart, and so agree with each other on the wrong mean."""


def from_store(paper: Paper, connection: Connection, caller: Caller = OPERATOR) -> Filled:
    layout = lay_out(paper)
    runs = load_runs(connection, caller, layout.quantities, layout.paired)
    return fill(layout, Results(runs, layout.quantities))


def fill(layout: Layout, results: Results) -> Filled:
    paper = layout.paper
    fillers = [_Filler(table, results, paper.description.margins) for table in layout.tables]
    tables = tuple(filler.table() for filler in fillers)
    runs = tuple({run.id: run for filler in fillers for run in filler.cited}.values())
    return Filled(
        name=paper.name,
        title=paper.title,
        citation=paper.citation,
        method=paper.description.method,
        tables=tables,
        provenance=(*provenance.of_setups(runs), *provenance.warnings(runs)),
        runs=runs,
    )


def _combine(form: Form, a: float, b: float) -> float | None:
    if form == "sum":
        return a + b
    if form == "speedup":
        a, b = b, a
    if not b:
        return None
    return {"percent": 100 * a / b, "saving": 100 * (1 - a / b)}.get(form, a / b)


@dataclass(frozen=True)
class _Published:
    value: float | None
    decimals: int
    unit: str
    per_unit: float
    """How many of pqrig's units make one of the cell's."""


def _published(cell: CellSpec) -> _Published:
    first = cell.printed or cell.operands[0]
    is_amount = cell.form in (None, "sum")
    per_unit = first.per_unit if is_amount else 1
    if (figure := first.figure) and (cell.printed or not cell.form):
        return _Published(figure.value, figure.decimals, figure.unit, per_unit)
    unit = (first.keys.unit or "") if is_amount or not cell.form else _UNITS[cell.form]
    values = [each.figure.value * each.per_unit for each in cell.operands if each.figure]
    value = _combine(cell.form, *values) if cell.form and len(values) == 2 else None
    return _Published(None if value is None else value / per_unit, 2, unit, per_unit)


class _Filler:
    def __init__(self, layout: TableLayout, results: Results, margins: bool) -> None:
        self._layout, self._results, self._margins = layout, results, margins
        self._interleaving = results.best_interleaving(layout.quantities)
        self._used: list[tuple[Quantity, Reading]] = []
        self._failed: list[Run] = []
        self._has_several_targets = (
            len({q.target for q in layout.quantities if not q.is_length}) > 1
        )

    @property
    def cited(self) -> list[Run]:
        return [*(reading.run for _, reading in self._used), *self._failed]

    def table(self) -> FilledTable:
        layout, width = self._layout, len(self._layout.columns)
        cells = tuple(map(self._cell, layout.cells))
        return FilledTable(
            name=layout.table.name,
            title=layout.table.title,
            headings=layout.headings,
            columns=tuple(" ".join(filter(None, column.labels)) for column in layout.columns),
            rows=tuple(
                Row(labels=row.labels, cells=cells[at * width : (at + 1) * width])
                for at, row in enumerate(layout.rows)
            ),
            remarks=provenance.remarks(self._used),
            legend=tuple(provenance.legend(cells)),
            provenance=provenance.of_setups([reading.run for _, reading in self._used]),
        )

    def _cell(self, cell: CellSpec) -> Cell:
        if not cell.operands:
            return Cell()
        parts = [*cell.operands, *filter(None, [cell.printed])]
        notes = [*cell.notes, *(note for each in parts for note in each.notes)]
        published, ours, authors = _published(cell), None, None
        if cell.ours:
            ours = self._counterpart(cell, cell.ours, published, notes, is_authors=False)
        elif not any(each.keys.unmeasured for each in cell.operands):
            ours = Counterpart(absent=Absence.NO_CODE)
        if cell.authors:
            authors = self._counterpart(cell, cell.authors, published, notes, is_authors=True)
        figure = None if cell.form and not cell.printed else parts[-1].figure
        if published.value is not None and not figure:
            notes.append(_WORKED_OUT)
        return Cell(
            unit=self._unit(cell, published),
            published=published.value,
            figure=figure,
            ours=ours,
            authors=authors,
            misprints=tuple(dict.fromkeys(text for each in parts for text in each.misprints)),
            notes=tuple(dict.fromkeys(notes)),
        )

    def _unit(self, cell: CellSpec, published: _Published) -> str:
        """With nothing published, that of the counter: an x86 one may count ticks."""
        reading = self._results.best(cell.ours[0], self._interleaving) if cell.ours else None
        if not reading or (published.unit and published.value is not None):
            return published.unit
        if published.unit.endswith("cycles") and reading.unit == "ticks":
            return published.unit.replace("cycles", "ticks")
        return published.unit or reading.unit

    def _counterpart(
        self,
        cell: CellSpec,
        quantities: Sequence[Quantity],
        published: _Published,
        notes: list[str],
        is_authors: bool,
    ) -> Counterpart:
        """Adds to the notes."""
        subject = ", ".join(dict.fromkeys(quantity.code.label for quantity in quantities))
        target = ", ".join(dict.fromkeys(quantity.target for quantity in quantities))
        readings: list[Reading] = []
        for quantity in quantities:
            reading = self._results.best(quantity, self._interleaving)
            if not reading or reading.value is None:
                absent, runs = self._absence(quantity, reading, notes)
                return Counterpart(absent=absent, subject=subject, target=target, runs=runs)
            readings.append(reading)
            notes += self._warnings(quantity)
        self._used += zip(quantities, readings, strict=True)
        values = [reading.value or 0 for reading in readings]
        margins = [reading.margin for reading in readings]
        if cell.form not in (None, "sum") and (paired := _paired(quantities, readings)):
            values, margins = [paired[0] * values[1], values[1]], [paired[1]]
        value = _combine(cell.form, *values) if cell.form else values[0]
        runs = tuple(dict.fromkeys(reading.run.id for reading in readings))
        if value is None:
            return Counterpart(absent=Absence.NONE, subject=subject, target=target, runs=runs)
        value /= published.per_unit
        basis = readings[0].run.provenance.environment.basis
        if self._has_several_targets and not quantities[0].is_length:
            notes += (provenance.where(reading.run) for reading in readings)
        if is_timed_apart(cell, quantities, readings):
            notes.append(_APART)
        has_ratio = published.value and value and cell.form != "saving"
        ratio = value / published.value if has_ratio and published.value else None
        verdict, tolerance = _verdict(cell, quantities, readings, value, published, is_authors)
        return Counterpart(
            value=int(value) if value == int(value) else round(value, 6),
            margin=_margin(cell.form, margins, value) if self._margins else None,
            ratio=ratio and round(ratio, 6),
            verdict=verdict,
            tolerance=tolerance,
            subject=subject,
            target=target,
            basis=basis,
            runs=runs,
        )

    def _warnings(self, quantity: Quantity) -> list[str]:
        """What costs the code its rank on the leaderboard, though it has this figure."""
        runs = self._results.runs[quantity]
        warnings = [_describe_failure(quantity, *each) for each in current.failures(runs)]
        if any(map(current.is_other_version, runs)):
            warnings.append(f"{quantity.code.label} is of another version of its scheme.")
        return warnings

    def _absence(
        self, quantity: Quantity, reading: Reading | None, notes: list[str]
    ) -> tuple[Absence, tuple[str, ...]]:
        if reading:
            notes.append(f"For {quantity.code.label}, {reading.why}.")
            self._used.append((quantity, reading))
            return Absence.NONE, (reading.run.id,)
        if failure := self._results.blocking_failure(quantity):
            run, check = failure
            notes.append(_describe_failure(quantity, run, check))
            self._failed.append(run)
            return Absence.FAILED, (run.id,)
        if not quantity.is_offered:
            notes.append(f"{quantity.code.label} does not offer {quantity.operation}.")
        elif why := self._results.skip_reason(quantity):
            notes.append(f"For {quantity.code.label}, {quantity.job.name} gave nothing: {why}.")
        elif quantity.can_be_run:
            return Absence.NOT_RUN, ()
        return Absence.NONE, ()


def _describe_failure(quantity: Quantity, run: Run, check: Check) -> str:
    return f"{quantity.code.label} failed {check.job} in run {run.id[:8]}: {check.detail}"


def is_timed_apart(cell: CellSpec, side: Sequence[Quantity], readings: Sequence[Reading]) -> bool:
    """Whether it is a ratio of two noisy timings that were not interleaved."""
    if cell.form in (None, "sum") or not all(quantity.is_noisy for quantity in side):
        return False
    return not are_interleaved(reading.run for reading in readings)


def _paired(
    quantities: Sequence[Quantity], readings: Sequence[Reading]
) -> tuple[float, float] | None:
    """The first over the second on the inputs that they share, and that ratio's margin."""
    if quantities[0] == quantities[1]:
        return 1, 0
    (first, second), statistic = readings, quantities[0].statistic
    if not (are_pairable(quantities) and statistic in ("mean", "median") and second.value):
        return None
    try:
        pairs = paired_samples(second.run, first.run).get(quantities[0].operation or "")
    except InputError:
        return None
    if not pairs:
        return None
    scale = quantities[1].divide_by / quantities[0].divide_by
    if statistic == "median":
        ratio, margin = median_ratio(pairs)
        return ratio * scale, margin
    ratio = paired_ratio("", [[pair] for pair in pairs])
    apart = math.hypot(first.margin or 0, second.margin or 0)
    if first.run.is_guided and second.run.is_guided and apart < ratio.margin:
        return None  # each mean is known better than their few samples show
    return ratio.ratio * scale, ratio.margin


def _margin(form: Form | None, margins: Sequence[float | None], value: float) -> float | None:
    """Two count as independent."""
    if None in margins or not value:
        return None
    margin = math.hypot(*filter(None, margins))
    return round(margin * abs((100 - value) / value) if form == "saving" else margin, 6)


def _verdict(
    cell: CellSpec,
    quantities: Sequence[Quantity],
    readings: Sequence[Reading],
    value: float,
    published: _Published,
    is_authors: bool,
) -> tuple[Verdict | None, float | None]:
    """With the tolerance, if one was applied."""
    if published.value is None:
        return None, None
    quantity, reading, keys = quantities[0], readings[0], cell.operands[0].keys
    if all(each.is_length for each in quantities):
        parts = list(map(_length_verdict, cell.operands, quantities, readings))
        if not cell.form:
            return parts[0], None if quantity.statistic == "declared" else keys.tolerance
        if abs(value - published.value) < 10**-published.decimals:
            return Verdict.MATCHES, None
        is_explained = Verdict.EXPLAINED in parts and Verdict.DIFFERS not in parts
        return Verdict.EXPLAINED if is_explained else Verdict.DIFFERS, None
    is_candidate = is_authors and not cell.form and is_judged(quantity, reading, keys)
    if is_candidate and published.value and keys.tolerance is not None:
        return judge(value / published.value, keys.tolerance, quantity, reading), keys.tolerance
    return Verdict.COMPARED, None


def _length_verdict(operand: Translated, quantity: Quantity, reading: Reading) -> Verdict | None:
    """A paper may round or truncate, so less than one in its last digit is no difference."""
    if not (figure := operand.figure):
        return None
    tolerance = 0 if quantity.statistic == "declared" else operand.keys.tolerance or 0
    distance = abs((reading.value or 0) / operand.per_unit - figure.value)
    if distance < 10**-figure.decimals or distance <= tolerance / 100 * figure.value:
        return Verdict.MATCHES
    return Verdict.EXPLAINED if reading.value in (operand.keys.expected or ()) else Verdict.DIFFERS


def is_judged(quantity: Quantity, reading: Reading, keys: Keys) -> bool:
    """Of the authors' code: whether it ran on the paper's kind of machine."""
    machine = re.escape(keys.machine or "")
    here = reading.run.provenance.environment.machine
    is_same = bool(machine and re.search(rf"(?<!\w){machine}(?!\w)", here))
    return is_same and (quantity.metric, quantity.statistic) in _JUDGED


def judge(ratio: float, tolerance: float, quantity: Quantity, reading: Reading) -> Verdict:
    """The whole interval must lie inside the tolerance, or the whole of it outside."""
    is_sampled = quantity.metric == "cycles" and not quantity.steps
    if is_sampled and reading.margin is None:
        return Verdict.UNDECIDED
    distance, doubt = abs(ratio - 1), ratio * (reading.margin or 0)
    if distance + doubt <= tolerance / 100:
        return Verdict.REPRODUCED
    has_enough = reading.run.is_guided or reading.samples >= _SAMPLES_TO_DISAGREE
    is_sure = not is_sampled or quantity.attempts or has_enough
    return Verdict.DIFFERS if is_sure and distance - doubt > tolerance / 100 else Verdict.UNDECIDED
