"""Implementations as archives: packed for a service, and picked out again there."""

import glob
import gzip
import io
import os
import tarfile
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import InputError
from ...core.source_options import SourceOptions
from .archive import MAX_ARCHIVE_BYTES
from .description import Implementation
from .discovery import Reading
from .layouts.bare import API_FOLDERS
from .reader import ReadLog
from .subjects import resolve

MAX_UNPACKED_BYTES = 1 << 30

_MARKERS = ("try.c", "do-part", "mk", "goal-constbranch", "goal-constindex", *API_FOLDERS)
"""Layouts ask whether these exist, and never read them."""


@dataclass(frozen=True)
class Package:
    name: str
    data: bytes
    only: tuple[str, ...] = ()

    def implementations(
        self, scheme: str | None, reading: Reading | None = None
    ) -> Iterator[Implementation]:
        """Paths in their arguments, and in messages, begin with the package's name."""
        reading = replace(reading or Reading(), unpacked_limit=MAX_UNPACKED_BYTES)
        with self._as_file() as path:
            try:
                for each in resolve([str(path)], self.only, scheme, reading):
                    yield replace(each, arguments=(f"./{self.name}", *each.arguments[1:]))
            except InputError as error:
                raise InputError(str(error).replace(str(path), self.name)) from None

    @contextmanager
    def _as_file(self) -> Generator[Path]:
        with tempfile.TemporaryDirectory(prefix="pqrig-") as scratch:
            (path := Path(scratch, self.name)).write_bytes(self.data)
            yield path


def pack(
    subject: Path, only: Sequence[str], scheme: str | None, options: SourceOptions | None = None
) -> Package:
    """An archive as it is. Of a folder, the files that pqrig reads, there or in its checkout."""
    if subject.is_file():
        if subject.stat().st_size > MAX_ARCHIVE_BYTES:
            raise InputError(f"{subject}: larger than the limit of {MAX_ARCHIVE_BYTES >> 30} GiB")
        return Package(subject.name, subject.read_bytes(), tuple(only))
    if not subject.is_dir():
        raise InputError(f"{subject} is neither a folder nor a .zip or .tar.gz archive")
    log, options = ReadLog(), options or SourceOptions()
    folder = subject.resolve()
    here = sorted(map(_essence, resolve([str(folder)], only, scheme, Reading(options, log=log))))
    root = Path(os.path.commonpath(log.roots))
    labels = tuple(glob.escape(label) for label in dict.fromkeys(log.labels))
    if log.needs_survey and root == folder:  # only a runner will know the labels
        labels = tuple(only)
    package = Package(f"{root.name or 'root'}.tar.gz", _tar(root, log.files), labels)
    there = package.implementations(scheme, Reading(options, log=ReadLog()))
    if sorted(map(_essence, there)) != here:
        raise InputError(f"{subject} would read differently once packed; send an archive of it")
    return package


def _essence(implementation: Implementation) -> str:
    libraries = {key: each.code.digest for key, each in implementation.own_hash.items()}
    reference = implementation.reference and implementation.reference.code.digest
    code, claim = implementation.code, implementation.constant_time
    return repr((implementation.label, code.digest, code.flags, libraries, reference, claim))


def _tar(root: Path, files: set[Path]) -> bytes:
    """The same files always give the same bytes, so that a service keeps them once."""
    files = {Path(os.path.normpath(path)) for path in files}
    folders = {folder for path in files for folder in path.parents if folder.is_relative_to(root)}
    markers = {folder / name for folder in folders for name in _MARKERS} - files - folders
    contents = {path: path.read_bytes() for path in files}
    # Unpacking keeps no empty folder.
    contents |= {path / "_" if path.is_dir() else path: b"" for path in markers if path.exists()}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in sorted(contents.items()):
            member = tarfile.TarInfo(Path(root.name, path.relative_to(root)).as_posix())
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), compresslevel=6, mtime=0)
