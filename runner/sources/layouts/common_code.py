"""The hash library that a checkout shares among its implementations."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath

from ....core.catalog import CPUS, Architecture
from .. import bundled
from ..description import Code, HashLibrary
from ..makefile import linked_words, variable_words
from ..reader import SourceReader
from ..tree import Tree

_ALWAYS_OURS = ("crypto_declassify.h",)
"""Theirs is an empty macro; ours is a function that a taint check can see."""
_FILLED_IN = ("randombytes.h", "compat.h")
"""Links into a submodule, which may not be checked out."""
_GENERATORS = ("randombytes", "rng.")


def _library(name: str, tree: Tree, units: Sequence[str], include: Sequence[str]) -> HashLibrary:
    ours = bundled.hash_library("x86", avx2=False).code.tree
    files = {path: tree[path] for path in tree if PurePosixPath(path).name not in _ALWAYS_OURS}
    present = {PurePosixPath(path).name for path in files}
    files |= {name: ours[name] for name in (*_ALWAYS_OURS, *_FILLED_IN) if name not in present}
    # A folder from `pqrig new` includes these, wherever it is put.
    shared = {**ours, **bundled.hash_library("m4", avx2=False).code.tree}
    files |= {name: text for name, text in shared.items() if name.startswith("pqrig_")}
    kept = tuple(unit for unit in units if unit in files)
    files = {path: text for path, text in files.items() if path in kept or path not in tree.units}
    irreplaceable = tuple(p for p in files if "seedexpander" in p or "keccak4x/" in p)
    return HashLibrary(name, Code(Tree(files), kept, (*include, ".")), irreplaceable)


def _under(prefix: str, tree: Tree) -> dict[str, bytes]:
    return {f"{prefix}/{path}": content for path, content in tree.items()}


@lru_cache(maxsize=4)
def of_pqclean(reader: SourceReader, checkout: Path, avx2: bool) -> dict[Architecture, HashLibrary]:
    common = checkout / "common"
    tree = reader.flat_sources(common)
    if "fips202.h" not in tree:
        return {}
    if avx2:
        tree = Tree({**tree, **_under("keccak4x", reader.flat_sources(common / "keccak4x"))})
    units = [unit for unit in tree.units if not unit.startswith("randombytes")]
    return dict.fromkeys(CPUS, _library("PQClean", tree, units, ["keccak4x"] if avx2 else []))


@lru_cache(maxsize=4)
def of_mupq(reader: SourceReader, checkout: Path) -> dict[Architecture, HashLibrary]:
    tree = reader.flat_sources(checkout / "common")
    if "fips202.h" not in tree or "keccakf1600.c" not in tree:
        return {}
    # Its AES and SHA-512 rest on assembly that only pqm4 has.
    ours = bundled.hash_library("x86", avx2=False).code.tree
    files = {name: ours[name] for name in ours if name.endswith(".h")} | dict(tree)
    files |= {name: ours[name] for name in ours if name.startswith(("aes", "sha2"))}
    library = _library("mupq with pqrig's AES and SHA-2", Tree(files), Tree(files).units, [])
    return dict.fromkeys(CPUS, library)


@lru_cache(maxsize=4)
def of_pqm4(reader: SourceReader, checkout: Path) -> dict[Architecture, HashLibrary]:
    folders = ("common", "mupq/common")
    units = variable_words(reader.text(checkout / "mk" / "crypto.mk"), "SYMCRYPTO_SRC")
    tree = Tree(
        item
        for name in folders
        for item in _under(name, reader.flat_sources(checkout / name)).items()
    )
    if not units or "mupq/common/fips202.h" not in tree:
        return {}
    return {"m4": _library("pqm4", tree, units, folders)}


def of_makefile(
    reader: SourceReader, folder: Path, checkout: Path
) -> dict[Architecture, HashLibrary]:
    """What the folder's Makefile links from the checkout's common folder, as KpqClean's do.

    An object file that it names is made afresh from the source beside it.
    """
    common = checkout / "common"
    words = linked_words(reader.text(folder / "Makefile"))
    paths = (Path(os.path.normpath(folder / word)) for word in words)
    stems = {str(p.relative_to(common).with_suffix("")) for p in paths if common in p.parents}
    if not stems:
        return {}
    tree = reader.nested_sources(common)
    units = [
        unit
        for unit in tree.units
        if unit.rpartition(".")[0] in stems and not unit.startswith(_GENERATORS)
    ]
    return dict.fromkeys(CPUS, _library("its checkout's", tree, units, []))


def of_checkouts(
    reader: SourceReader, checkouts: Sequence[Path]
) -> dict[Architecture, HashLibrary]:
    """As pqm4 builds: its assembly on the M4, and mupq's C on a host."""
    libraries: dict[Architecture, HashLibrary] = {}
    for checkout in checkouts:
        libraries |= of_mupq(reader, checkout) or of_mupq(reader, checkout / "mupq")
        libraries |= of_pqm4(reader, checkout)
    return libraries
