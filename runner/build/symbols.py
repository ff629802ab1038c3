"""From addresses in an image to functions and source lines."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from ...core.errors import RigError
from ...core.results import Location
from ...core.text import printable
from . import binutils
from .image import Image
from .sandbox import Sandbox

_OWN_FILE = re.compile(r"(?:/build|.*/pqrig-\w+/\w+)/(?:\./)?(?:src/|(?=common/))(.*)")
_BATCH = 5000
"""Addresses that surely fit one command line."""


def locate(sandbox: Sandbox, image: Image, addresses: Sequence[int]) -> list[Location | None]:
    """For each address, its innermost frame in the implementation or the hash library."""
    try:
        every = frames(sandbox, image, addresses)
    except RigError:  # the fault being described matters more than its place
        return [None] * len(addresses)
    return [next((f for f in chain if f.file), chain[0] if chain else None) for chain in every]


def first_own(sandbox: Sandbox, image: Image, addresses: Sequence[int]) -> Location | None:
    """The first that lies in the implementation or the hash library, or else the first known."""
    found = list(filter(None, locate(sandbox, image, addresses)))
    return next((place for place in found if place.file), found[0] if found else None)


def frames(sandbox: Sandbox, image: Image, addresses: Sequence[int]) -> list[list[Location]]:
    """For each address, the functions inlined there, innermost first.

    Only frames of the implementation, and of the hash library under common/, have a file.
    """
    answers: list[str] = []
    for start in range(0, len(addresses), _BATCH):
        arguments = ["-afi", "-e", binutils.PROGRAM, *map(hex, addresses[start : start + _BATCH])]
        output = binutils.ask(sandbox, image, "addr2line", arguments)
        answers += re.split(r"^0x[0-9a-f]+\n", output, flags=re.M)[1:]
    if len(answers) != len(addresses):
        raise RigError("addr2line did not answer for every address")
    return [list(_chain(printable(answer).splitlines())) for answer in answers]


def _chain(lines: Sequence[str]) -> Iterator[Location]:
    for function, place in zip(lines[::2], lines[1::2], strict=False):
        source = re.match(r"(.*):(\d+)", place)
        if source and (own := _OWN_FILE.fullmatch(source[1])):
            yield Location(function=function, file=posixpath.normpath(own[1]), line=int(source[2]))
        elif function != "??":
            yield Location(function=function)
