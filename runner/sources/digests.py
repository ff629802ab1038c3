"""The digests of known answers that a project keeps, and the names of its parameter sets."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, RootModel

from ...core.errors import InputError
from ...core.manifest import Claim, KatVariant, ParameterSet, Sha256
from ...core.model import MAX_DOCUMENT_BYTES, document_text, validate
from ...core.text import excerpt, folded
from ...core.vectors.rsp import NIST_CASES
from .meta import META, read_meta
from .reader import SourceReader

_LIBOQS_LIST = "kats.json"
_SUM = re.compile(r"^([0-9a-fA-F]{64})[ \t]+\*?(.+?)\s*$", re.M)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listed:
    """What one file says of one parameter set."""

    name: str
    parameters: ParameterSet
    claim: Claim | None = None
    damage: str = ""
    """Why the file could not be read, so that it may have been any set's."""


class _LiboqsDigests(BaseModel):
    single: Sha256
    all: Sha256 | None = None


def is_list(name: str) -> bool:
    return name.endswith(META) or name == _LIBOQS_LIST or name.upper().startswith("SHA256SUM")


def read_lists(reader: SourceReader, paths: Iterable[Path]) -> list[Listed]:
    """A file of such a name may well be for something else, and is then passed over."""
    listed: list[Listed] = []
    for path in paths:
        read = _of_liboqs if path.name == _LIBOQS_LIST else _of_sums
        try:
            listed += (_of_meta if path.name.endswith(META) else read)(reader, path)
        except InputError as error:
            if re.search(r'nist.?kat|"single"', reader.text(path), re.I):
                listed.append(Listed("", ParameterSet(), damage=excerpt(str(error), 1)))
            logger.debug("%s lists no known answers: %s", path, error)
    return listed


def _of_meta(reader: SourceReader, path: Path) -> Iterator[Listed]:
    meta = read_meta(reader, path)
    for each in (meta, *meta.implementations) if meta else ():
        assert meta
        parameters = each.parameters(meta.type, path.name)
        if parameters.kat or (each.name and parameters.sizes):
            yield Listed(each.name or path.name.removesuffix(f"_{META}"), parameters, each.claim)


def _of_liboqs(reader: SourceReader, path: Path) -> Iterator[Listed]:
    text = document_text(reader.read(path, MAX_DOCUMENT_BYTES) or b"", str(path))
    try:
        document = RootModel[dict[str, object]].model_validate_json(text).root
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {excerpt(str(error), 2)}") from None
    for name, entry in document.items():
        digests = validate(_LiboqsDigests, entry, str(path))
        files = {NIST_CASES: digests.all} if digests.all else {}
        variant = KatVariant(nistkat=digests.single, files=files)
        yield Listed(name, ParameterSet(kat={path.name: variant}))


def _of_sums(reader: SourceReader, path: Path) -> Iterator[Listed]:
    """A line names a .rsp file, or just the parameter set."""
    text = document_text(reader.read(path, MAX_DOCUMENT_BYTES) or b"", str(path))
    for digest, name in _SUM.findall(text):
        is_of_a_file = PurePosixPath(name).suffix[1:].isalpha() or (path.parent / name).is_file()
        if name.endswith(".rsp") or not is_of_a_file:
            variant = KatVariant(files={NIST_CASES: digest})
            stem = re.sub(r"^\./|PQC(sign|kem)KAT_(\d+_)?|\.rsp$", "", name)
            yield Listed(stem, ParameterSet(kat={"SHA256SUMS": variant}))


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def named_in(clue: str, names: Collection[str]) -> str | None:
    """The longest of the names that some words of the clue spell, one after another."""
    parts = words(clue)[:20]
    spelt = {"".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)}
    return max((n for n in names if folded(n) in spelt and not n.isdigit()), key=len, default=None)


def spelt_by(clues: Iterable[str], names: Collection[str]) -> str | None:
    """The only longest name whose words are all among those of the clues."""
    known = {word for clue in clues for word in words(clue)}
    fitting = {name: len(own) for name in names if len(own := {*words(name)}) > 1 and own <= known}
    longest = [name for name, count in fitting.items() if count == max(fitting.values())]
    return longest[0] if len(longest) == 1 else None
