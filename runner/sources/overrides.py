"""pqrig.toml: what cannot be guessed about a folder."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

import tomli_w
from pydantic import Field

from ...core.catalog import Architecture
from ...core.errors import InputError
from ...core.manifest import Claim, CpuFeature, Define, Kind, ParameterSet
from ...core.model import MAX_DOCUMENT_BYTES, read_toml
from ...core.operations import Interface, Name
from ...core.secrecy import BuildName, SecretLayout, Span, Waivers
from .description import Implementation
from .makefile import SAFE_FLAG
from .reader import SourceReader

FILE = "pqrig.toml"

_Label = Annotated[str, Field(min_length=1, max_length=100)]
_Relative = Annotated[str, Field(pattern=r'^[^/"\x00-\x1f][^"\x00-\x1f]*$')]

logger = logging.getLogger(__name__)


class Overrides(Waivers):
    name: _Label | None = None
    scheme: _Label | None = None
    kind: Kind | None = None
    claim: Claim | None = None
    architecture: Architecture | Literal["portable"] | None = None
    requires: tuple[CpuFeature, ...] | None = None
    sources: tuple[_Relative, ...] | None = None
    exclude: tuple[_Relative, ...] = ()
    hash_sources: tuple[_Relative, ...] | None = None
    include: tuple[_Relative, ...] = ()
    defines: tuple[Define, ...] | None = None
    flags: tuple[Annotated[str, Field(pattern=SAFE_FLAG)], ...] = ()
    headers: Annotated[tuple[_Relative, ...], Field(min_length=1)] | None = None
    namespace: Annotated[str, Field(pattern=r"^([A-Za-z_]\w*)?$")] | None = None
    operations: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    in_place: bool | None = None
    alignment: Literal[1, 2, 4, 8, 16, 32, 64] | None = None
    stack_mib: Annotated[int, Field(ge=1, le=256)] | None = None
    large: bool | None = None
    if_room: tuple[Name, ...] | None = None
    constant_time: bool | tuple[Name, ...] | None = None
    constant_time_builds: tuple[BuildName, ...] | None = None
    wipes: bool | None = None
    padding: Mapping[Name, tuple[Span, ...]] = Field(default_factory=dict[str, tuple[Span, ...]])
    secrets: Mapping[Name, SecretLayout] = Field(default_factory=dict[str, SecretLayout])
    deterministic_encryption: bool = False
    kat: _Relative | None = None


def read_overrides(reader: SourceReader, folder: Path) -> Overrides:
    """From the folder and those above it within the tree. The nearest file wins, key by key."""
    merged = Overrides()
    for place in reversed([p for p in (folder, *folder.parents) if reader.contains(p / FILE)]):
        if (data := reader.read(place / FILE, MAX_DOCUMENT_BYTES)) is not None:
            found = read_toml(Overrides, data, str(place / FILE))
            logger.debug("%s sets %s", place / FILE, ", ".join(sorted(found.model_fields_set)))
            merged = merged.model_copy(
                update={key: getattr(found, key) for key in found.model_fields_set}
            )
    return merged


def require_known_operations(overrides: Overrides, interface: Interface, folder: Path) -> None:
    claimed = overrides.constant_time if isinstance(overrides.constant_time, tuple) else ()
    for operation in (*(overrides.operations or ()), *(overrides.if_room or ()), *claimed):
        if operation not in interface.operations:
            known = ", ".join(interface.operations)
            raise InputError(f"{folder}: {FILE}: unknown operation {operation}; there are: {known}")


def apply(overrides: Overrides, guess: Implementation, folder: Path) -> Implementation:
    code, interface = guess.code, guess.scheme.interface

    def matching(patterns: tuple[str, ...]) -> list[str]:
        for pattern in patterns:
            if not any(fnmatchcase(unit, pattern) for unit in code.tree.units):
                raise InputError(f"{folder}: {FILE} names {pattern}, but no source matches it")
        return [unit for unit in code.tree.units if any(fnmatchcase(unit, p) for p in patterns)]

    units = code.units if overrides.sources is None else matching(overrides.sources)
    excluded = matching(overrides.exclude)
    api_keys = {"headers", "namespace", "operations", "in_place", "alignment"}
    own_keys = {"name", "requires", "stack_mib", "large", "if_room"}
    own_keys |= {"constant_time", "constant_time_builds", "wipes"}
    result = replace(
        guess,
        code=replace(
            code,
            units=tuple(unit for unit in units if unit not in excluded),
            include=(*overrides.include, *code.include),
            flags=(*code.flags, *overrides.flags),
        ),
        api=replace(guess.api, **overrides.model_dump(include=api_keys, exclude_none=True)),
        **overrides.model_dump(include=own_keys, exclude_none=True),
        waivers=Waivers() + overrides,
        settings_folder=folder,
    )
    if overrides.hash_sources is not None:
        result = replace(result, hash_sources=tuple(matching(overrides.hash_sources)))
    if overrides.requires is not None:
        result = replace(result, declares_features=True)
    if overrides.architecture:
        architecture = None if overrides.architecture == "portable" else overrides.architecture
        result = replace(result, architecture=architecture, unsupported=None)
    if unknown := overrides.secrets.keys() - interface.values.keys():
        raise InputError(f"{folder}: {FILE}: secrets.{min(unknown)} is not a value of this scheme")
    if unknown := overrides.padding.keys() - {*interface.paddable}:
        known = ", ".join(interface.paddable)
        raise InputError(
            f"{folder}: {FILE}: unknown key padding.{min(unknown)}; there are: {known}"
        )
    layouts = {name: getattr(overrides, name) for name in ParameterSet.EXCUSES}
    parameters = guess.scheme.parameters.model_copy(update=layouts)
    changes = {"parameters": parameters, "claim": overrides.claim or guess.scheme.claim}
    return replace(result, scheme=guess.scheme.model_copy(update=changes))


def waivers_as_toml(waivers: Waivers) -> str:
    """Each as a table of its own, so that more can be appended to the file."""
    return "".join(
        f"\n[[{key}]]\n{tomli_w.dumps(entry)}"
        for key, entries in waivers.model_dump(exclude_unset=True, exclude_none=True).items()
        for entry in entries
    )
