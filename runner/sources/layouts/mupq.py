"""pqm4 and mupq: crypto_sign/<scheme>/<implementation>, flat, with no metadata."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from ....core.manifest import Kind
from ..description import Implementation
from ..makefile import MakeFlags, read_makefile
from ..meta import META, read_meta
from ..tree import Tree
from . import common_code, pqclean
from .bare import API_FOLDERS, BareLayout, ancestors, with_defines

_REFERENCES = ("clean", "ref", "opt", "opt-ct")


def enclosing_checkouts(checkout: Path, boundary: Path | None) -> list[Path]:
    """`checkout`, then those that hold it: pqm4 holds mupq, which holds PQClean."""
    chain = [checkout]
    for parent in ancestors(checkout, boundary):
        is_submodule = chain[-1].name in ("mupq", "pqclean")
        if not (is_submodule and any((parent / name).is_dir() for name in API_FOLDERS)):
            break
        chain.append(parent)
    return chain


@dataclass(frozen=True)
class MupqLayout(BareLayout):
    NAME: ClassVar = "pqm4"

    checkouts: tuple[Path, ...]
    """Its own first."""

    @property
    def scheme_name(self) -> str:
        return self.folder.parent.name

    @property
    def kind(self) -> Kind:
        return API_FOLDERS[self.folder.parents[1].name]

    @cached_property
    def tree(self) -> Tree:
        return self.reader.flat_sources(self.folder)

    def units(self) -> tuple[str, ...]:
        return self.tree.units or super().units()

    def makefile(self) -> MakeFlags:
        outermost = self.checkouts[-1]
        name = "_".join(self.folder.relative_to(outermost).parts)
        files = (self.folder / "config.mk", outermost / "mk" / f"{name}.mk")
        return read_makefile("\n".join(map(self.reader.text, files)))

    def reference(self) -> BareLayout | None:
        for name in _REFERENCES:
            for scheme, checkouts in self._same_scheme():
                if scheme / name == self.folder:
                    return None
                if (scheme / name / "api.h").is_file():
                    layout = pqclean.PqcleanLayout if (scheme / META).is_file() else MupqLayout
                    return layout(self.reader, scheme / name, checkouts)
        return None

    def describe(self) -> Implementation:
        guess = with_defines(super().describe(), "PQM4", "MUPQ", "MUPQ_NAMESPACE=")
        own_hash = common_code.of_checkouts(self.reader, self.checkouts)
        own_hash = own_hash or common_code.of_makefile(self.reader, self.folder, self.checkouts[0])
        guess = replace(guess, own_hash=own_hash)
        for scheme, _ in self._same_scheme():
            if meta := read_meta(self.reader, scheme / META):
                return replace(
                    guess, scheme=meta.scheme(self.scheme_name), unread_answers=meta.unread_answers
                )
        return guess

    def _same_scheme(self) -> list[tuple[Path, tuple[Path, ...]]]:
        """The scheme's folder in this checkout and in its submodules, with their checkouts."""
        own, scheme = self.checkouts[0], self.folder.parent.relative_to(self.checkouts[0])
        chains = ((), ("mupq",), ("mupq/pqclean", "mupq"), ("pqclean",))
        found = [(*(own / inner for inner in chain), *self.checkouts) for chain in chains]
        return [
            (chain[0] / scheme, chain)
            for chain in found
            if self.reader.is_folder(chain[0] / scheme)
        ]
