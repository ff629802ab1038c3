"""The papers that ship with pqrig, and descriptions that users write."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from ..core.errors import InputError
from ..core.model import MAX_DOCUMENT_BYTES, Record, read_toml
from .description import Description, Rule, Table
from .figures import Figure, read_figures

_DATA = Path(__file__).parent / "data"
_NAMES = ("qtesla", "haetae", "hawk-m4", "wavelet", "compressed-verification")


class _Common(Record):
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Paper:
    """A description with its published figures, of which a user's own may have none."""

    name: str
    description: Description
    figures: Sequence[Figure] = ()
    folder: Path | None = None
    """What the folders that it names are relative to."""
    files: Mapping[str, bytes] = field(default_factory=dict[str, bytes], repr=False)
    """What it was read from, by name."""

    @property
    def title(self) -> str:
        return self.description.title or self.name

    @property
    def citation(self) -> str:
        about = self.description
        title = f'"{about.title}"' if about.authors else about.title
        return ", ".join(filter(None, [about.authors, title, about.venue]))

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return _common_rules() + self.description.rules

    def narrowed(self, names: Sequence[str]) -> "Paper":
        """To the named tables, if any are."""
        tables = tuple(map(self._table, dict.fromkeys(names))) or self.description.tables
        return replace(self, description=self.description.model_copy(update={"tables": tables}))

    def _table(self, name: str) -> Table:
        tables = {table.name.casefold(): table for table in self.description.tables}
        if name.casefold() not in tables:
            known = ", ".join(table.name for table in tables.values())
            raise InputError(f"{self.name} has no table {name}; there are: {known}")
        return tables[name.casefold()]


@cache
def papers() -> Mapping[str, Paper]:
    return {name: read(_DATA / f"{name}.toml") for name in _NAMES}


def find(subject: str) -> Paper:
    """A bundled name wins over a file of that name, which can be given as ./name."""
    if subject.casefold() in _NAMES:
        return papers()[subject.casefold()]
    if subject.endswith(".toml") or "/" in subject or Path(subject[:255]).is_file():
        return read(Path(subject))
    near = difflib.get_close_matches(subject.casefold(), _NAMES, 1)
    hint = f"did you mean {near[0]}?" if near else f"there are: {', '.join(_NAMES)}"
    raise InputError(f"{subject} is no paper and no file; {hint}")


def read(path: Path) -> Paper:
    files = {"description.toml": _content(path)}
    description = read_toml(Description, files["description.toml"], str(path))
    figures: list[Figure] = []
    if description.figures:
        listing = path.parent / description.figures
        files["figures.csv"] = _content(listing)
        figures = read_figures(files["figures.csv"], str(listing))
    return Paper(path.stem, description, figures, path.parent, files)


@cache
def _common_rules() -> tuple[Rule, ...]:
    return read_toml(_Common, _content(_DATA / "common.toml"), "common.toml").rules


def _content(path: Path) -> bytes:
    """No more than it takes to see that it is too long."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
