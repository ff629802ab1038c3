"""Measuring a bundle's tables again, and comparing the new figures with its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from ..core import catalog, current
from ..core.errors import InputError
from ..core.results import BUNDLED_OWNER, Run
from . import provenance
from .cells import Absence, Cell, Counterpart, Filled, FilledTable, Row, Verdict
from .layout import CellSpec, Layout, TableLayout
from .quantities import Quantity
from .sources import Code, shipped

TOLERANCE = 1
"""In percent. The simulator repeats exactly, but a later harness may cost a few cycles more."""

_JUDGED = (
    f"Sizes must match. The same source from the same compiler must be within {TOLERANCE}% on a "
    "Cortex-M4. Timings on a host are only compared."
)
_OTHER = "Of another source or compiler than the bundle's, so it is only compared."


def with_inputs_of(layout: Layout, original: Filled) -> Layout:
    """With the seeds and the numbers of samples that the bundle's figures had."""
    shapes = [[len(row.cells) for row in table.rows] for table in original.tables]
    if shapes != [[len(table.columns)] * len(table.rows) for table in layout.tables]:
        raise InputError("the bundle's figures do not fit its description")
    runs, originals = {run.id: run for run in original.runs}, original.cells

    def repeat(cell: CellSpec) -> CellSpec:
        measured = (each for each in next(originals).counterparts if each.value is not None)
        cited = [runs[key] for each in measured for key in each.runs if key in runs]
        return cell.map(lambda quantity: _as_in(quantity, cited)) if cited else CellSpec()

    return layout.map(repeat)


def _as_in(quantity: Quantity, cited: Sequence[Run]) -> Quantity:
    code = quantity.code
    if code.implementation:  # it may have had another owner
        code = Code.of(code.implementation)
    elif code.owner == BUNDLED_OWNER:  # the bundle is of another release
        code = shipped(code.scheme, code.name) or code
    quantity = replace(quantity, code=code, environment="", build="")
    names = code.scheme, code.name, quantity.target
    for run in cited:
        if (run.scheme, run.implementation, run.target) == names and quantity.is_built_like(run):
            count, seed = quantity.samples_in(run), run.provenance.seed
            if count or not quantity.is_sampled:
                return replace(quantity, seed=seed, samples=count or None, exact=bool(count))
    return quantity


def compare(layout: Layout, now: Filled, original: Filled) -> Filled:
    """The authors' code gets a table of its own, since it has its own figures in the bundle."""
    runs = {run.id: run for run in (*original.runs, *now.runs)}
    compared = [
        table
        for parts in zip(layout.tables, now.tables, original.tables, strict=True)
        for table in _tables(*parts, runs)
    ]
    theirs = (f"In the bundle: {line}" for line in provenance.of_setups(original.runs))
    return now.model_copy(
        update={"method": "", "tables": tuple(compared), "provenance": (*now.provenance, *theirs)}
    )


def _tables(
    layout: TableLayout, now: FilledTable, original: FilledTable, runs: Mapping[str, Run]
) -> Iterator[FilledTable]:
    for side, suffix in (("ours", ""), ("authors", ", with the authors' code")):
        cells = (
            _cell(spec, getattr(new, side), getattr(old, side), old.unit, new.notes, runs)
            for spec, new, old in zip(layout.cells, now.cells, original.cells, strict=True)
        )
        rows = [Row(labels=r.labels, cells=tuple(islice(cells, len(r.cells)))) for r in now.rows]
        if rows := [row for row in rows if any(cell.ours for cell in row.cells)]:
            changes = {"title": now.title + suffix, "rows": tuple(rows), "legend": (_JUDGED,)}
            yield now.model_copy(update=changes | {"beside": "bundle"})


def _cell(
    cell: CellSpec,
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
    builds = [{_build(runs[i]) for i in each.runs if i in runs} for each in (new, old)]
    verdict, tolerance, notes = Verdict.COMPARED, None, ()
    if all(quantity.is_length and quantity.statistic == "declared" for quantity in cell.quantities):
        verdict = Verdict.MATCHES if new.value == old.value else Verdict.DIFFERS
    elif builds[0] != builds[1]:
        notes = (_OTHER,)
    elif not any(catalog.target(quantity.target).noisy for quantity in cell.quantities):
        is_near = abs(new.value - old.value) <= TOLERANCE / 100 * abs(old.value)
        verdict, tolerance = Verdict.REPRODUCED if is_near else Verdict.DIFFERS, TOLERANCE
    ratio = round(new.value / old.value, 6) if old.value else None
    ours = new.model_copy(update={"ratio": ratio, "verdict": verdict, "tolerance": tolerance})
    return Cell(unit=unit, published=old.value, ours=ours, notes=notes)


def _build(run: Run) -> tuple[str, str]:
    return run.provenance.revision.source_hash, current.built_with(run)
