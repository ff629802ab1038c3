"""A folder or an archive of other people's code, whose implementations are read on demand."""

import glob
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from ..core.errors import InputError
from ..core.text import folded
from ..runner.sources.description import Implementation
from ..runner.sources.subjects import in_path

Role = Literal["authors", "checkout", "folder"]
"""The code that a paper measured; code of schemes that are not bundled; a description's own."""

Labels = tuple[str, ...]
"""set/implementation, and then its path if another has that label too."""

_LISTED = 12


class Checkout:
    def __init__(
        self, role: Role, path: str, folder: str | None = None, only: Collection[str] = ()
    ) -> None:
        """`folder` is what a description calls it. `only` are labels, escaped as for --only."""
        if not Path(path[:4000]).exists():
            raise InputError(f"there is no folder or archive {path}")
        self.role: Role = role
        self.path, self.folder = path, folder
        self.sought: dict[str, None] = {}
        self.used: dict[Labels, Implementation] = {}
        self._found: list[Labels] = []

        def note(*labels: str) -> bool:
            if not only or any(glob.escape(label) in only for label in labels):
                self._found.append(labels)
            return False

        list(in_path(path, note, None, None, None))

    @property
    def summary(self) -> str:
        more = ", …" * (len(self._found) > _LISTED)
        return ", ".join(labels[0] for labels in self._found[:_LISTED]) + more

    def matching(self, sets: Sequence[str], names: Sequence[str]) -> list[Labels]:
        """In the order of the sets, and then of the names."""
        found = (
            labels
            for wanted_set in sets
            for wanted_name in names
            for labels in self._found
            for its_set, _, its_name in [labels[0].rpartition("/")]
            if _fits(its_set, wanted_set) and _fits(its_name, wanted_name)
        )
        return list(dict.fromkeys(found))

    def implementation(self, labels: Labels) -> Implementation:
        if labels not in self.used:
            found = list(in_path(self.path, lambda *given: given == labels, None, None, None))
            self.used[labels] = found[0]
        return self.used[labels]


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(folded(name), "*".join(map(folded, pattern.split("*"))))
