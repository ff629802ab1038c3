"""A project's products, from the reply of CMake's file API (cmake-file-api(7), codemodel 2)."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from ..sources.projects.arguments import Locator, paired, unit_options
from ..sources.projects.survey import Product, Unit


class _Fragment(BaseModel):
    fragment: str


class _Define(BaseModel):
    define: str


class _File(BaseModel):
    path: str


class _Group(BaseModel):
    fragments: Annotated[list[_Fragment], Field(alias="compileCommandFragments")] = []
    defines: list[_Define] = []
    includes: list[_File] = []
    sources: Annotated[list[int], Field(alias="sourceIndexes")]


class _Link(BaseModel):
    fragments: Annotated[list[_Fragment], Field(alias="commandFragments")] = []


class _Dependency(BaseModel):
    id: str


class _Target(BaseModel):
    name: str
    id: str
    type: str
    sources: list[_File] = []
    groups: Annotated[list[_Group], Field(alias="compileGroups")] = []
    dependencies: list[_Dependency] = []
    link: _Link = _Link()


def products(reply: Mapping[str, bytes], locate: Locator) -> list[Product]:
    """`reply` has the files by their names. Raises ValueError or IndexError if one is damaged."""
    files = (content for name, content in reply.items() if name.startswith("target-"))
    targets = sorted(map(_Target.model_validate_json, files), key=lambda target: target.name)
    libraries = {each.id: each.name for each in targets if each.type.endswith("_LIBRARY")}
    found: list[Product] = []
    for target in targets:
        needs = tuple(libraries[each.id] for each in target.dependencies if each.id in libraries)
        linked = list(paired(_words(target.link.fragments)))
        archives = (
            locate(path) for _, path in linked if path.startswith("/") and path.endswith(".a")
        )
        # What an object library needs shows only in the targets that take its objects.
        is_whole = target.type != "OBJECT_LIBRARY" and (needs or target.type == "EXECUTABLE")
        found.append(
            Product(
                target.name,
                (*_units(target, locate), *map(Unit, filter(None, archives))),
                is_library=target.id in libraries,
                needs=needs if is_whole else None,
                libraries=tuple(name for option, name in linked if option == "-l"),
            )
        )
    return found


def _words(fragments: list[_Fragment]) -> list[str]:
    return [word for each in fragments for word in shlex.split(each.fragment)]


def _units(target: _Target, locate: Locator) -> Iterator[Unit]:
    for group in target.groups:
        words = [f"-D{each.define}" for each in group.defines]
        words += (f"-I{each.path}" for each in group.includes)
        options = unit_options([*words, *_words(group.fragments)], locate)
        paths = (locate(target.sources[index].path) for index in group.sources)
        yield from (Unit(path, options) for path in paths if path)
