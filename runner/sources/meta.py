"""META.yml, as PQClean has it, and *_META.yml, from which liboqs imports an implementation."""

from pathlib import Path
from typing import Annotated, Literal, cast

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from ...core.errors import InputError
from ...core.manifest import Claim, CpuFeature, KatVariant, Kind, ParameterSet, Scheme, Sha256
from ...core.model import MAX_DOCUMENT_BYTES, document_text, validate
from ...core.presets import PRESETS
from ...core.text import folded
from ...core.vectors.drbg import KatGenerator
from .layouts.guesses import Processor
from .reader import SourceReader

META = "META.yml"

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


class _Folded(BaseModel):
    model_config = ConfigDict(alias_generator=folded, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, document: object) -> object:
        """Case and punctuation do not count, or `nistkat_sha256` would lose its digest."""
        if not isinstance(document, dict):
            return document
        return {
            folded(str(key)): value for key, value in cast(dict[object, object], document).items()
        }


class _Parameters(_Folded):
    name: str = ""
    claimed_nist_level: Annotated[int, Field(ge=1, le=5)] | None = None
    claimed_security: Claim | Literal["IND-CCA", "IND-1CCA"] | None = None
    length_public_key: NonNegativeInt | None = None
    length_secret_key: NonNegativeInt | None = None
    length_signature: NonNegativeInt | None = None
    length_ciphertext: NonNegativeInt | None = None
    length_shared_secret: NonNegativeInt | None = None
    nistkat_sha256: Sha256 | None = None
    nistkat_rng: KatGenerator = "nist"

    def parameters(self, kind: Kind, file: str) -> ParameterSet:
        digest, values = self.nistkat_sha256, PRESETS[kind].values
        lengths = {value: getattr(self, field) for value, field in _LENGTHS.items()}
        return ParameterSet(
            level=self.claimed_nist_level,
            sizes={value: size for value, size in lengths.items() if size and value in values},
            kat_generator=self.nistkat_rng,
            kat={file: KatVariant(nistkat=digest)} if digest else {},
        )

    @property
    def claim(self) -> Claim | None:
        claim = self.claimed_security
        return "IND-CCA2" if claim in ("IND-CCA", "IND-1CCA") else claim


class Entry(_Parameters):
    """An implementation, or common code. Some projects list their parameter sets in this way."""

    supported_platforms: tuple[_Platform, ...] | Literal["all"] = "all"
    folder_name: str | None = None
    sources: str = ""
    compile_opts: str = ""
    common_dep: str = ""
    signature_keypair: str = ""

    @property
    def processor(self) -> Processor | None:
        platforms = () if self.supported_platforms == "all" else self.supported_platforms
        for platform in platforms:
            if platform.architecture == "x86_64":
                return Processor("x86", platform.required_flags)
        if platforms:
            return Processor(unsupported=f"it is written for {platforms[0].architecture}")
        return None


class Commons(_Folded):
    commons: tuple[Entry, ...] = ()


class Meta(_Parameters):
    type: Kind
    implementations: tuple[Entry, ...] = ()

    @property
    def unread_answers(self) -> tuple[str, ...]:
        keys = (key for key in self.model_extra or {} if "kat" in key)
        return tuple(f"{META} has a key {key}, but pqrig reads only nistkat-sha256" for key in keys)

    def scheme(self, name: str) -> Scheme:
        interface, parameters = PRESETS[self.type], self.parameters(self.type, META)
        return Scheme(
            name=name, family=name, claim=self.claim, interface=interface, parameters=parameters
        )


def read_meta(reader: SourceReader, path: Path) -> Meta | None:
    document = read_yaml(reader, path)
    return None if document is None else validate(Meta, document, str(path))


def read_yaml(reader: SourceReader, path: Path) -> object:
    """None if there is no such file."""
    import yaml  # slow to load, and most subjects have none

    if (data := reader.read(path, MAX_DOCUMENT_BYTES)) is None:
        return None
    text = document_text(data, str(path))
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):  # pyright: ignore
            raise InputError(f"{path}: aliases are not accepted, since they can expand without end")
        # Every scalar stays text, or a digest made of digits would be read as a number.
        return yaml.load(text, yaml.BaseLoader) or ""
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
