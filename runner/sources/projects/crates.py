"""The crates of a Cargo project that offer a C library."""

import posixpath
from typing import Annotated

from pydantic import BaseModel, Field

from ....core.model import read_toml
from ..description import UnitOptions
from ..tree import CRATE, HEADER_SUFFIXES, Tree
from .survey import Configuration, Product, Unit


class _Target(BaseModel):
    name: str = ""
    kinds: Annotated[frozenset[str], Field(alias="crate-type")] = frozenset()


class _Manifest(BaseModel):
    package: _Target | None = None
    lib: _Target = _Target()


def configure(project: Tree, folder: str) -> Configuration:
    """Those at or below the folder that say so, or else the folder's own."""
    own = posixpath.normpath(posixpath.join(folder, CRATE))
    paths = [
        path
        for path, content in project.items()
        if path.startswith(own.removesuffix(CRATE)) and posixpath.basename(path) == CRATE
        if path.removesuffix(CRATE) + ".cargo-checksum.json" not in project
        if path == own or b"staticlib" in content or b"cdylib" in content
    ]
    manifests = {path: read_toml(_Manifest, project[path], path) for path in paths}
    chosen = [path for path in paths if manifests[path].lib.kinds & {"staticlib", "cdylib"}]
    products = (
        Product(package.name, (Unit(path, _with_headers(project, path)),), needs=())
        for path in chosen or paths
        if (package := manifests[path].package)
    )
    return Configuration(project, tuple(products))


def _with_headers(project: Tree, manifest: str) -> UnitOptions:
    start = manifest.removesuffix(CRATE)
    headers = (p for p in project if p.startswith(start) and p.endswith(HEADER_SUFFIXES))
    return UnitOptions(tuple(dict.fromkeys(posixpath.dirname(p) or "." for p in headers)))
