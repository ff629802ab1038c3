"""A folder with an api.h. On its own it is the bare layout; other layouts refine it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from ....core.manifest import Kind, Scheme
from ....core.presets import PRESETS
from ....core.results import LOCAL_OWNER
from ..description import Api, Code, Implementation
from ..makefile import MakeFlags, read_makefile
from ..overrides import Overrides, read_overrides
from ..reader import SourceReader
from ..tree import Tree
from . import guesses

API_FOLDERS: dict[str, Kind] = {"crypto_sign": "signature", "crypto_kem": "kem"}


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
    reader: SourceReader
    folder: Path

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
        return read_overrides(self.reader, self.folder)

    @cached_property
    def api_text(self) -> str:
        headers = self.overrides.headers or ("api.h",)
        return "\n".join(self.reader.text(self.folder / name) for name in headers)

    @property
    def algorithm_name(self) -> str:
        """Only if the header leaves no choice."""
        names = re.findall(r'define\s+\w*CRYPTO_ALGNAME\s+"([^"\n]{1,100})"', self.api_text)
        return names[0] if len(set(names)) == 1 else ""

    @cached_property
    def tree(self) -> Tree:
        return self.reader.nested_sources(self.folder)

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
        return guesses.units(self.tree)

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
        header_folders = (str(PurePosixPath(path).parent) for path in tree if path.endswith(".h"))
        namespace = re.search(r"define\s+(\w*)CRYPTO_SECRETKEYBYTES\b", self.api_text)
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
                headers=guesses.api_headers(self.api_text, tree),
                namespace=namespace[1] if namespace else "",
            ),
            architecture=processor.architecture,
            requires=processor.requires,
            declares_features=False,
            unsupported=guesses.template(self.api_text)
            or processor.unsupported
            or self._other_language(),
        )

    def _other_language(self) -> str | None:
        for name in self.reader.entries(self.folder)[1]:
            if name == "Cargo.toml" or name.endswith((".cc", ".cpp")):
                return f"it has {name}, and pqrig builds only C and assembly"
        return None


def with_defines(implementation: Implementation, *defines: str) -> Implementation:
    code = replace(implementation.code, defines=(*defines, *implementation.code.defines))
    return replace(implementation, code=code)
