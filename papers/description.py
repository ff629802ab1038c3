"""The TOML file that describes tables: every key that it may have.

A cell inherits keys from its table, its row and its column. They pick out a published figure, if
there is one, and say what pqrig measures. Rules translate a paper's names into pqrig's.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    FiniteFloat,
    PositiveInt,
    Tag,
    model_validator,
)

from ..core.model import Record
from ..core.request import MAX_SAMPLES

Word = Annotated[str, Field(max_length=400)]
Prose = Annotated[str, Field(max_length=2000)]
Words = Annotated[
    tuple[Word, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
"""One, or a list."""
Choices = Annotated[Words, Field(min_length=1)]
Factor = Annotated[FiniteFloat, Field(ge=1e-9, le=1e15)]
Weights = Mapping[Word, Annotated[FiniteFloat, Field(ge=-1e6, le=1e6)]]

Form = Literal["ratio", "percent", "speedup", "saving", "sum"]
"""Of a cell's figure a, and the b named by `against`: a/b, as %, b/a, 1 - a/b as %, a + b."""

Coordinate = Literal[
    "table",
    "folder",
    "scheme",
    "set",
    "implementation",
    "target",
    "opt",
    "operation",
    "metric",
    "statistic",
]
COORDINATES: tuple[Coordinate, ...] = get_args(Coordinate)


class Method(Record):
    """How our figure is taken. A row, a column or a rule may say so."""

    samples: Annotated[int, Field(ge=1, le=MAX_SAMPLES)] | None = None
    """Timings to take, at least."""
    attempts: PositiveInt | None = None
    """Only the calls that took this many."""
    steps: Weights | None = None
    """The cycles of these functions with all that they call, each times its weight."""
    may_be_merged: bool | None = None
    """The steps may be part of another function, and then count as 0."""
    divide_by: Factor | None = None
    """For an operation that works on a batch."""
    per_unit: Factor | None = None
    """How many cycles or bytes make one of the cell's unit, if pqrig does not know that unit."""
    note: Prose | None = None
    # These take a figure from the store as it is, whether or not its source is still at hand.
    source: Annotated[str, Field(pattern=r"^(.{4,400})?$")] | None = None
    """The first digits of its source hash. Imported figures have none."""
    owner: Word | None = None
    environment: Word | None = None
    build: Word | None = None


class LineSpec(Method):
    """A row, a column, or what all cells share. A list of values stands for one of each."""

    table: Choices | None = None
    """That of the published figure, if it is not the name of the table being described."""
    folder: Choices | None = None
    """Code of your own, relative to the description."""
    scheme: Choices | None = None
    set: Choices | None = None
    implementation: Choices | None = None
    target: Choices | None = None
    opt: Choices | None = None
    operation: Choices | None = None
    metric: Choices | None = None
    statistic: Choices | None = None

    label: Choices | None = None
    """For a row, one for each heading. `{set}` stands for its set, and so on."""
    unit: Word | None = None
    against: Mapping[Coordinate, Word] | None = None
    """A second figure, by the keys in which it differs."""
    form: Form | None = None
    printed: Mapping[Coordinate, Word] | None = None
    """Where the paper prints the result of `form`, by the keys in which that differs."""


LineOrList = Annotated[
    Annotated[LineSpec, Tag("")] | Annotated[str, Tag("list")],
    Discriminator(lambda given: "list" if isinstance(given, str) else ""),
]
"""A row or a column, or the name of one of the description's `lists`."""


class Translation(Method):
    """What a rule may set."""

    folder: Word | None = None
    set: Word | None = None
    implementation: Word | None = None
    target: Word | None = None
    opt: Word | None = None
    operation: Word | None = None
    metric: Word | None = None
    statistic: Word | None = None

    misprint: Prose | None = None
    unmeasured: bool | None = None
    """pqrig measures nothing that compares with it."""
    expected: tuple[int, ...] | None = None
    """Sizes in bytes that ours may have instead of the published one. A note says why."""
    names: Words | None = None
    """What other people's checkouts call the set, the best first."""
    checkout: Words | None = None
    """For a scheme that is not bundled: what they call the implementation."""
    authors: Words | None = None
    """What the authors call the implementation that they measured."""
    authors_steps: Weights | None = None
    machine: Word | None = None
    """The paper's, as pqrig names it. The authors' cycles and stack are judged only there."""
    tolerance: Annotated[FiniteFloat, Field(ge=0, le=100)] | None = None
    """In percent: for the authors' cycles and stack, and for lengths that vary."""


class Rule(Translation):
    """It applies to each figure whose keys all match `when`. A later rule overrides an earlier."""

    when: Mapping[Coordinate | Literal["platform", "unit"], Choices] = {}
    """A list gives alternatives, and * stands for anything."""

    @model_validator(mode="after")
    def _explains_what_it_expects(self) -> Self:
        if self.expected and not (self.note or self.misprint):
            raise ValueError("`expected` needs a `note` or a `misprint` that says why")
        return self


class Keys(Translation):
    """Those of one row, column or cell, each with a single value. None means not given."""

    table: str | None = None
    scheme: str | None = None
    platform: str | None = None
    unit: str | None = None
    label: tuple[str, ...] | None = None
    against: Mapping[Coordinate, str] | None = None
    form: Form | None = None
    printed: Mapping[Coordinate, str] | None = None

    def override(self, *layers: Iterable[tuple[str, object]]) -> Self:
        """With the keys that each layer gives. A record is such a layer, by its fields."""
        known = vars(self)
        given = {k: v for layer in layers for k, v in layer if v is not None and k in known}
        return self.model_copy(update=given)

    def coordinates(self) -> dict[str, str]:
        values: dict[str, str | None] = {name: getattr(self, name) for name in COORDINATES}
        return {name: value for name, value in values.items() if value is not None}


class Table(Record):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$")]
    title: Prose = ""
    every: LineSpec = LineSpec()
    headings: Choices | None = None
    """Over the rows' labels."""
    rows: tuple[LineOrList, ...] = Field(min_length=1)
    columns: tuple[LineOrList, ...] = Field(min_length=1)


class Description(Record):
    title: Prose = ""
    authors: Prose = ""
    venue: Prose = ""
    method: Prose = ""
    """How the published figures were taken."""
    figures: Annotated[Word, Field(pattern=r"^[^\x00]*$")] | None = None
    """A CSV file of published figures, relative to the description."""
    only_published: bool = False
    """Leave a cell empty if it has no published figure."""
    margins: bool = True
    """Show the uncertainty of a mean or a median, where it is noticeable."""
    statistic: Literal["mean", "median"] = "mean"
    """Of cycles, where a cell names none."""
    lists: Mapping[Word, tuple[LineSpec, ...]] = {}
    """Rows or columns that several tables share, and give by name."""
    tables: tuple[Table, ...] = Field(min_length=1)
    rules: tuple[Rule, ...] = Field(default=(), max_length=500)

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for entry in (entry for table in self.tables for entry in (*table.rows, *table.columns)):
            if isinstance(entry, str) and not self.lists.get(entry):
                raise ValueError(
                    f'"{entry}" is not in `lists`; a row is like {{ set = "{entry}" }}'
                )
        names = [table.name.casefold() for table in self.tables]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"two tables are named {twice}")
        return self
