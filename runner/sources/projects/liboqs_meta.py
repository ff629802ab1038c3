"""The implementations that *_META.yml files list, as if a build system had."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ....core.errors import InputError
from ....core.model import validate
from ..meta import META, Commons, Entry, Meta, read_yaml
from ..reader import SourceReader, included_names
from ..tree import UNIT_SUFFIXES, Tree
from ..x86_features import enabling
from .arguments import locator, unit_options
from .survey import Configuration, Product, Unit

SUFFIX = f"_{META}"

_FRAMEWORK = "pqrig-liboqs"
"""The folder, among the sources, of the headers that liboqs would supply."""
_HEADERS = {
    f"{_FRAMEWORK}/{folder}{name}": content
    for folder in ("", "oqs/")
    for name, content in Tree.of_own_folder(
        Path(__file__).parent / "liboqs_headers" / folder
    ).items()
}


def configure(reader: SourceReader, paths: Sequence[Path], project: Tree) -> Configuration:
    """Only the listed files count, since liboqs replaces the others, such as the hash code."""
    metas: list[Meta] = []
    commons: dict[str, Entry] = {}
    for path in paths:
        document = read_yaml(reader, path)
        if shared := validate(Commons, document, str(path)).commons:
            commons |= {entry.name: entry for entry in shared}
        else:
            metas.append(validate(Meta, document, str(path)))
    files = dict(_HEADERS)
    products: list[Product] = []
    for meta in metas:
        for entry in (each for each in meta.implementations if each.sources):
            parts = [
                entry,
                *(commons[name] for name in entry.common_dep.split() if name in commons),
            ]
            listed = {path: project[path] for part in parts for path in _listed(part, project)}
            files |= listed
            products.append(_product(f"{meta.name}/{entry.name}", entry, Tree(listed)))
    return Configuration(Tree(files), tuple(products))


def _folder(entry: Entry) -> str:
    return entry.folder_name or entry.name


def _listed(entry: Entry, project: Tree) -> Iterator[str]:
    for name in entry.sources.split():
        path = posixpath.normpath(posixpath.join(_folder(entry), name))
        yield from [path] if path in project else (p for p in project if p.startswith(f"{path}/"))


def _product(name: str, entry: Entry, tree: Tree) -> Product:
    """liboqs may put all of the files in one folder, so each header's folder is searched."""
    try:
        # Quotation marks in these options are the compiler's, not a shell's.
        words = shlex.split(entry.compile_opts.replace('"', '\\"'))
    except ValueError as error:
        raise InputError(f"{name}: compile_opts: {error}") from None
    options = unit_options(words, locator(_folder(entry)))
    folders = (posixpath.dirname(path) or "." for path in tree if not path.endswith(UNIT_SUFFIXES))
    processor = entry.processor
    options = replace(
        options,
        include=tuple(dict.fromkeys([*options.include, _folder(entry), *folders, _FRAMEWORK])),
        flags=(*options.flags, *enabling(processor.requires if processor else ())),
    )
    parts = {name for content in tree.values() for name in included_names(content)}
    units = (Unit(p, options) for p in tree.units if posixpath.basename(p) not in parts)
    return Product(
        name, tuple(units), needs=(), processor=processor, keygen=entry.signature_keypair
    )
