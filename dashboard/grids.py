"""Tables as a page shows them. Exports are made from the same ones, so the two cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..core.results import Environment
from ..report.table_formats import WRITERS, Table, Value, shown


@dataclass(frozen=True)
class Cell:
    value: Value
    style: str = ""
    """CSS classes, which are never a user's words."""
    href: str | None = None
    note: str = ""
    """Small print under it. What an export needs of that has a hidden column."""
    decimals: int | None = None
    mark: str = ""
    """Of its grid's notes."""

    @property
    def text(self) -> str:
        return shown(self.value) if self.decimals is None else f"{self.value:,.{self.decimals}f}"


@dataclass(frozen=True)
class Column:
    heading: str
    href: str | None = None
    order: str | None = None
    """As aria-sort has it, if the rows are sorted by this column."""
    hidden: bool = False
    """It is only exported."""


@dataclass(frozen=True)
class Grid:
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    facts: Mapping[str, str] = field(default_factory=dict[str, str])
    runs: Sequence[tuple[str, str]] = ()
    """The id and the name of each row's run, if rows can be chosen for a comparison."""
    notes: Sequence[tuple[str, str]] = ()
    """Each with its mark."""

    @property
    def visible(self) -> list[int]:
        return [at for at, column in enumerate(self.columns) if not column.hidden]

    @property
    def is_wide(self) -> bool:
        """Whether a phone shows each row as a card. Figures side by side stay so, and scroll."""
        return len(self.visible) > 4 and self.columns[0].heading != "figure"

    @property
    def table(self) -> Table:
        headings = [column.heading for column in self.columns]
        rows = [[cell.value for cell in row] for row in self.rows]
        marks = {
            (number, at): cell.mark
            for number, row in enumerate(self.rows if self.notes else ())
            for at, cell in enumerate(row)
            if cell.mark
        }
        return Table(headings, rows, self.title, self.facts, marks=marks, notes=self.notes)

    def written(self, suffix: str) -> str:
        return WRITERS[suffix](self.table)


def columns(*headings: str, hidden: bool = False) -> list[Column]:
    return [Column(heading, hidden=hidden) for heading in headings]


def facts_of(target: str, environment: Environment) -> dict[str, str]:
    return {
        "target": target,
        "basis": environment.basis,
        "machine": environment.machine,
        "counter": environment.counter,
    }


_TONES = {
    **dict.fromkeys(("pass", "standard", "done", "online", "in service"), "good"),
    **dict.fromkeys(("faster", "improvement"), "good"),
    **dict.fromkeys(("fail", "failed", "slower", "regression", "out of service"), "bad"),
    **dict.fromkeys(("broken", "withdrawn", "broken and withdrawn"), "bad"),
    **dict.fromkeys(("inconclusive", "error", "suspect", "offline", "self-declared"), "wary"),
    **dict.fromkeys(("other version", "published"), "wary"),
    **dict.fromkeys(("running", "delivered", "busy"), "busy"),
}


def badge(word: str | None, href: str | None = None, note: str = "") -> Cell:
    return Cell(word, f"badge {_TONES.get(word, 'plain')}" if word else "", href, note)
