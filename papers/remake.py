"""Measuring a bundle's tables again, and setting the new figures beside its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..core.errors import InputError
from ..core.results import BUNDLED_OWNER, Run
from . import provenance
from .cells import Absence, Cell, Counterpart, Filled, FilledTable, Row, Verdict
from .code import Code, shipped
from .needs import Need
from .slots import Blank, Slot

TOLERANCE = 1
"""In percent. The simulator repeats exactly, but a later harness may cost a few cycles more."""

_JUDGED = (
    f"Sizes must match. The same source from the same compiler must be within {TOLERANCE}% on a "
    "Cortex-M4. Timings on a host are only compared."
)
_OTHER = "Of another source or compiler than the bundle's, so it is only compared."


def as_before(tables: Sequence[Blank], before: Filled) -> list[Blank]:
    """With the seeds and the numbers of samples that the bundle's figures had."""
    shapes = [[len(row.cells) for row in table.rows] for table in before.tables]
    if shapes != [[len(row) for row in table.rows] for table in tables]:
        raise InputError("the bundle's figures do not fit its description")
    runs = {run.id: run for run in before.runs}

    def again(slot: Slot, cell: Cell) -> Slot:
        cited = [
            runs[i]
            for each in cell.counterparts
            if each.value is not None
            for i in each.runs
            if i in runs
        ]
        return slot.adjusted(lambda need: _as_in(need, cited)) if cited else Slot()

    return [
        replace(
            table,
            rows=[
                list(map(again, slots, row.cells))
                for slots, row in zip(table.rows, old.rows, strict=True)
            ],
        )
        for table, old in zip(tables, before.tables, strict=True)
    ]


def _as_in(need: Need, cited: Sequence[Run]) -> Need:
    code = need.code
    if code.implementation:  # it may have had another owner
        code = Code.of(code.implementation)
    elif code.owner == BUNDLED_OWNER:  # the bundle is of another release
        code = shipped(code.scheme, code.name) or code
    need = replace(need, code=code, environment="", build="")
    for run in cited:
        is_its = (run.scheme, run.implementation, run.target) == (
            code.scheme,
            code.name,
            need.target,
        )
        if is_its and run.provenance.build.flags[:1] == (f"-{need.optimisation}",):
            count = need.samples_in(run)
            if count or not need.is_sampled:
                return replace(
                    need, seed=run.provenance.seed, samples=count or None, exact=bool(count)
                )
    return need


def beside(tables: Sequence[Blank], now: Filled, before: Filled) -> Filled:
    """The authors' code gets a table of its own, since it has its own figures in the bundle."""
    runs = {run.id: run for run in (*before.runs, *now.runs)}
    compared = [
        table
        for parts in zip(tables, now.tables, before.tables, strict=True)
        for table in _tables(*parts, runs)
    ]
    theirs = (f"In the bundle: {line}" for line in provenance.of_setups(before.runs))
    return now.model_copy(
        update={"method": "", "tables": tuple(compared), "provenance": (*now.provenance, *theirs)}
    )


def _tables(
    blank: Blank, now: FilledTable, before: FilledTable, runs: Mapping[str, Run]
) -> Iterator[FilledTable]:
    for side, suffix in (("ours", ""), ("authors", ", with the authors' code")):
        rows = [
            Row(
                labels=new.labels,
                cells=tuple(
                    _cell(slot, getattr(cell, side), getattr(was, side), was.unit, cell.notes, runs)
                    for slot, cell, was in zip(slots, new.cells, old.cells, strict=True)
                ),
            )
            for slots, new, old in zip(blank.rows, now.rows, before.rows, strict=True)
        ]
        if rows := [row for row in rows if any(cell.ours for cell in row.cells)]:
            changes = {"title": now.title + suffix, "rows": tuple(rows), "legend": (_JUDGED,)}
            yield now.model_copy(update=changes | {"beside": "bundle"})


def _cell(
    slot: Slot,
    new: Counterpart | None,
    old: Counterpart | None,
    unit: str,
    notes: tuple[str, ...],
    runs: Mapping[str, Run],
) -> Cell:
    if not old or old.value is None:
        return Cell()
    if not new or new.value is None:
        # What the bundle has and we lack leaves the remaking incomplete, whatever the reason.
        absent = Absence.FAILED if new and new.absent is Absence.FAILED else Absence.NOT_RUN
        return Cell(unit=unit, published=old.value, ours=Counterpart(absent=absent), notes=notes)
    makes = [{_make(runs[i]) for i in each.runs if i in runs} for each in (new, old)]
    verdict, tolerance, notes = Verdict.COMPARED, None, ()
    if all(need.is_length and need.statistic == "declared" for need in slot.needs):
        verdict = Verdict.MATCHES if new.value == old.value else Verdict.DIFFERS
    elif makes[0] != makes[1]:
        notes = (_OTHER,)
    elif all(need.target != "x86" for need in slot.needs):
        is_near = abs(new.value - old.value) <= TOLERANCE / 100 * abs(old.value)
        verdict, tolerance = Verdict.REPRODUCED if is_near else Verdict.DIFFERS, TOLERANCE
    ratio = round(new.value / old.value, 6) if old.value else None
    ours = new.model_copy(update={"ratio": ratio, "verdict": verdict, "tolerance": tolerance})
    return Cell(unit=unit, published=old.value, ours=ours, notes=notes)


def _make(run: Run) -> tuple[str, ...]:
    source = run.provenance
    return source.revision.source_hash, source.build.compiler_version, source.build.hash_library
