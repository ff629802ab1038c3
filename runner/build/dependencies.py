"""What a compiler really read, so that an edit recompiles only the units that it reaches."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..sources.tree import Tree
from .toolchain import stamp

_READ_BY_THE_ASSEMBLER = re.compile(rb"\.inc(lude|bin)\b", re.I)
_PLAIN_NAME = re.compile(r"[\w.+-]+", re.A)
"""A rule for make gives such a name as it is. Files with other names always count as read."""
_ODD_NAMES = "/"


@dataclass(frozen=True)
class Dependencies:
    names: frozenset[str] = frozenset()
    """Of files in the step's trees, without their folders, since many paths lead to one file."""
    host_files: frozenset[str] = frozenset()
    """Those that an unconfined compiler read, apart from the trees."""

    @classmethod
    def from_rule(cls, rule: bytes, output: Path | None) -> "Dependencies":
        """From what -MD wrote. The trees lie beside `output`, which is None in the sandbox."""
        text = os.fsdecode(rule).replace("\\\n", " ").partition(": ")[2]
        paths = [path.replace("\\ ", " ") for path in re.findall(r"(?:\\ |\S)+", text)]
        names = frozenset(path.rpartition("/")[2] for path in paths)
        if not output:
            return cls(names)
        whole = (
            p if p[0] == "/" else os.path.normpath(output / p.partition("/")[2]) for p in paths
        )
        return cls(names, frozenset(p for p in whole if not Path(p).is_relative_to(output.parent)))

    def __or__(self, other: "Dependencies") -> "Dependencies":
        return Dependencies(self.names | other.names, self.host_files | other.host_files)

    def packed(self) -> bytes:
        return json.dumps([sorted(self.names), sorted(self.host_files)]).encode()

    @classmethod
    def unpacked(cls, entry: bytes) -> "Dependencies":
        return cls(*map(frozenset, json.loads(entry)))

    def digest(self, trees: Mapping[str, Tree]) -> str:
        """Of their present content. The preprocessor does not list what the assembler reads, so
        a use of .include or .incbin makes every file count."""
        indexes = [_index(tree) for _, tree in sorted(trees.items())]
        names = [_ODD_NAMES, *sorted(self.names)]
        files = [file for index in indexes for name in names for file in index.get(name, ())]
        parts = [file.digest for file in files]
        if any(file.assembler_reads_more for file in files):
            parts += (tree.digest for _, tree in sorted(trees.items()))
        parts += map(stamp, sorted(self.host_files))
        return hashlib.sha256(ascii(parts).encode()).hexdigest()


@dataclass(frozen=True)
class _File:
    digest: str
    assembler_reads_more: bool


@lru_cache(maxsize=64)
def _index(tree: Tree) -> dict[str, list[_File]]:
    """Its files by name."""
    index: dict[str, list[_File]] = {}
    for path, content in tree.items():
        name = path.rpartition("/")[2]
        reads_more = bool(_READ_BY_THE_ASSEMBLER.search(content))
        file = _File(hashlib.sha256(content).hexdigest(), reads_more)
        index.setdefault(name if _PLAIN_NAME.fullmatch(name) else _ODD_NAMES, []).append(file)
    return index
