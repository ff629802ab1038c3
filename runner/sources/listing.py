"""What the service needs to know of the implementations in an upload."""

import zlib
from collections.abc import Iterable
from itertools import islice

from ...core.errors import InputError
from ...core.pairing import Outline
from ...core.service.expansion import MAX_IMPLEMENTATIONS
from ...core.service.tasks import MAX_LABEL, Found
from . import bundled
from .description import Implementation


def listed(subject: str, implementations: Iterable[Implementation]) -> tuple[Found, ...]:
    """They are taken one at a time, since their sources may be large."""
    found = tuple(islice(map(_found, implementations), MAX_IMPLEMENTATIONS + 1))
    if len(found) > MAX_IMPLEMENTATIONS:
        raise InputError(
            f"{subject} holds more than the limit of {MAX_IMPLEMENTATIONS} implementations; "
            "choose some with `only`"
        )
    return found


def outline(implementation: Implementation) -> Outline:
    words = implementation.arguments
    digests = {f"{zlib.crc32(content):x}" for content in implementation.code.tree.values()}
    return Outline(
        scheme=implementation.scheme.name,
        name=implementation.name,
        architecture=implementation.architecture,
        only=(words[2],) if words[1:2] == ("--only",) else (),
        files=frozenset(digests),
    )


def _found(implementation: Implementation) -> Found:
    name = implementation.scheme.name
    if bundled.of_set(name) and not implementation.is_of_bundled_scheme:
        raise InputError(f"{name} is a bundled scheme's name; rename it, or implement that scheme")
    if len(implementation.label) > MAX_LABEL:
        raise InputError(f"its name is longer than the limit of {MAX_LABEL} characters")
    is_bundled = implementation.is_of_bundled_scheme
    return Found(**dict(outline(implementation)), is_of_bundled_scheme=is_bundled)
