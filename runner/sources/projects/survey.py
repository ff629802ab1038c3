"""What pqrig asks of a project's build system, and what that answers.

Asking runs the project's code, so this package is only handed a `Surveyor`, by a caller that has
a sandbox.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ....core.catalog import Architecture
from ....core.source_options import BuildSystem
from ..description import UnitOptions
from ..layouts.guesses import Processor
from ..tree import Tree


@dataclass(frozen=True)
class Project:
    tree: Tree
    folder: str
    """Where in the tree its build file is."""
    system: BuildSystem
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Unit:
    path: str
    options: UnitOptions = field(default_factory=UnitOptions)


@dataclass(frozen=True)
class Product:
    """A library or a program."""

    name: str
    units: tuple[Unit, ...]
    is_library: bool = True
    needs: tuple[str, ...] | None = None
    """The other products that it is linked with. None if the build system does not say."""
    libraries: tuple[str, ...] = ()
    """Those of the system, as -l names them."""
    processor: Processor | None = None
    """If the project says which it is for."""
    keygen: str = ""
    """If the project says which function that is."""


@dataclass(frozen=True)
class Configuration:
    tree: Tree
    """The project's files, and those that its build system generated."""
    products: tuple[Product, ...] = ()
    complaint: str = ""
    """What the build system said, if it failed."""
    unused_options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Preprocessed:
    text: str
    """With its line markers and macro definitions, less what the system's headers added."""
    complaint: str = ""


class Surveyor(Protocol):
    def configure(self, project: Project, architecture: Architecture) -> Configuration: ...

    def preprocess(
        self, tree: Tree, units: Sequence[Unit], architecture: Architecture
    ) -> list[Preprocessed]: ...
