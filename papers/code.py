"""Whose code a figure is of: a bundled implementation, a folder, or one found in a checkout."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from ..core.errors import InputError
from ..core.results import BUNDLED_OWNER, Run
from ..core.text import folded
from ..runner.sources import bundled
from ..runner.sources.description import Implementation
from .checkout import Checkout, Role
from .grid import Keys


@dataclass(frozen=True)
class Code:
    """One revision of one implementation."""

    scheme: str
    name: str
    owner: str
    source_hash: str
    """Or its first digits."""
    implementation: Implementation | None = field(default=None, compare=False, repr=False)
    """None if only the store knows it, so that it cannot be run."""

    @classmethod
    def of(cls, implementation: Implementation) -> Self:
        scheme, digest = implementation.scheme.name, implementation.code.digest
        return cls(scheme, implementation.name, implementation.owner, digest, implementation)

    @property
    def label(self) -> str:
        return f"{self.scheme}/{self.name}"

    def made(self, run: Run) -> bool:
        """Whether the run is of this very source."""
        source = run.provenance
        return (run.scheme, run.implementation, source.owner) == (
            self.scheme,
            self.name,
            self.owner,
        ) and self.has_hash(source.revision.source_hash)

    def has_hash(self, whole: str) -> bool:
        return whole.startswith(self.source_hash) if self.source_hash else not whole

    def hashes_as(self, run: Run) -> bool:
        """Whether the run had the hash code that this source is built with today."""
        used, implementation = run.provenance.build.hash_library, self.implementation
        if not implementation or used in ("own", ""):
            return True
        architecture = "x86" if run.target == "x86" else "m4"
        library = implementation.own_hash.get(architecture) or bundled.hash_library(
            architecture, "avx2" in implementation.requires
        )
        return used == f"{library.name} {library.code.digest[:12]}"


class Finder:
    """Finds the code that a cell's keys name. Only what is asked for is read."""

    def __init__(self, base: Path | None = None, given: Sequence[Checkout] = ()) -> None:
        """Without a `base` for folders to lie in, there are only those that are `given`."""
        self._base, self.checkouts = base, list(given)

    def ours(self, keys: Keys) -> Code | None:
        """None for a scheme that is not bundled, and is in no checkout that was given."""
        if "source" in keys:
            return self._stored(keys)
        if "folder" in keys:
            return self._in_folder(keys)
        if "checkout" in keys:
            return self._first("checkout", _names(keys), keys["checkout"])
        return shipped(keys.get("set", ""), keys.get("implementation") or "ref")

    def authors(self, keys: Keys) -> Code | None:
        return self._first("authors", _names(keys), keys.get("authors", ()))

    def require_all_used(self) -> None:
        """A folder that served nothing is a mistake, and must not look like a success."""
        for checkout in self.checkouts:
            if not checkout.used:
                wanted = ", ".join(checkout.sought) or "none"
                raise InputError(
                    f"{checkout.path} holds no code for these tables\n"
                    f"  they can use: {wanted}\n  it has: {checkout.summary}"
                )

    def _first(self, role: Role, sets: Sequence[str], names: Sequence[str]) -> Code | None:
        checkouts = [checkout for checkout in self.checkouts if checkout.role == role]
        for checkout in checkouts:
            checkout.sought |= dict.fromkeys(f"{sets[0]}/{name}" for name in names[:1] if sets)
        for checkout in checkouts:
            if found := checkout.matching(sets, names):
                return Code.of(checkout.implementation(found[0]))
        return None

    def _stored(self, keys: Keys) -> Code:
        """With its sources, if they are at hand."""
        scheme, name = keys.get("set", ""), keys.get("implementation", "")
        known = Code(scheme, name, keys.get("owner", BUNDLED_OWNER), keys["source"])
        is_ours = known.owner == BUNDLED_OWNER
        found = shipped(scheme, name) if is_ours else self._first("checkout", _names(keys), [name])
        if found and known.has_hash(found.source_hash):
            return replace(known, implementation=found.implementation)
        return known

    def _in_folder(self, keys: Keys) -> Code:
        folder = keys["folder"]
        checkout = next((each for each in self.checkouts if each.folder == folder), None)
        if not checkout:
            if not self._base:
                raise InputError(f"the folder {folder} is not here")
            checkout = Checkout("folder", str(self._base / folder), folder)
            self.checkouts.append(checkout)
        found = checkout.matching(_names(keys) or ["*"], [keys.get("implementation") or "*"])
        if len(found) != 1:
            raise InputError(
                f"`set` and `implementation` must pick one of those in {checkout.path}: "
                f"{checkout.summary}"
            )
        return Code.of(checkout.implementation(found[0]))


@lru_cache(maxsize=256)
def shipped(parameter_set: str, name: str) -> Code | None:
    found = [each for each in bundled.of_set(parameter_set) if folded(each.name) == folded(name)]
    return Code.of(found[0]) if found else None


def unknown(keys: Keys) -> str:
    """Why the keys name no bundled code."""
    name = keys.get("set")
    if not name:
        return "it needs a `set` or a `folder`"
    if implementations := [each.name for each in bundled.of_set(name)]:
        wanted = keys.get("implementation")
        return f"{name} has no implementation {wanted}; it has: {', '.join(implementations)}"
    near = difflib.get_close_matches(name, {i.scheme.name for i in bundled.implementations()}, 1)
    hint = f"did you mean {near[0]}?" if near else "see `pqrig list`, or give a `folder`"
    return f"{name} is no bundled set; {hint}"


def _names(keys: Keys) -> list[str]:
    if "names" in keys:
        return list(keys["names"])
    known = bundled.of_set(keys.get("set", ""))[:1]
    aliases = [name for i in known for name in (i.scheme.name, *i.scheme.parameters.aliases)]
    return aliases or [keys["set"]] if keys.get("set") else []
