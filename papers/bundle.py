"""A zip file from which others can remake some tables, and compare their figures with its own.

It holds their description, their figures, the runs behind those with every sample, and the sources
of all code that pqrig does not ship.
"""

import glob
import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from ..core import catalog, current
from ..core.errors import InputError
from ..core.model import Record, validate
from ..core.results import BUNDLED_OWNER, Run
from ..db.transfer import upgrade, write_runs
from ..runner.sources.packing import pack
from . import provenance
from .cells import Absence, Cell, Counterpart, Filled, FilledTable, Row, Verdict
from .description import Description, Word
from .layout import CellSpec, Layout, TableLayout
from .output.formats import SUFFIXES, WRITERS
from .paper import Figure, Paper
from .quantities import Quantity
from .sources import Checkout, Code, Role, shipped

_MANIFEST = "bundle.json"
_MAX_MANIFEST_BYTES, _MAX_CODE_BYTES = 64 << 20, 1 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, RuntimeError)
_README = """\
These tables were made by pqrig {version}. To measure them again, and see yours beside them:

    pqrig reproduce THIS-FILE.zip

tables.*          the tables, as text, Markdown, LaTeX and CSV
bundle.json       their description, their cells, and where each figure came from
runs.jsonl        every run that they cite, with its samples; `pqrig import` reads it
code/             the sources of any code that pqrig does not ship
description.toml  the description as it was written, if it was a file; figures.csv goes with it
"""

TOLERANCE = 1
"""In percent. The simulator repeats exactly, but a later harness may cost a few cycles more."""

_JUDGED = (
    f"Sizes must match. The same source from the same compiler must be within {TOLERANCE}% on a "
    "Cortex-M4. Timings on a host are only compared."
)
_OTHER = "Of another source or compiler than the bundle's, so it is only compared."


class _PackedCode(Record):
    role: Role
    folder: Word | None
    name: Annotated[str, Field(pattern=r"^[^/\x00]{1,200}$")]
    only: tuple[str, ...]


class _Manifest(Record):
    format: Literal[1, 2]
    pqrig: str
    description: Description
    figures: tuple[Figure, ...]
    code: tuple[_PackedCode, ...] = Field(max_length=200)
    filled: Filled


def packed(
    paper: Paper, filled: Filled, runs: Sequence[Run], checkouts: Sequence[Checkout]
) -> bytes:
    """`runs` are those that `filled` cites, with their samples."""
    files: dict[str, str | bytes] = {"README.txt": _README.format(version=version("pqrig"))}
    files |= {f"tables.{SUFFIXES[name]}": write(filled) for name, write in WRITERS.items()}
    files |= paper.files
    write_runs(runs, export := io.BytesIO())
    files["runs.jsonl"] = export.getvalue()
    code: list[_PackedCode] = []
    for number, checkout in enumerate(each for each in checkouts if each.used):
        package = pack(
            Path(checkout.path), [glob.escape(labels[-1]) for labels in checkout.used], None
        )
        files[f"code/{number}/{package.name}"] = package.data
        code.append(
            _PackedCode(
                role=checkout.role, folder=checkout.folder, name=package.name, only=package.only
            )
        )
    manifest = _Manifest(
        format=2,
        pqrig=version("pqrig"),
        description=paper.description,
        figures=tuple(paper.figures),
        code=tuple(code),
        filled=filled,
    )
    files[_MANIFEST] = manifest.model_dump_json(indent=1, exclude_defaults=True)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def open_bundle(path: Path) -> Generator[tuple[Paper, Filled, list[Checkout]]]:
    """Its code is unpacked for as long as it is open. It can name no folder outside itself."""
    with tempfile.TemporaryDirectory(prefix="pqrig-") as scratch:
        manifest, archives = _unpack(path, Path(scratch))
        checkouts = [
            Checkout(each.role, str(archive), each.folder, each.only)
            for each, archive in zip(manifest.code, archives, strict=True)
        ]
        # In format 1, cycles are medians unless a cell says otherwise.
        usual = {"statistic": "median"} if manifest.format == 1 else {}
        description = manifest.description.model_copy(update=usual)
        paper = Paper(manifest.filled.name, description, manifest.figures)
        runs = tuple(map(upgrade, manifest.filled.runs))
        yield paper, manifest.filled.model_copy(update={"runs": runs}), checkouts


def _unpack(path: Path, scratch: Path) -> tuple[_Manifest, list[Path]]:
    try:
        with zipfile.ZipFile(path) as archive:
            document: Mapping[str, Any] = {
                **json.loads(_member(archive, _MANIFEST, _MAX_MANIFEST_BYTES))
            }
            if document.get("format") not in (1, 2):
                raise InputError(f"{path}: written by a newer pqrig")
            manifest = validate(_Manifest, document, str(path))
            paths, room = list[Path](), _MAX_CODE_BYTES
            for number, each in enumerate(manifest.code):
                content = _member(archive, f"code/{number}/{each.name}", room)
                room -= len(content)
                paths.append(scratch / str(number) / each.name)
                paths[-1].parent.mkdir()
                paths[-1].write_bytes(content)
            return manifest, paths
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is no bundle from pqrig, or is damaged: {error}") from None


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"it has no {name}")
    if archive.getinfo(name).file_size > limit:
        raise ValueError(f"{name} is larger than the limit of {limit >> 20} MiB")
    with archive.open(name) as member:
        return member.read(limit)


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
            if count and run.is_guided:
                return replace(quantity, seed=seed, samples=None, exact=True)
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
        # A mean that was estimated from counts on the host depends a little on the host.
        is_guided = any(runs[i].is_guided for i in old.runs if i in runs)
        doubt = ((new.margin or 0) + (old.margin or 0)) * is_guided
        is_near = abs(new.value - old.value) <= max(TOLERANCE / 100, doubt) * abs(old.value)
        verdict, tolerance = Verdict.REPRODUCED if is_near else Verdict.DIFFERS, TOLERANCE
    ratio = round(new.value / old.value, 6) if old.value else None
    ours = new.model_copy(update={"ratio": ratio, "verdict": verdict, "tolerance": tolerance})
    return Cell(unit=unit, published=old.value, ours=ours, notes=notes)


def _build(run: Run) -> tuple[str, str]:
    return run.provenance.revision.source_hash, current.built_with(run)
