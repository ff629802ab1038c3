"""PQClean: crypto_sign/<scheme>/<implementation>, described by the scheme's META.yml."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, cast

import yaml
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from ....core.errors import InputError
from ....core.manifest import Claim, CpuFeature, KatVariant, Kind, ParameterSet, Scheme, Sha256
from ....core.model import MAX_DOCUMENT_BYTES, document_text, validate
from ....core.presets import PRESETS
from ....core.text import folded
from ....core.vectors.drbg import KatGenerator
from ..description import Implementation
from ..reader import SourceReader
from ..tree import Tree
from . import common_code, guesses
from .bare import BareLayout

META = "META.yml"

_MACHINE_FLAG = re.compile(r"-m(?!\w+=native).+")
"""A flag that names the host would build for more than the code requires."""
_LENGTHS = {
    "pk": "length_public_key",
    "sk": "length_secret_key",
    "sm": "length_signature",
    "ct": "length_ciphertext",
    "ss": "length_shared_secret",
}


class _Platform(BaseModel):
    architecture: str
    required_flags: tuple[CpuFeature, ...] = ()


class _Entry(BaseModel):
    name: str
    supported_platforms: tuple[_Platform, ...] = ()


class Meta(BaseModel):
    model_config = ConfigDict(alias_generator=folded, extra="allow")

    type: Kind
    claimed_nist_level: Annotated[int, Field(ge=1, le=5)] | None = None
    claimed_security: Claim | Literal["IND-CCA", "IND-1CCA"] | None = None
    length_public_key: NonNegativeInt | None = None
    length_secret_key: NonNegativeInt | None = None
    length_signature: NonNegativeInt | None = None
    length_ciphertext: NonNegativeInt | None = None
    length_shared_secret: NonNegativeInt | None = None
    nistkat_sha256: Sha256 | None = None
    nistkat_rng: KatGenerator = "nist"
    implementations: tuple[_Entry, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, document: object) -> object:
        """Case and punctuation do not count, or `nistkat_sha256` would lose its digest."""
        if not isinstance(document, dict):
            return document
        return {
            folded(str(key)): value for key, value in cast(dict[object, object], document).items()
        }

    @property
    def unread_answers(self) -> tuple[str, ...]:
        keys = (key for key in self.model_extra or {} if "kat" in key)
        return tuple(f"{META} has a key {key}, but pqrig reads only nistkat-sha256" for key in keys)

    def scheme(self, name: str) -> Scheme:
        interface, digest = PRESETS[self.type], self.nistkat_sha256
        lengths = {value: getattr(self, field) for value, field in _LENGTHS.items()}
        claim = self.claimed_security
        return Scheme(
            name=name,
            family=name,
            claim="IND-CCA2" if claim in ("IND-CCA", "IND-1CCA") else claim,
            interface=interface,
            parameters=ParameterSet(
                level=self.claimed_nist_level,
                sizes={v: size for v, size in lengths.items() if size and v in interface.values},
                kat_generator=self.nistkat_rng,
                kat={META: KatVariant(nistkat=digest)} if digest else {},
            ),
        )


def read_meta(reader: SourceReader, path: Path) -> Meta | None:
    if (data := reader.read(path, MAX_DOCUMENT_BYTES)) is None:
        return None
    text = document_text(data, str(path))
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):  # pyright: ignore
            raise InputError(f"{path}: aliases are not accepted, since they can expand without end")
        # Every scalar stays text, or a digest made of digits would be read as a number.
        document = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    return validate(Meta, document, str(path))


@dataclass(frozen=True)
class PqcleanLayout(BareLayout):
    checkouts: tuple[Path, ...]
    """PQClean's own, then those that hold it as a submodule."""

    @property
    def scheme_name(self) -> str:
        return self.folder.parent.name

    @cached_property
    def tree(self) -> Tree:
        return self.reader.flat_sources(self.folder)

    def reference(self) -> BareLayout | None:
        clean = self.folder.parent / "clean"
        if clean == self.folder or not (clean / "api.h").is_file():
            return None
        return replace(self, folder=clean)

    def describe(self) -> Implementation:
        guess = super().describe()
        if not (meta := read_meta(self.reader, self.folder.parent / META)):
            return guess
        processor = self._processor(meta) or guesses.Processor(
            guess.architecture, guess.requires, guess.unsupported
        )
        avx2 = "avx2" in processor.requires
        own_hash = (
            common_code.of_pqclean(self.reader, self.checkouts[0], avx2) if self.checkouts else {}
        )
        for checkout in self.checkouts[1:]:
            own_hash = own_hash | common_code.of_pqm4(self.reader, checkout)
        flags = guess.code.flags
        if processor.architecture == "x86":
            flags += tuple(filter(_MACHINE_FLAG.fullmatch, self.makefile().flags))
        return replace(
            guess,
            scheme=meta.scheme(self.scheme_name),
            code=replace(guess.code, flags=flags),
            architecture=processor.architecture,
            requires=processor.requires,
            unsupported=processor.unsupported,
            own_hash=own_hash,
            unread_answers=meta.unread_answers,
        )

    def _processor(self, meta: Meta) -> guesses.Processor | None:
        entries = (entry for entry in meta.implementations if entry.name == self.name)
        platforms = [platform for entry in entries for platform in entry.supported_platforms]
        for platform in platforms:
            if platform.architecture == "x86_64":
                return guesses.Processor("x86", platform.required_flags)
        if platforms:
            return guesses.Processor(unsupported=f"it is written for {platforms[0].architecture}")
        return None
