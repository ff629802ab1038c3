"""All that the rest of pqrig knows about an implementation, whatever its layout."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ...core.catalog import Architecture, Cpu
from ...core.manifest import Scheme
from ...core.results import BUNDLED_OWNER
from ...core.secrecy import Waivers
from ...core.vectors import VectorFile
from .tree import Tree


@dataclass(frozen=True)
class Code:
    """Files, and how to compile them."""

    tree: Tree
    units: tuple[str, ...]
    include: tuple[str, ...] = (".",)
    defines: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    doubtful: frozenset[str] = frozenset()
    """Units that look like test programs or generators, and so need not compile."""

    @property
    def digest(self) -> str:
        recipe = repr((self.tree.digest, self.units, self.include, self.defines))
        return hashlib.sha256(recipe.encode(errors="surrogateescape")).hexdigest()


@dataclass(frozen=True)
class HashLibrary:
    name: str
    code: Code
    irreplaceable: tuple[str, ...] = ()
    """Its files that pqrig's own library has nothing in place of."""

    def completed_by(self, other: "HashLibrary") -> "HashLibrary":
        extra = Tree({path: other.code.tree[path] for path in other.irreplaceable})
        if not extra:
            return self
        folders = {str(PurePosixPath(path).parent) for path in extra} - set(self.code.include)
        code = Code(
            Tree({**self.code.tree, **extra}),
            (*self.code.units, *(unit for unit in other.code.units if unit in extra)),
            (*self.code.include, *sorted(folders)),
        )
        return HashLibrary(f"{self.name} and part of {other.name}", code)


@dataclass(frozen=True)
class Api:
    """How the code is called, and what its callers promise."""

    headers: tuple[str, ...] = ("api.h",)
    namespace: str = ""
    operations: tuple[str, ...] | None = None
    """If None, they are found by trial, and the known-answer operations are required."""
    alignment: int = 1
    in_place: bool = True
    """Whether callers may put a message and its signed form at one address."""


@dataclass(frozen=True)
class Implementation:
    scheme: Scheme
    name: str
    owner: str
    arguments: tuple[str, ...]
    """What selects it, and nothing else, on the command line."""
    code: Code
    api: Api = Api()
    architecture: Architecture | None = None
    """None if portable."""
    requires: tuple[str, ...] = ()
    """Processor features of an x86 host."""
    declares_features: bool = True
    """If not, `requires` is a guess, and the build adds what the code turns out to need."""
    unsupported: str | None = None
    """Why no target can run it."""
    own_hash: Mapping[Architecture, HashLibrary] = field(
        default_factory=dict[Architecture, HashLibrary]
    )
    """The hash library of its checkout, to use in place of ours."""
    hash_sources: tuple[str, ...] | None = None
    """Its own units that do nothing but hash. If None, they are guessed."""
    reference: "Implementation | None" = None
    """Portable code that must agree with it, and supplies the operations that it lacks."""
    vectors: tuple[VectorFile, ...] = ()
    unread_answers: tuple[str, ...] = ()
    """Known answers that seem to come with it, but that pqrig could not take, and why."""
    constant_time: bool | tuple[str, ...] | None = None
    """Whether it claims to be, or in which operations. None if it does not say."""
    constant_time_builds: tuple[str, ...] = ()
    """The builds for which it claims so, if not all."""
    wipes: bool = False
    waivers: Waivers = field(default_factory=Waivers)
    settings_folder: Path | None = None
    """Where a pqrig.toml would apply to it alone."""
    stack_mib: int = 16
    """On a host. Twice Linux's default."""
    large: bool = False
    """Its default simulator is the enlarged one."""
    if_room: tuple[str, ...] = ()
    """Operations that it offers only on a board that has room for their buffers."""
    caveat: str = ""

    @property
    def label(self) -> str:
        return f"{self.scheme.name}/{self.name}"

    @property
    def trusted(self) -> bool:
        return self.owner == BUNDLED_OWNER

    @property
    def is_of_bundled_scheme(self) -> bool:
        return (self.reference or self).trusted

    @property
    def is_alone_in_its_folder(self) -> bool:
        """Whether its subject is the very folder whose pqrig.toml applies to it."""
        return (
            self.settings_folder is not None
            and self.settings_folder == Path(self.arguments[0]).resolve()
        )

    def is_for(self, cpu: Cpu) -> bool:
        return self.architecture in (None, cpu.name)

    def claims(self, operation: str) -> bool:
        """To be constant-time in it."""
        claim = self.constant_time
        return operation in claim if isinstance(claim, tuple) else bool(claim)
