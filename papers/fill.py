"""Filling a paper's tables from stored runs. It needs no compiler, and runs nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from ..core.results import Run
from ..core.service.access import OPERATOR, Caller
from . import evidence, provenance, verdicts
from .catalogue import Paper
from .cells import Absence, Cell, Counterpart, Filled, FilledTable, Row, Verdict
from .code import Finder
from .description import Form
from .evidence import Evidence, sitting_of
from .needs import Need, Reading
from .slots import Blank, Operand, Slot, blanks

_UNITS: dict[Form, str] = {"ratio": "x", "speedup": "x", "percent": "percent", "saving": "percent"}
_WORKED_OUT = "The published figure is worked out from two that the paper prints."
_APART = "Timed apart, so a change in the machine's speed is part of the ratio."


def from_store(paper: Paper, connection: Connection, caller: Caller = OPERATOR) -> Filled:
    tables = blanks(paper, Finder(paper.folder))
    needs = [need for table in tables for need in table.needs]
    return fill(paper, tables, Evidence(evidence.load(connection, caller, needs), needs))


def fill(paper: Paper, tables: Sequence[Blank], known: Evidence) -> Filled:
    fillers = [_Filler(blank, known, paper.description.margins) for blank in tables]
    filled = tuple(filler.table() for filler in fillers)
    runs = {run.id: run for filler in fillers for run in filler.cited}
    return Filled(
        name=paper.name,
        title=paper.title,
        citation=paper.citation,
        method=paper.description.method,
        tables=filled,
        provenance=provenance.in_full(list(runs.values())),
        runs=tuple(runs.values()),
    )


def combined(form: Form, a: float, b: float) -> float | None:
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


def _published(slot: Slot) -> _Published:
    first = slot.printed or slot.operands[0]
    is_amount = slot.form in (None, "sum")
    per_unit = first.per_unit if is_amount else 1
    if (figure := first.figure) and (slot.printed or not slot.form):
        return _Published(figure.value, figure.decimals, figure.unit, per_unit)
    unit = first.keys.get("unit", "") if is_amount or not slot.form else _UNITS[slot.form]
    values = [each.figure.value * each.per_unit for each in slot.operands if each.figure]
    value = combined(slot.form, *values) if slot.form and len(values) == 2 else None
    return _Published(None if value is None else value / per_unit, 2, unit, per_unit)


class _Filler:
    def __init__(self, blank: Blank, known: Evidence, margins: bool) -> None:
        self._blank, self._known, self._margins = blank, known, margins
        self._sitting = known.best_sitting(n for n in blank.needs if n.is_timed_on_host)
        self._used: list[tuple[Need, Reading]] = []
        self._failed: list[Run] = []
        self._has_several_targets = len({n.target for n in blank.needs if not n.is_length}) > 1

    @property
    def cited(self) -> list[Run]:
        return [*(reading.run for _, reading in self._used), *self._failed]

    def table(self) -> FilledTable:
        blank, grid = self._blank, self._blank.grid
        rows = tuple(
            Row(labels=line.labels, cells=tuple(map(self._cell, slots)))
            for line, slots in zip(grid.rows, blank.rows, strict=True)
        )
        cells = [cell for row in rows for cell in row.cells]
        return FilledTable(
            name=blank.table.name,
            title=blank.table.title,
            headings=grid.headings,
            columns=tuple(" ".join(filter(None, column.labels)) for column in grid.columns),
            rows=rows,
            remarks=provenance.remarks(self._used),
            legend=tuple(provenance.legend(cells)),
            provenance=provenance.of_setups([reading.run for _, reading in self._used]),
        )

    def _cell(self, slot: Slot) -> Cell:
        if not slot.operands:
            return Cell()
        published, notes = _published(slot), list[str]()
        ours = authors = None
        if not any(each.keys.get("unmeasured") for each in slot.operands):
            needs = [each.ours for each in slot.operands if each.ours]
            ours = Counterpart(absent=Absence.NO_CODE)
            if len(needs) == len(slot.operands):
                ours = self._counterpart(slot, needs, published, notes, is_authors=False)
        needs = [each.authors for each in slot.operands if each.authors]
        if len(needs) == len(slot.operands):
            authors = self._counterpart(slot, needs, published, notes, is_authors=True)
        figure = (
            slot.printed.figure if slot.printed else None if slot.form else slot.operands[0].figure
        )
        parts = [*slot.operands, *filter(None, [slot.printed])]
        notes = [*(note for each in parts for note in each.notes), *notes]
        notes += [_WORKED_OUT] * (published.value is not None and not figure)
        return Cell(
            unit=self._unit(slot, published),
            published=published.value,
            figure=figure,
            ours=ours,
            authors=authors,
            misprints=tuple(dict.fromkeys(text for each in parts for text in each.misprints)),
            notes=tuple(dict.fromkeys(notes)),
        )

    def _unit(self, slot: Slot, published: _Published) -> str:
        """With nothing published, that of the counter: an x86 one may count ticks."""
        need = slot.operands[0].ours
        reading = need and self._known.best(need, self._sitting)
        if not reading or (published.unit and published.value is not None):
            return published.unit
        if published.unit.endswith("cycles") and reading.unit == "ticks":
            return published.unit.replace("cycles", "ticks")
        return published.unit or reading.unit

    def _counterpart(
        self,
        slot: Slot,
        needs: Sequence[Need],
        published: _Published,
        notes: list[str],
        is_authors: bool,
    ) -> Counterpart:
        """Adds to the notes."""
        subject = ", ".join(dict.fromkeys(need.code.label for need in needs))
        target = ", ".join(dict.fromkeys(need.target for need in needs))
        readings: list[Reading] = []
        for need in needs:
            reading = self._known.best(need, self._sitting)
            if not reading or reading.value is None:
                absent, runs = self._absence(need, reading, notes)
                return Counterpart(absent=absent, subject=subject, target=target, runs=runs)
            readings.append(reading)
        self._used += zip(needs, readings, strict=True)
        values = [reading.value or 0 for reading in readings]
        value = combined(slot.form, *values) if slot.form else values[0]
        runs = tuple(dict.fromkeys(reading.run.id for reading in readings))
        if value is None:
            return Counterpart(absent=Absence.NONE, subject=subject, target=target, runs=runs)
        value /= published.per_unit
        basis = readings[0].run.provenance.environment.basis
        if self._has_several_targets and not needs[0].is_length:
            notes += (provenance.where(reading.run) for reading in readings)
        if is_timed_apart(slot, needs, readings):
            notes.append(_APART)
        has_ratio = published.value and value and slot.form != "saving"
        ratio = value / published.value if has_ratio and published.value else None
        verdict, tolerance = _verdict(slot, needs, readings, value, published, is_authors)
        return Counterpart(
            value=int(value) if value == int(value) else round(value, 6),
            margin=_margin(slot.form, readings, value) if self._margins else None,
            ratio=ratio and round(ratio, 6),
            verdict=verdict,
            tolerance=tolerance,
            subject=subject,
            target=target,
            basis=basis,
            runs=runs,
        )

    def _absence(
        self, need: Need, reading: Reading | None, notes: list[str]
    ) -> tuple[Absence, tuple[str, ...]]:
        if reading:
            notes.append(f"For {need.code.label}, {reading.why}.")
            self._used.append((need, reading))
            return Absence.NONE, (reading.run.id,)
        if failure := self._known.failure(need):
            run, check = failure
            notes.append(
                f"{need.code.label} failed {check.job} in run {run.id[:8]}: {check.detail}"
            )
            self._failed.append(run)
            return Absence.FAILED, (run.id,)
        if not need.is_offered:
            notes.append(f"{need.code.label} does not offer {need.operation}.")
        elif why := self._known.excuse(need):
            notes.append(f"For {need.code.label}, {need.job} gave nothing: {why}.")
        elif need.can_be_run:
            return Absence.NOT_RUN, ()
        return Absence.NONE, ()


def is_timed_apart(slot: Slot, needs: Sequence[Need], readings: Sequence[Reading]) -> bool:
    """Whether it is a ratio of two timings on the host that were not taken in turns."""
    if slot.form in (None, "sum") or not all(need.is_timed_on_host for need in needs):
        return False
    sittings = {sitting_of(reading.run) for reading in readings}
    return None in sittings or len(sittings) > 1


def _margin(form: Form | None, readings: Sequence[Reading], value: float) -> float | None:
    """The two of a form count as independent, which errs on the wide side."""
    margins = [reading.margin for reading in readings if reading.margin is not None]
    if len(margins) < len(readings) or not value:
        return None
    margin = math.hypot(*margins)
    return round(margin * abs((100 - value) / value) if form == "saving" else margin, 6)


def _verdict(
    slot: Slot,
    needs: Sequence[Need],
    readings: Sequence[Reading],
    value: float,
    published: _Published,
    is_authors: bool,
) -> tuple[Verdict | None, float | None]:
    """With the tolerance, if one was applied."""
    if published.value is None:
        return None, None
    need, reading, keys = needs[0], readings[0], slot.operands[0].keys
    if all(each.is_length for each in needs):
        if slot.form:
            parts = list(map(_of_length, slot.operands, needs, readings))
            return verdicts.of_derived_length(
                value, published.value, published.decimals, parts
            ), None
        tolerance = None if need.statistic == "declared" else keys.get("tolerance")
        return _of_length(slot.operands[0], need, reading), tolerance
    if is_authors and not slot.form and published.value and verdicts.is_judged(need, reading, keys):
        tolerance = keys["tolerance"]
        return verdicts.within(value / published.value, tolerance, need, reading), tolerance
    return Verdict.COMPARED, None


def _of_length(operand: Operand, need: Need, reading: Reading) -> Verdict | None:
    if not (figure := operand.figure):
        return None
    return verdicts.of_length(reading.value or 0, figure, operand.per_unit, need, operand.keys)
