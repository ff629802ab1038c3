"""Which files a project's build system may need, and which of those one library does."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ....core.errors import InputError
from ..reader import (
    MAX_SOURCE_BYTES,
    SOURCE_SUFFIXES,
    SourceReader,
    included_names,
    included_paths,
    normalise_source,
)
from ..tree import UNIT_SUFFIXES, Tree
from .survey import Unit

_BUILD_FILE = re.compile(
    r"(GNU)?[Mm]akefile.*|CMakeLists\.txt|meson\.(build|options)|meson_options\.txt|configure"
    r"|Cargo\.(toml|lock)|.*\.(mk|mak|cmake|in|py|sh|pl|rs|jazz|jinc)"
)
_NEVER_NEEDED = (".rsp", ".req", ".int", ".o", ".d", ".pdf", ".zip", ".gz")
_BUILD_OUTPUT = {"CMakeCache.txt", "build.ninja", "CACHEDIR.TAG", "pyvenv.cfg"}
"""Each marks a folder that a tool has filled, unless the sources are there too."""
_VENDORED = ".cargo-checksum.json"
"""Cargo verifies every file of a folder that has this."""
_LARGEST_DATA_BYTES = 32 << 20
_WORD = re.compile(rb"[\w.*+-]+")
_COMPUTED_INCLUDE = re.compile(rb"^\s*#\s*include\s+\w", re.M)
_DEFINED_PATH = re.compile(rb'#\s*define\s+\w+[\s\\]+["<]([\w./+-]+\.\w+)[">]')


def read_project(reader: SourceReader, root: Path) -> Tree:
    """Sources, build files, and the files that those name. The rest may be private."""
    reader = replace(reader, sees_hidden=True)
    pending: list[Path] = []
    others: dict[str, list[Path]] = {}
    vendored: set[Path] = set()
    for folder, folders, names in reader.walk(root):
        if folder != root and _BUILD_OUTPUT & {*names} and "CMakeLists.txt" not in names:
            folders.clear()
            continue
        if _VENDORED in names or folder.parent in vendored:
            vendored.add(folder)
        for name in names:
            is_wanted = name.endswith(SOURCE_SUFFIXES) or _BUILD_FILE.fullmatch(name)
            if is_wanted or folder in vendored or (folder.name, name) == (".cargo", "config.toml"):
                pending.append(folder / name)
            elif not name.endswith(_NEVER_NEEDED):
                for word in (name, f"*{Path(name).suffix or name}"):
                    others.setdefault(word, []).append(folder / name)

    files: dict[Path, bytes] = {}
    size = 0
    while pending:
        path = pending.pop()
        is_source = path.name.endswith(SOURCE_SUFFIXES)
        if path in files or not (is_source or _is_data(reader, path)):
            continue
        if (content := reader.read(path)) is None:
            continue
        if (size := size + len(content)) > MAX_SOURCE_BYTES:
            raise InputError(f"{root} has more than the limit of {MAX_SOURCE_BYTES >> 20} MiB")
        is_text = is_source or _BUILD_FILE.fullmatch(path.name)
        files[path] = (
            normalise_source(content) if is_text and path.parent not in vendored else content
        )
        if is_text:
            words = included_names(content) if is_source else _words(content)
            pending += (named for word in words for named in others.pop(word, ()))
    return Tree((path.relative_to(root).as_posix(), content) for path, content in files.items())


def _words(content: bytes) -> Iterator[str]:
    return map(os.fsdecode, {*_WORD.findall(content)})


def _is_data(reader: SourceReader, path: Path) -> bool:
    """Not a program that an earlier build left, nor a link that leads outside."""
    beginning = reader.beginning(path, 4)
    is_there = reader.contains(path) and path.is_file()
    return is_there and beginning != b"\x7fELF" and path.stat().st_size <= _LARGEST_DATA_BYTES


class IncludeGraph:
    """Follows includes whatever the conditions around them, so that it holds for any macros."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def read_by(self, units: Sequence[Unit], headers: Iterable[str] = ()) -> Tree:
        """The units, and whatever they may include."""
        options = {unit.options for unit in units}
        folders = {folder for each in options for folder in each.include}
        defines = (define for each in options for define in each.defines)
        computed = {define.partition("=")[2].strip('"<>') for define in defines if "." in define}
        computing: set[str] = set()
        pending = [*(unit.path for unit in units), *headers]
        pending += (header for each in options for header in each.preincluded)
        found: dict[str, bytes] = {}
        searched: set[str] = set()
        while pending:
            while pending:
                if (path := pending.pop()) in found or path not in self._tree:
                    continue
                found[path], here = self._tree[path], posixpath.dirname(path)
                names = {*included_paths(found[path])}
                pending += _joined([here], names) + _joined(folders, names - searched)
                searched |= names
                computed.update(map(os.fsdecode, _DEFINED_PATH.findall(found[path])))
                if here not in computing and _COMPUTED_INCLUDE.search(found[path]):
                    computing.add(here)
                    pending += self._headers_under.get(here, ())
            named = _joined(folders | computing, computed)
            pending = [path for path in named if path in self._tree and path not in found]
        return Tree(found)

    @cached_property
    def _headers_under(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._tree:
            if path.endswith(SOURCE_SUFFIXES) and not path.endswith(UNIT_SUFFIXES):
                parts = path.split("/")
                for depth in range(len(parts)):
                    index.setdefault("/".join(parts[:depth]), []).append(path)
        return index


def _joined(folders: Iterable[str], names: set[str]) -> list[str]:
    return [posixpath.normpath(posixpath.join(f, name)) for f in folders for name in names]
