"""Finding the implementations under a folder, and the reference of each."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...core.errors import InputError
from . import answer_files, bundled, overrides
from .description import Implementation
from .layouts import family
from .layouts.bare import API_FOLDERS, BareLayout
from .layouts.recognise import recognise
from .reader import ReadLog, SourceReader

Filter = Callable[..., bool]
"""Whether any of an implementation's labels is wanted."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Candidate:
    """Only those that pass the filter are read."""

    label: str
    path: str
    describe: Callable[[], Implementation]


def discover(
    top: Path, boundary: Path | None, wanted: Filter, scheme: str | None, read_log: ReadLog | None
) -> Iterator[tuple[str | None, Implementation]]:
    """Each with the label that picks it out, if there are several.

    A folder may draw on the checkout around it, though never on anything above `boundary`.
    """
    candidates = list(_candidates(top, boundary, scheme, read_log))
    if not candidates:
        raise InputError(
            f"found no implementation in {top}\n"
            "pqrig looks, at any depth, for a folder with an api.h (as in pqm4, mupq, PQClean, "
            f"SUPERCOP and NIST packages), a {overrides.FILE} or a {bundled.MANIFEST}. Add an "
            "api.h that defines CRYPTO_PUBLICKEYBYTES, CRYPTO_SECRETKEYBYTES and CRYPTO_BYTES and "
            "declares crypto_sign_keypair, crypto_sign and crypto_sign_open, or a "
            f'{overrides.FILE} with headers = ["yours.h"].'
        )
    uses = Counter(candidate.label.casefold() for candidate in candidates)
    for candidate in candidates:
        labels = [
            candidate.label,
            *([candidate.path] if uses[candidate.label.casefold()] > 1 else []),
        ]
        if not wanted(*labels):
            continue
        implementation = candidate.describe()
        if len(candidates) == 1 and implementation.unsupported:
            raise InputError(f"{top}: {implementation.unsupported}")
        if read_log:
            read_log.labels.append(candidate.label)
        yield labels[-1] if len(candidates) > 1 else None, implementation


def _candidates(
    top: Path, boundary: Path | None, scheme: str | None, read_log: ReadLog | None
) -> Iterator[_Candidate]:
    def members(folder: Path, only: str | None) -> Iterator[_Candidate]:
        for member in family.describe(SourceReader((boundary or folder,), read_log), folder, only):
            path = f"{folder.name}/{member.label}"
            yield _Candidate(
                member.label, path, partial(_bind_bundled, member, [member.scheme.name], scheme)
            )

    if not boundary and family.lists(top.parent, top.name):
        yield from members(top.parent, top.name)
        return
    reader = SourceReader((boundary or top,), read_log)
    for folder, folders, files in reader.walk(top):
        # SUPERCOP's other operations (crypto_hash and so on) have an api.h too.
        if any(name in API_FOLDERS for name in folders):
            folders[:] = [f for f in folders if f in API_FOLDERS or not f.startswith("crypto_")]
        if bundled.MANIFEST in files:
            logger.debug("%s is a family, since it has a %s", folder, bundled.MANIFEST)
            folders.clear()
            yield from members(folder, None)
        elif "api.h" in files or _names_headers(reader, folder, files):
            layout = recognise(reader, folder, boundary)
            path = f"./{folder.relative_to(top).as_posix()}"
            yield _Candidate(layout.label, path, partial(_describe, layout, scheme))


def _names_headers(reader: SourceReader, folder: Path, files: Sequence[str]) -> bool:
    return overrides.FILE in files and bool(overrides.read_overrides(reader, folder).headers)


def _describe(
    layout: BareLayout, scheme: str | None, with_reference: bool = True
) -> Implementation:
    settings = layout.overrides
    implementation = overrides.apply(settings, layout.describe(), layout.folder)
    vectors, unread = answer_files.find(layout)
    unread_answers = (*implementation.unread_answers, *unread)
    implementation = replace(implementation, vectors=vectors, unread_answers=unread_answers)
    if settings.scheme and not bundled.of_set(settings.scheme):
        renamed = {"name": settings.scheme, "family": settings.scheme}
        implementation = replace(
            implementation, scheme=implementation.scheme.model_copy(update=renamed)
        )
    names = [settings.scheme] if settings.scheme else [layout.scheme_name, layout.algorithm_name]
    bound = _bind_bundled(implementation, names, scheme)
    # A bundled scheme may have operations of its own.
    overrides.require_known_operations(settings, bound.scheme.interface, layout.folder)
    logger.debug("%s compiles %s", bound.label, ", ".join(bound.code.units))
    why = "as declared" if bound.declares_features else "going by its name and its sources"
    logger.debug(
        "%s requires %s, %s", bound.label, ", ".join(bound.requires) or "no extension", why
    )
    for file in bound.vectors:
        logger.debug("%s has the known answers %s", bound.label, file.name)
    if bound.reference or not with_reference or not (sibling := layout.reference()):
        return bound
    reference = _describe(sibling, "none", with_reference=False)
    # Known answers of its own show that it is a variant, which its sibling need not match.
    if implementation.vectors and implementation.vectors != reference.vectors:
        logger.debug(
            "%s has no reference: %s has other known answers", bound.label, reference.label
        )
        return bound
    logger.debug("the reference of %s is its portable sibling, %s", bound.label, reference.label)
    return replace(bound, reference=reference)


def _bind_bundled(
    implementation: Implementation, names: Sequence[str], chosen: str | None
) -> Implementation:
    """Code for a scheme that we know gets that scheme's known answers and reference."""
    if chosen:
        names = [] if chosen == "none" else [chosen]
    for name in filter(None, names):
        reference = next((each for each in bundled.of_set(name) if not each.reference), None)
        if reference:
            reason = f"--scheme names {name}" if chosen else f"its scheme is named {name}"
            label = implementation.label
            logger.debug("the reference of %s is %s, since %s", label, reference.label, reason)
            return bind_reference(reference, implementation)
    logger.debug("%s is of no bundled scheme", implementation.label)
    return implementation


def bind_reference(reference: Implementation, implementation: Implementation) -> Implementation:
    theirs, ours = implementation.scheme.interface, reference.scheme.interface
    if theirs.kind != ours.kind:
        raise InputError(
            f"{implementation.label} is a {theirs.kind}, "
            f"but {reference.scheme.name} is a {ours.kind}"
        )
    interface = theirs.extended(ours.values, ours.operations)
    scheme = reference.scheme.model_copy(update={"interface": interface})
    vectors = tuple(dict.fromkeys((*reference.vectors, *implementation.vectors)))
    return replace(implementation, scheme=scheme, reference=reference, vectors=vectors)
