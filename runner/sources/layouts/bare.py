"""A folder with an api.h. On its own it is the bare layout; other layouts refine it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import ClassVar

from ....core.manifest import Kind, Scheme
from ....core.presets import PRESETS
from ....core.results import LOCAL_OWNER
from ....core.text import excerpt
from ..description import Api, Code, Implementation
from ..makefile import MakeFlags, read_makefile
from ..overrides import Given, Overrides, matching, read_overrides
from ..reader import SourceReader
from ..tree import HEADER_SUFFIXES, PREBUILT_SUFFIXES, Tree
from . import guesses

API_FOLDERS: dict[str, Kind] = {"crypto_sign": "signature", "crypto_kem": "kem"}


def api_header(names: Iterable[str]) -> str | None:
    """The file that marks a folder as an implementation, in NIST's convention or in NGCC's."""
    return max(
        (n for n in names if n == "api.h" or n.endswith("_AlgorithmInstance.h")), default=None
    )


def ancestors(folder: Path, boundary: Path | None) -> Iterator[Path]:
    """Nearest first."""
    return (p for p in folder.parents if not boundary or p.is_relative_to(boundary))


def checkout_reader(reader: SourceReader, checkout: Path) -> SourceReader:
    """Links may reach the source folders of a checkout, but not whatever else lies beside them."""
    parts = ("common", "mk", "mupq", "pqclean", "cryptoint", "include")
    names = [*parts, *(path.name for path in checkout.glob("crypto_*"))]
    return reader.widened(checkout / name for name in names)


@dataclass(frozen=True)
class BareLayout:
    NAME: ClassVar[str] = "bare"

    reader: SourceReader
    folder: Path
    _: KW_ONLY
    given: Given | None = None
    chosen_set: str | None = None
    """One of those that its description lists."""
    survey_failure: str = ""
    """What its build system said, if that was asked in vain."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def scheme_name(self) -> str:
        return self.algorithm_name or self.folder.name

    @property
    def label(self) -> str:
        return f"{self.overrides.scheme or self.scheme_name}/{self.overrides.name or self.name}"

    @cached_property
    def overrides(self) -> Overrides:
        return read_overrides(self.reader, self.folder, self.given, self.chosen_set)

    @cached_property
    def api_text(self) -> str:
        return "\n".join(self.reader.text(self.folder / name) for name in self.headers)

    @cached_property
    def headers(self) -> tuple[str, ...]:
        marker = api_header(self.reader.entries(self.folder)[1])
        return self.overrides.headers or ((marker,) if marker else ())

    @property
    def algorithm_name(self) -> str:
        """Only if the header leaves no choice."""
        names = re.findall(
            r'define\s+(?:\w*CRYPTO_ALGNAME|ALGORITHM_INSTANCE)\s+"([^"\n]{1,100})"', self.api_text
        )
        return names[0] if len(set(names)) == 1 else ""

    @cached_property
    def tree(self) -> Tree:
        """Prebuilt code that lies beside sources may be stale, so it counts only if named."""
        paths = self.reader.nested_paths(self.folder, self.headers)
        tree = self.reader.sources(self.folder, paths)
        prebuilt = [path for path in paths if path.endswith(PREBUILT_SUFFIXES)]
        if prebuilt and set(guesses.units(tree)) - guesses.doubtful_units(tree):
            patterns = [p for p in self.overrides.sources or () if p.endswith(PREBUILT_SUFFIXES)]
            prebuilt = matching(prebuilt, patterns)
        return Tree({**tree, **self.reader.files(self.folder, prebuilt)}) if prebuilt else tree

    @property
    def kind(self) -> Kind:
        return self.overrides.kind or guesses.kind(self.api_text, self.tree)

    def makefile(self) -> MakeFlags:
        texts = (
            self.reader.text(self.folder / name) for name in ("Makefile", "makefile", "config.mk")
        )
        return read_makefile("\n".join(texts))

    def defines(self) -> tuple[str, ...]:
        """Those that the folder asks for, as against those that its framework always sets."""
        chosen = self.overrides.defines
        return self.makefile().defines if chosen is None else chosen

    def units(self) -> tuple[str, ...]:
        prebuilt = (path for path in self.tree if path.endswith(PREBUILT_SUFFIXES))
        return *guesses.units(self.tree), *prebuilt

    @property
    def namespace(self) -> str:
        found = re.search(r"define\s+(\w*)CRYPTO_SECRETKEYBYTES\b", self.api_text)
        return found[1] if found else ""

    def vector_paths(self) -> list[Path]:
        """Those in subfolders too, unless these are implementations of their own."""
        paths: list[Path] = []
        for folder, folders, files in self.reader.walk(self.folder):
            if folder != self.folder and "api.h" in files:
                folders.clear()
            else:
                paths += (folder / name for name in files if name.lower().endswith(".rsp"))
        return paths

    def reference(self) -> "BareLayout | None":
        """A sibling that it must agree with."""
        return None

    def describe(self) -> Implementation:
        tree, units = self.tree, self.units()
        processor = guesses.processor(self.name, tree, units)
        header_folders = (
            str(PurePosixPath(path).parent) for path in tree if path.endswith(HEADER_SUFFIXES)
        )
        flags = (flag for flag in self.makefile().flags if flag in guesses.SEMANTIC_FLAGS)
        return Implementation(
            scheme=Scheme(
                name=self.scheme_name, family=self.scheme_name, interface=PRESETS[self.kind]
            ),
            name=self.name,
            owner=LOCAL_OWNER,
            arguments=(),
            code=Code(
                tree,
                units,
                include=tuple(dict.fromkeys([".", *header_folders])),
                defines=self.defines(),
                flags=tuple(flags),
                doubtful=guesses.doubtful_units(tree),
            ),
            api=Api(
                headers=guesses.api_headers(self.api_text, tree) if "api.h" in tree else (),
                namespace=self.namespace,
            ),
            architecture=processor.architecture,
            requires=processor.requires,
            declares_features=False,
            unsupported=guesses.template(self.api_text) or processor.unsupported,
            layout=self.NAME,
            assumptions=tuple(self._assumptions(units)),
            caveat=self.survey_failure and f"Its build was guessed. {self.survey_failure}",
        )

    @property
    def is_of_collection(self) -> bool:
        """Its framework's rules say how it is built, so nothing is guessed."""
        return self.NAME not in ("bare", "NIST")

    def _assumptions(self, units: tuple[str, ...]) -> Iterator[str]:
        settings = self.overrides
        if self.is_of_collection:
            return
        if settings.sources is None:
            listed = excerpt(", ".join(units), width=150) or "none"
            yield f"its sources are: {listed} (set `sources` or `exclude`, and `include`)"
        if settings.defines is None:
            yield f"it needs the macros: {', '.join(self.defines()) or 'none'} (set `defines`)"
        if not settings.calls and settings.operations is None:
            yield (
                f"{' and '.join(self.headers)} declares {self.namespace}crypto_*, with NIST's "
                "sizes (set `headers`, `namespace` or `operations`; or `calls` and `sizes`)"
            )


def with_defines(implementation: Implementation, *defines: str) -> Implementation:
    code = replace(implementation.code, defines=(*defines, *implementation.code.defines))
    return replace(implementation, code=code)
