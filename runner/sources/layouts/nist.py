"""A NIST submission package: implementations by kind and parameter set, and a KAT folder."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from ....core.text import decode, folded
from ..description import Implementation
from ..overrides import FILE as OVERRIDES
from ..reader import SourceReader
from .bare import BareLayout, api_header

PART = re.compile(r"(reference|optimi[sz]ed|additional)[ _-]implementations?", re.I)

_KAT = re.compile(r"kats?|known[ _-]answer[ _-]tests?", re.I)
_SHORT_NAMES = {"r": ["ref"], "o": ["opt"], "a": []}
_HEADING_BYTES = 200


def _parts_of(package: Path, pattern: re.Pattern[str]) -> list[Path]:
    return sorted(path for path in package.iterdir() if pattern.fullmatch(path.name))


def package_reader(reader: SourceReader, package: Path) -> SourceReader:
    return reader.widened(
        [*_parts_of(package, PART), *_parts_of(package, _KAT), package / OVERRIDES]
    )


@dataclass(frozen=True)
class NistLayout(BareLayout):
    NAME: ClassVar = "NIST"

    part: Path
    """Reference_Implementation, or one of its kin."""

    @property
    def _path(self) -> list[str]:
        parts = self.folder.relative_to(self.part).parts
        return [name for name in parts if name not in ("crypto_sign", "crypto_kem")]

    @property
    def _set_position(self) -> int:
        """Packages have <variant>/<set>, and also <set>/<variant>."""
        sets = (
            at for at, name in enumerate(self._path) if folded(name) == folded(self.algorithm_name)
        )
        is_variant = re.fullmatch(r"avx\w*|sse\w*|neon|ref|opt|m4\w*", self.folder.name, re.I)
        return next(sets, len(self._path) - (2 if is_variant else 1))

    @property
    def scheme_name(self) -> str:
        return self._path[self._set_position] if self._set_position >= 0 else super().scheme_name

    @property
    def name(self) -> str:
        variant = [name for at, name in enumerate(self._path) if at != self._set_position]
        return "-".join(variant or _SHORT_NAMES[self.part.name[0].lower()] or ["additional"])

    def reference(self) -> BareLayout | None:
        for part in _parts_of(self.part.parent, PART):
            if part.name[0] in "rR" and part != self.part:
                for folder, _, files in self.reader.walk(part):
                    sibling = replace(self, folder=folder, part=part)
                    if api_header(files) and folded(sibling.scheme_name) == folded(
                        self.scheme_name
                    ):
                        return sibling
        return None

    def vector_paths(self) -> list[Path]:
        """The package's files for this set: of several, those filed under this variant's name."""
        files = [
            folder / name
            for top in _parts_of(self.part.parent, _KAT)
            for folder, _, names in self.reader.walk(top)
            for name in names
            if name.endswith(".rsp") and self._is_for_this_set(folder / name)
        ]
        for variant in (self.name, "ref", ""):
            filed = [
                f for f in files if not variant or variant in f.relative_to(self.part.parent).parts
            ]
            if filed:
                return filed
        return super().vector_paths()

    def describe(self) -> Implementation:
        guess = super().describe()
        # NIST's API does not promise that a message and its signed form may share a buffer.
        return replace(guess, api=replace(guess.api, in_place=False))

    def _is_for_this_set(self, file: Path) -> bool:
        names = {folded(self.scheme_name), folded(self.algorithm_name)} - {""}
        heading = decode(self.reader.beginning(file, _HEADING_BYTES)).partition("\n")[0]
        clues = [*file.relative_to(self.part.parent).parts, file.stem.partition("_")[2], heading]
        return any(folded(clue) in names for clue in clues)
