"""Which files of known answers are a folder's own. None is passed over in silence."""

import re
from pathlib import Path

from ...core.errors import InputError
from ...core.text import decode, folded
from ...core.vectors import VectorFile
from ...core.vectors.rsp import MAX_RSP_BYTES
from . import overrides
from .layouts.bare import BareLayout

_BEGINNING_BYTES = 4096
_OTHER_KIND = re.compile(r"^\s*(?:\[.*\]|(?:len|md|output|key|iv)\s*=)", re.I | re.M)
"""NIST's vectors for hashes and ciphers end in .rsp too."""


def find(layout: BareLayout) -> tuple[tuple[VectorFile, ...], list[str]]:
    """The files to run, and for each other one why it is left out."""
    if named := layout.overrides.kat:
        return (_read(layout, layout.folder / named, f"{overrides.FILE} names {named}, which"),), []
    beginnings = {
        path: decode(layout.reader.beginning(path, _BEGINNING_BYTES))
        for path in layout.vector_paths()
    }
    names = {folded(each) for each in (layout.scheme_name, layout.algorithm_name)} - {""}
    headings = {
        path: folded(text.partition("\n")[0])
        for path, text in beginnings.items()
        if text.startswith("#")
    }
    is_one_named = not names.isdisjoint(headings.values())
    files: dict[bytes, VectorFile] = {}
    left_out: list[str] = []
    for path, text in beginnings.items():
        if _OTHER_KIND.search(text):
            left_out.append(f"{path.name} is left out, since it is for a hash or a cipher")
        elif is_one_named and headings.get(path, "") not in (*names, ""):
            left_out.append(f"{path.name} is left out, since its heading names another scheme")
        else:
            file = _read(layout, path, path.name)
            files.setdefault(file.data, file)
    return tuple(files.values()), left_out


def _read(layout: BareLayout, path: Path, subject: str) -> VectorFile:
    if (data := layout.reader.read(path, MAX_RSP_BYTES)) is None:
        raise InputError(f"{layout.folder}: {subject} is missing")
    return VectorFile(path.name, data)
