"""PQClean: crypto_sign/<scheme>/<implementation>, described by the scheme's META.yml."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from ..description import Implementation
from ..meta import META, read_meta
from . import common_code, guesses
from .bare import BareLayout

_MACHINE_FLAG = re.compile(r"-m(?!\w+=native).+")
"""A flag that names the host would build for more than the code requires."""


@dataclass(frozen=True)
class PqcleanLayout(BareLayout):
    NAME: ClassVar = "PQClean"

    checkouts: tuple[Path, ...]
    """PQClean's own, then those that hold it as a submodule."""

    @property
    def scheme_name(self) -> str:
        return self.folder.parent.name

    def reference(self) -> BareLayout | None:
        clean = self.folder.parent / "clean"
        if clean == self.folder or not (clean / "api.h").is_file():
            return None
        return replace(self, folder=clean)

    def describe(self) -> Implementation:
        guess = super().describe()
        if not (meta := read_meta(self.reader, self.folder.parent / META)):
            return guess
        listed = (entry.processor for entry in meta.implementations if entry.name == self.name)
        guessed = guesses.Processor(guess.architecture, guess.requires, guess.unsupported)
        processor = next(filter(None, listed), guessed)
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
