"""A zip file from which someone else can remake some tables.

It holds their description, their figures, the runs behind those with every sample, and the sources
of all code that pqrig does not ship.
"""

import glob
import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from ..core.errors import InputError
from ..core.model import Record, validate
from ..core.results import Run
from ..db.transfer import upgrade, write_runs
from ..runner.sources.packing import pack
from .cells import Filled
from .description import Description, Word
from .formats import SUFFIXES, WRITERS
from .paper import Figure, Paper
from .sources import Checkout, Role

_MANIFEST = "bundle.json"
_MAX_MANIFEST_BYTES, _MAX_CODE_BYTES = 64 << 20, 1 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, RuntimeError)
_README = """\
These tables were made by pqrig {version}. To measure them again, and see yours beside them:

    pqrig reproduce THIS-FILE.zip

tables.*          the tables, as text, Markdown, LaTeX and CSV
bundle.json       their description, their cells, and where each figure came from
runs.jsonl        every run that they cite, with its samples; `pqrig import` reads it
code/             the sources of any code that pqrig does not ship
description.toml  the description as it was written, if it was a file; figures.csv goes with it
"""


class _PackedCode(Record):
    role: Role
    folder: Word | None
    name: Annotated[str, Field(pattern=r"^[^/\x00]{1,200}$")]
    only: tuple[str, ...]


class _Manifest(Record):
    format: Literal[1]
    pqrig: str
    description: Description
    figures: tuple[Figure, ...]
    code: tuple[_PackedCode, ...] = Field(max_length=200)
    filled: Filled


@dataclass(frozen=True)
class Bundle:
    paper: Paper
    filled: Filled
    checkouts: Sequence[Checkout]


def packed(
    paper: Paper, filled: Filled, runs: Sequence[Run], checkouts: Sequence[Checkout]
) -> bytes:
    """`runs` are those that `filled` cites, with their samples."""
    files: dict[str, str | bytes] = {"README.txt": _README.format(version=version("pqrig"))}
    files |= {f"tables.{SUFFIXES[name]}": write(filled) for name, write in WRITERS.items()}
    files |= paper.files
    write_runs(runs, export := io.BytesIO())
    files["runs.jsonl"] = export.getvalue()
    code: list[_PackedCode] = []
    for number, checkout in enumerate(each for each in checkouts if each.used):
        package = pack(
            Path(checkout.path), [glob.escape(labels[-1]) for labels in checkout.used], None
        )
        files[f"code/{number}/{package.name}"] = package.data
        code.append(
            _PackedCode(
                role=checkout.role, folder=checkout.folder, name=package.name, only=package.only
            )
        )
    manifest = _Manifest(
        format=1,
        pqrig=version("pqrig"),
        description=paper.description,
        figures=tuple(paper.figures),
        code=tuple(code),
        filled=filled,
    )
    files[_MANIFEST] = manifest.model_dump_json(indent=1, exclude_defaults=True)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def open_bundle(path: Path) -> Generator[Bundle]:
    """Its code is unpacked for as long as it is open. It can name no folder outside itself."""
    with tempfile.TemporaryDirectory(prefix="pqrig-") as scratch:
        manifest, archives = _unpack(path, Path(scratch))
        checkouts = [
            Checkout(each.role, str(archive), each.folder, each.only)
            for each, archive in zip(manifest.code, archives, strict=True)
        ]
        paper = Paper(manifest.filled.name, manifest.description, manifest.figures)
        runs = tuple(map(upgrade, manifest.filled.runs))
        yield Bundle(paper, manifest.filled.model_copy(update={"runs": runs}), checkouts)


def _unpack(path: Path, scratch: Path) -> tuple[_Manifest, list[Path]]:
    try:
        with zipfile.ZipFile(path) as archive:
            document: Mapping[str, Any] = {
                **json.loads(_member(archive, _MANIFEST, _MAX_MANIFEST_BYTES))
            }
            if document.get("format") != 1:
                raise InputError(f"{path}: written by a newer pqrig")
            manifest = validate(_Manifest, document, str(path))
            paths, room = list[Path](), _MAX_CODE_BYTES
            for number, each in enumerate(manifest.code):
                content = _member(archive, f"code/{number}/{each.name}", room)
                room -= len(content)
                paths.append(scratch / str(number) / each.name)
                paths[-1].parent.mkdir()
                paths[-1].write_bytes(content)
            return manifest, paths
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is no bundle from pqrig, or is damaged: {error}") from None


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"it has no {name}")
    if archive.getinfo(name).file_size > limit:
        raise ValueError(f"{name} is larger than the limit of {limit >> 20} MiB")
    with archive.open(name) as member:
        return member.read(limit)
