"""Archives and object files that come ready made."""

import os
import struct
from collections.abc import Iterator

from ...core.catalog import Architecture
from ...core.errors import InputError

_ARCHIVE, _THIN_ARCHIVE, _ELF = b"!<arch>\n", b"!<thin>\n", b"\x7fELF"
_MEMBER_HEADER = struct.Struct("16s32x10s2x")
_MACHINES: dict[bytes, Architecture] = {b"\x3e\0": "x86", b"\x28\0": "m4"}


def members(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """The object files, each under a name such as libx.a(y.o). The format is System V's."""
    if content.startswith(_ELF):
        yield name, content
        return
    if not content.startswith(_ARCHIVE):
        is_thin = content.startswith(_THIN_ARCHIVE)
        what = (
            "a thin archive, which only names its objects"
            if is_thin
            else "no ELF object or archive"
        )
        raise InputError(f"{name} is {what}")
    at, long_names = len(_ARCHIVE), b""
    while at + _MEMBER_HEADER.size <= len(content):
        label, size = (field.rstrip() for field in _MEMBER_HEADER.unpack_from(content, at))
        at += _MEMBER_HEADER.size
        if not size.isdigit() or at + int(size) > len(content):
            raise InputError(f"{name} is damaged, or was cut short")
        data, at = content[at : at + int(size)], at + int(size) + int(size) % 2
        if label == b"//":
            long_names = data
        elif data.startswith(_ELF):
            if label[1:].isdigit() and label.startswith(b"/"):
                label = long_names[int(label[1:]) :][:200].partition(b"\n")[0]
            yield f"{name}({os.fsdecode(label.rstrip(b'/'))})", data


def architecture_of(name: str, content: bytes) -> Architecture | None:
    """None if it is for some other processor."""
    first = next((data for _, data in members(name, content)), b"")
    return _MACHINES.get(first[18:20])
