"""Reading a user's folders: nothing outside the tree, and nothing past the limits."""

import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ...core.errors import InputError
from ...core.text import decode, without_bom
from .tree import HEADER_SUFFIXES, UNIT_SUFFIXES, Tree

MAX_ENTRIES = 200_000
"""Files and folders in all of a subject."""
MAX_SOURCE_FILES = 5_000
MAX_SOURCE_BYTES = 128 << 20
"""These two are for one implementation."""
MAX_DEPTH = 40

SOURCE_SUFFIXES = (*UNIT_SUFFIXES, *HEADER_SUFFIXES, ".inc", ".i", ".macros", ".ipp", ".tcc")

_CLUTTER = ("__MACOSX", "__pycache__", ".git", ".hg", ".svn", ".venv")
_INCLUDED = re.compile(rb'(?:#\s*include|\.include|\.incbin)\s*["<]([^">\n]+)')


def is_clutter(name: str) -> bool:
    return name.startswith("._") or name in _CLUTTER


def included_paths(content: bytes) -> list[str]:
    return [os.fsdecode(path) for path in _INCLUDED.findall(content)]


def included_names(content: bytes) -> list[str]:
    """The last part of each path that a source includes."""
    return [PurePosixPath(path).name for path in included_paths(content)]


def normalise_source(source: bytes) -> bytes:
    """The same source, whichever editor saved it."""
    return re.sub(rb"\r+\n", b"\n", without_bom(source))


@dataclass(eq=False)
class ReadLog:
    """What reading a subject took, so that no more than that need be sent elsewhere."""

    roots: set[Path] = field(default_factory=set[Path])
    files: set[Path] = field(default_factory=set[Path])
    folders: set[Path] = field(default_factory=set[Path])
    missing: set[Path] = field(default_factory=set[Path])
    """Files that were looked for in vain."""
    labels: list[str] = field(default_factory=list[str])
    needs_survey: bool = False
    """Only running a build system or a compiler would tell what the subject holds."""


@dataclass(frozen=True)
class SourceReader:
    """Links are followed while they stay under one of `roots`, which are resolved paths."""

    roots: tuple[Path, ...]
    read_log: ReadLog | None = None
    sees_hidden: bool = False
    occasion: object = field(default_factory=object)
    """What is cached by reader serves one reading of a subject, since files change."""

    def __post_init__(self) -> None:
        if self.read_log:
            self.read_log.roots.update(self.roots)

    def widened(self, roots: Iterable[Path]) -> "SourceReader":
        return SourceReader((*self.roots, *roots), self.read_log, occasion=self.occasion)

    def contains(self, path: Path) -> bool:
        real = f"{os.path.realpath(path)}/"
        return any(real.startswith(f"{str(root).rstrip('/')}/") for root in self.roots)

    def is_folder(self, path: Path) -> bool:
        return self.contains(path) and os.path.isdir(path)  # noqa: PTH112 - Path's may raise

    def read(self, path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes | None:
        """None if there is no regular file: a link may dangle even in an intact checkout."""
        if not os.path.exists(path):  # noqa: PTH110 - also false for a loop of links
            self.note_missing(path)
            return None
        if not self.contains(path):
            raise InputError(
                f"{path} leads outside the tree; copy its target in, or give pqrig the folder "
                "that holds both"
            )
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size > limit:
                raise InputError(f"{path}: larger than the limit of {limit >> 20} MiB")
            if self.read_log:
                self.read_log.files.add(path)
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

    def note_missing(self, path: Path) -> None:
        if self.read_log:
            self.read_log.missing.add(path)

    def beginning(self, path: Path, length: int) -> bytes:
        if not (self.contains(path) and path.is_file()):
            return b""
        with path.open("rb") as file:
            return file.read(length)

    def text(self, path: Path) -> str:
        return decode(self.read(path) or b"")

    def entries(self, folder: Path) -> tuple[list[str], list[str]]:
        """The names of its subfolders and of its files."""
        if self.read_log:
            self.read_log.folders.add(folder)
        if not self.is_folder(folder):
            return [], []
        try:
            with os.scandir(folder) as listing:
                found = [entry for entry in listing if self._sees(entry.name)]
        except OSError as error:
            raise InputError(f"cannot read {folder}: {error.strerror}") from None
        folders = {
            entry.name
            for entry in found
            if entry.is_dir(follow_symlinks=False) or (entry.is_symlink() and os.path.isdir(entry))  # noqa: PTH112
        }
        return sorted(folders), sorted(entry.name for entry in found if entry.name not in folders)

    def _sees(self, name: str) -> bool:
        return not is_clutter(name) and (self.sees_hidden or not name.startswith("."))

    def walk(self, top: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
        """As os.walk does: the caller may prune the list of subfolders."""
        pending: list[tuple[Path, tuple[str, ...]]] = [(top, ())]
        seen = 0
        while pending:
            folder, above = pending.pop()
            if (real := os.path.realpath(folder)) in above:
                continue
            folders, files = self.entries(folder)
            if (seen := seen + len(folders) + len(files)) > MAX_ENTRIES:
                raise InputError(f"{top} holds more than the limit of {MAX_ENTRIES:,} files")
            if len(above) > MAX_DEPTH:
                raise InputError(f"{top} has folders nested deeper than the limit of {MAX_DEPTH}")
            yield folder, folders, files
            pending += ((folder / name, (*above, real)) for name in reversed(folders))

    def sources(self, top: Path, paths: Sequence[str]) -> Tree:
        """Of `paths` under `top`: the sources, and whatever else those include.

        A link's content takes the link's place, where its own includes must resolve.
        """
        files: dict[str, bytes] = {}
        pending = [path for path in paths if path.endswith(SOURCE_SUFFIXES)]
        others: dict[str, list[str]] = {}
        for path in paths:
            if not path.endswith(SOURCE_SUFFIXES):
                others.setdefault(path.rpartition("/")[2], []).append(path)
        size = 0
        while pending:
            if len(files) + len(pending) > MAX_SOURCE_FILES:
                raise InputError(f"{top} has more than the limit of {MAX_SOURCE_FILES:,} sources")
            path = pending.pop()
            if (content := self.read(top / path)) is None:
                continue
            if (size := size + len(content)) > MAX_SOURCE_BYTES:
                limit = f"{MAX_SOURCE_BYTES >> 20} MiB"
                raise InputError(f"{top} has more than the limit of {limit} of source")
            files[path] = normalise_source(content) if path.endswith(SOURCE_SUFFIXES) else content
            for name in included_names(files[path]) if others else ():
                pending += others.pop(name, ())
        return Tree(files)

    def files(self, top: Path, paths: Iterable[str]) -> Tree:
        """Just as they are."""
        files: dict[str, bytes] = {}
        size = 0
        for path in paths:
            files[path] = self.read(top / path) or b""
            if (size := size + len(files[path])) > MAX_SOURCE_BYTES:
                raise InputError(f"{top} has more than the limit of {MAX_SOURCE_BYTES >> 20} MiB")
        return Tree(files)

    def flat_sources(self, folder: Path) -> Tree:
        return self.sources(folder, self.entries(folder)[1])

    def nested_sources(self, top: Path, headers: Collection[str] = ()) -> Tree:
        return self.sources(top, self.nested_paths(top, headers))

    def nested_paths(self, top: Path, headers: Collection[str] = ()) -> list[str]:
        """In subfolders too, unless these have an api.h that is not among `headers`."""
        paths: list[str] = []
        for folder, folders, files in self.walk(top):
            prefix = "" if folder == top else f"{folder.relative_to(top).as_posix()}/"
            if prefix and "api.h" in files and f"{prefix}api.h" not in headers:
                folders.clear()
            else:
                paths += (prefix + name for name in files)
        return paths
