"""Filled tables. This is what every format is written from, and the JSON of `reproduce`."""

from collections.abc import Iterator
from enum import StrEnum

from ..core.errors import ExitStatus
from ..core.model import Record
from ..core.results import Basis, Run
from .paper import Figure


class Verdict(StrEnum):
    MATCHES = "matches"
    """A size, to the last digit printed."""
    EXPLAINED = "explained"
    """A size that differs by just what a note accounts for."""
    REPRODUCED = "reproduced"
    """The same code on the same kind of machine, within the tolerance."""
    DIFFERS = "differs"
    UNDECIDED = "undecided"
    """The samples are too few to tell."""
    COMPARED = "compared"
    """Of other code or another machine, so the ratio is all that can be said."""


class Absence(StrEnum):
    NOT_RUN = "not run"
    """The store has no passing run of today's source."""
    FAILED = "failed"
    NO_CODE = "no code"
    """The scheme is not bundled, and no checkout has it."""
    NONE = "none"
    """It was looked for, and not found."""


class Counterpart(Record):
    """What pqrig has to compare with a published figure: a value, or else why it is absent."""

    value: int | float | None = None
    """In the cell's unit."""
    absent: Absence | None = None
    margin: float | None = None
    """Half the 95% interval that sampling leaves, as a share of the value."""
    ratio: float | None = None
    """Over the published figure."""
    verdict: Verdict | None = None
    tolerance: float | None = None
    """In percent, if it was judged with one."""
    subject: str = ""
    """set/implementation; for a ratio, of both figures."""
    target: str = ""
    basis: Basis | None = None
    runs: tuple[str, ...] = ()


class Cell(Record):
    unit: str = ""
    published: int | float | None = None
    figure: Figure | None = None
    """None if nothing is published, or if `published` is worked out from two figures."""
    ours: Counterpart | None = None
    """None if pqrig measures no such thing."""
    authors: Counterpart | None = None
    """The authors' own code, if it was supplied."""
    misprints: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def counterparts(self) -> list[Counterpart]:
        return [each for each in (self.ours, self.authors) if each]


class Row(Record):
    labels: tuple[str, ...]
    cells: tuple[Cell, ...]


class FilledTable(Record):
    name: str
    title: str
    headings: tuple[str, ...]
    """Over the rows' labels."""
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    beside: str = "published"
    """What its cells' `published` figures are headed."""
    remarks: tuple[str, ...] = ()
    """Where and how its figures were taken, in short."""
    legend: tuple[str, ...] = ()
    """How to read it. Tables that are shown together can share these."""
    provenance: tuple[str, ...] = ()
    """Machine, counter, compiler and seed."""

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row.cells)

    @property
    def number(self) -> str:
        """Where the paper has it, if its name says."""
        if self.name.startswith("sec") and self.name[3:4].isdigit():
            return f"Section {self.name[3:]}"
        return f"Table {self.name}" if self.name[0].isdigit() else ""

    @property
    def caption(self) -> str:
        return ": ".join(filter(None, [self.number, self.title])) or self.name


class Filled(Record):
    name: str
    title: str
    citation: str
    method: str
    """Of the published figures."""
    tables: tuple[FilledTable, ...]
    provenance: tuple[str, ...]
    """That of all its tables, and the caveats of their schemes."""
    runs: tuple[Run, ...]
    """Every run that a cell cites."""

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for table in self.tables for cell in table.cells)

    @property
    def status(self) -> ExitStatus:
        every = [each for cell in self.cells for each in cell.counterparts]
        if any(each.verdict is Verdict.DIFFERS for each in every):
            return ExitStatus.CHECK_FAILED
        if any(each.absent is Absence.FAILED for each in every):
            return ExitStatus.CHECK_FAILED
        of_authors = {cell.authors.verdict for cell in self.cells if cell.authors}
        decided = of_authors & {Verdict.MATCHES, Verdict.EXPLAINED, Verdict.REPRODUCED}
        if any(each.absent is Absence.NOT_RUN for each in every) or (of_authors and not decided):
            return ExitStatus.UNDECIDED
        return ExitStatus.OK
