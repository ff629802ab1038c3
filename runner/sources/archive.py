"""Unpacking a .zip or a tar archive that nobody has vouched for."""

import bz2
import gzip
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ...core.errors import InputError
from .reader import MAX_DEPTH, MAX_ENTRIES, is_clutter

MAX_ARCHIVE_BYTES = 2 << 30
MAX_UNPACKED_BYTES = 4 << 30

_MAX_HEADER_BYTES = 1 << 20
_MAX_LINK_BYTES = 4096
_NEVER_READ = (".pdf", ".req", ".int", ".zip", ".gz")
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError),
    *(OSError, ValueError, RuntimeError),  # the last covers encryption and unknown methods
)


@dataclass(frozen=True)
class _Member:
    name: str
    size: int = 0
    open: Callable[[], IO[bytes] | None] | None = None
    symlink: str | None = None
    hard_link: str | None = None


class _Refusal(Exception):
    pass


def unpack(archive: Path, folder: Path, limit: int | None = None) -> None:
    """Into an empty folder. Links are made last, so that no file is written through one."""
    limit = limit or MAX_UNPACKED_BYTES
    try:
        if archive.stat().st_size > MAX_ARCHIVE_BYTES:
            raise _Refusal(f"it is larger than the limit of {MAX_ARCHIVE_BYTES >> 30} GiB")
        links: dict[Path, str] = {}
        for member in _within_limits(_members(archive, limit), limit):
            if not (parts := _parts(member.name)) or any(map(is_clutter, parts)):
                continue
            path = folder.joinpath(*parts)
            if member.symlink is not None and any(part.startswith(".") for part in parts):
                continue  # a tool's own, which may well lead outside
            if member.symlink is not None:
                links[path] = member.symlink
            elif member.hard_link is not None:
                links[path] = os.path.relpath(
                    folder.joinpath(*_parts(member.hard_link)), path.parent
                )
            elif member.open and not path.name.endswith(_NEVER_READ) and (source := member.open()):
                path.parent.mkdir(parents=True, exist_ok=True)
                with source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
        _make_links(links, folder)
    except _Refusal as refusal:
        raise InputError(f"{archive}: {refusal}") from None
    except _DAMAGE as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"{archive}: cannot unpack it: {cause}") from None


def _parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(name.replace("\\", "/"))  # some Windows tools write backslashes
    if path.is_absolute() or ".." in path.parts or name[1:3] in (":/", ":\\"):
        raise _Refusal(f"the path {name[:200]} leads outside the tree")
    if len(path.parts) > MAX_DEPTH:
        raise _Refusal(f"its folders are nested deeper than the limit of {MAX_DEPTH}")
    return path.parts


def _make_links(links: dict[Path, str], folder: Path) -> None:
    for path in links:
        if not links.keys().isdisjoint(path.parents):
            raise _Refusal(f"{path.relative_to(folder)} lies behind a link")
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, target in links.items():
        path.symlink_to(target)
    for path, target in links.items():
        if not Path(os.path.realpath(path)).is_relative_to(folder):
            raise _Refusal(
                f"the link {path.relative_to(folder)} leads outside the tree, to {target}"
            )


def _within_limits(members: Iterator[_Member], limit: int) -> Iterator[_Member]:
    """By the declared sizes, which neither format's reader lets a member exceed."""
    size = 0
    for count, member in enumerate(members, 1):
        if count > MAX_ENTRIES:
            raise _Refusal(f"it holds more than the limit of {MAX_ENTRIES:,} files")
        if (size := size + member.size) > limit:
            raise _Refusal(f"it unpacks to more than the limit of {limit >> 20:,} MiB")
        yield member


def _members(archive: Path, limit: int) -> Iterator[_Member]:
    with archive.open("rb") as file:
        start = file.read(512)
    if start.startswith(b"PK"):
        return _zip_members(archive, limit)
    for magic, decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return _tar_members(decompressor(archive))
    if start[257:262] == b"ustar":
        return _tar_members(archive.open("rb"))
    raise _Refusal("it is neither a folder nor a .zip or .tar.gz archive")


def _zip_members(archive: Path, limit: int) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as file:
        entries = file.infolist()
        # The directory declares everything, so the limits can be checked before any work.
        list(_within_limits((_Member(e.filename, e.file_size) for e in entries), limit))
        for entry in entries:
            name = _zip_name(entry)
            if stat.S_ISLNK(entry.external_attr >> 16):
                with file.open(entry) as link:
                    yield _Member(name, symlink=os.fsdecode(link.read(_MAX_LINK_BYTES)))
            elif not name.endswith(("/", "\\")):
                yield _Member(name, entry.file_size, lambda entry=entry: file.open(entry))


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so."""
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


class _SmallReads:
    """tarfile reads an extended header whole, whatever size it claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_HEADER_BYTES:
            raise _Refusal(
                f"a header in it is larger than the limit of {_MAX_HEADER_BYTES >> 20} MiB"
            )
        return self._stream.read(size)


def _tar_members(stream: IO[bytes]) -> Iterator[_Member]:
    reader: Any = _SmallReads(stream)
    with stream, tarfile.open(fileobj=reader, mode="r:") as file:
        for entry in file:
            if entry.issym():
                yield _Member(entry.name, symlink=entry.linkname)
            elif entry.islnk():
                yield _Member(entry.name, hard_link=entry.linkname)
            elif entry.isfile():
                yield _Member(entry.name, entry.size, lambda entry=entry: file.extractfile(entry))
            else:
                yield _Member(entry.name, entry.size)
        # Only the end of a compressed stream shows that it was whole.
        reader.read(_MAX_HEADER_BYTES)
