"""Source files, held in memory so that what is hashed is what is built."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

CXX_SUFFIXES = (".cc", ".cpp", ".cxx")
COMPILED_SUFFIXES = (".c", *CXX_SUFFIXES)
ASSEMBLY_SUFFIXES = (".S", ".s")
UNIT_SUFFIXES = (*COMPILED_SUFFIXES, *ASSEMBLY_SUFFIXES)
HEADER_SUFFIXES = (".h", ".hh", ".hpp")
PREBUILT_SUFFIXES = (".a", ".o")
CRATE = "Cargo.toml"
"""As a unit, it stands for the static library that Cargo makes of its crate."""


class Tree(Mapping[str, bytes]):
    """Contents by relative POSIX path. There are no links in it."""

    def __init__(self, files: Mapping[str, bytes] | Iterable[tuple[str, bytes]] = ()) -> None:
        self._files = dict(sorted(dict(files).items()))

    @classmethod
    def of_own_folder(cls, folder: Path) -> "Tree":
        """The C and assembly of one of pqrig's own flat folders."""
        suffixes = (*UNIT_SUFFIXES, ".h", ".inc", ".ld")
        return cls((f.name, f.read_bytes()) for f in folder.iterdir() if f.suffix in suffixes)

    def __getitem__(self, path: str) -> bytes:
        return self._files[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return self.digest == other.digest if isinstance(other, Tree) else self._files == other

    @cached_property
    def digest_of_paths(self) -> str:
        return hashlib.sha256(ascii(list(self._files)).encode()).hexdigest()

    @cached_property
    def digest(self) -> str:
        sha256 = hashlib.sha256()
        for path, content in self._files.items():
            sha256.update(f"{path}\0{len(content)}\0".encode(errors="surrogateescape"))
            sha256.update(content)
        return sha256.hexdigest()

    @property
    def units(self) -> tuple[str, ...]:
        return tuple(path for path in self if path.endswith(UNIT_SUFFIXES))

    def overlaid(self, top: "Tree") -> "Tree":
        """`top` replaces files of the same name, and its x.S replaces x.c."""
        stems = {PurePosixPath(path).with_suffix("") for path in top.units}
        replaced = {path for path in self.units if PurePosixPath(path).with_suffix("") in stems}
        return Tree({path: self[path] for path in self if path not in replaced} | dict(top))
