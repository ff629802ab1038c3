"""pqrig's own layout: a scheme.toml, with a folder for each implementation beside it."""

from pathlib import Path

from ....core.errors import InputError
from ....core.manifest import Manifest
from ....core.model import MAX_DOCUMENT_BYTES, read_toml
from ....core.results import LOCAL_OWNER
from .. import bundled
from ..description import Implementation
from ..reader import SourceReader
from ..tree import Tree


def _manifest(reader: SourceReader, folder: Path) -> Manifest:
    path = folder / bundled.MANIFEST
    return read_toml(Manifest, reader.read(path, MAX_DOCUMENT_BYTES) or b"", str(path))


def lists(folder: Path, implementation: str) -> bool:
    """Whether `folder` is a family with this implementation."""
    if not (folder / bundled.MANIFEST).is_file():
        return False
    return implementation in _manifest(SourceReader((folder,)), folder).implementations


def describe(reader: SourceReader, folder: Path, only: str | None) -> list[Implementation]:
    def read_folder(name: str) -> Tree:
        if not reader.is_folder(folder / name):
            raise InputError(
                f"{folder / bundled.MANIFEST} lists {name}, but there is no such folder"
            )
        return reader.flat_sources(folder / name)

    every = bundled.describe(_manifest(reader, folder), read_folder, LOCAL_OWNER)
    return [each for each in every if only in (None, each.name)]
