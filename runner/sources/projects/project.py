"""From a folder with a build system, or with an interface of its own, to its offers."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ....core.catalog import Architecture
from ....core.errors import InputError
from ....core.source_options import BuildSystem
from ....core.text import excerpt
from ..description import UnitOptions, redefined
from ..layouts.bare import BareLayout
from ..reader import SourceReader
from ..tree import CRATE, Tree
from . import liboqs_meta
from .offers import Configured, Offer
from .survey import Configuration, Product, Project, Surveyor, Unit

NAMES: dict[BuildSystem, str] = {
    "cmake": "CMake",
    "meson": "Meson",
    "cargo": "Cargo",
    "make": "Make",
    "autoconf": "Autoconf",
    "meta": liboqs_meta.SUFFIX.lstrip("_"),
    "none": "bare",
}
_FILES: dict[BuildSystem, tuple[str, ...]] = {
    "cmake": ("CMakeLists.txt",),
    "meson": ("meson.build",),
    "cargo": (CRATE,),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "autoconf": ("configure",),
}
_IS_WHOLE = re.compile(r"^\s*project\s*\(", re.I | re.M)

logger = logging.getLogger(__name__)


def systems_of(reader: SourceReader, folder: Path, names: Sequence[str]) -> list[BuildSystem]:
    """In the order in which they are tried. A part of a larger project does not count."""
    found: list[BuildSystem] = []
    for system, files in _FILES.items():
        file = next((name for name in files if name in names), None)
        if file and (
            system not in ("cmake", "meson") or _IS_WHOLE.search(reader.text(folder / file))
        ):
            found.append(system)
    return [*found, "meta"] if any(name.endswith(liboqs_meta.SUFFIX) for name in names) else found


@dataclass(frozen=True)
class Surveyed:
    """One folder, one description of it and one build system."""

    layout: BareLayout
    system: BuildSystem
    top: Path
    """The subject, of which a Makefile may use any part."""
    surveyor: Surveyor
    read: Callable[[SourceReader, Path], Tree]
    """Gives the files of the project in a folder."""

    @cached_property
    def project(self) -> Project:
        root = project_root(self.layout, self.system, self.top)
        return Project(
            self.read(self.layout.reader, root),
            self.layout.folder.relative_to(root).as_posix(),
            self.system,
            self.layout.overrides.build_options,
        )

    @property
    def is_guessed(self) -> bool:
        """No build system lists its units."""
        return self.system in ("none", "cargo")

    def in_tree(self, paths: Sequence[str]) -> tuple[str, ...]:
        """Paths of the description, which start at the folder."""
        folder = "." if self.is_guessed else self.project.folder
        return tuple(paths if folder == "." else (f"{folder}/{path}" for path in paths))

    @cached_property
    def host(self) -> Configured:
        return self.configured("x86")

    @cached_property
    def cortex_m4(self) -> Configured:
        return self.configured("m4")

    def configured(self, architecture: Architecture) -> Configured:
        settings, given = self.layout.overrides, self.layout.given
        added = UnitOptions(
            self.in_tree(settings.include),
            redefined(settings.defines or (), given.options.define if given else ()),
            (*settings.flags, *(given.options.flag if given else ())),
        )
        configuration = self._configuration(architecture)
        if self.system == "make" and settings.defines is not None:
            products = tuple(map(_without_defines, configuration.products))
            configuration = replace(configuration, products=products)
        return Configured(self.surveyor, configuration, architecture, added)

    def _configuration(self, architecture: Architecture) -> Configuration:
        layout = self.layout
        if self.is_guessed:
            code = layout.describe().code
            options = UnitOptions(code.include, code.defines)
            units = tuple(Unit(path, options) for path in code.units)
            return Configuration(
                code.tree, (Product(layout.name, units, needs=()),) if units else ()
            )
        if self.system == "meta":
            return liboqs_meta.configure(layout.reader, meta_files(layout), self.project.tree)
        return self.surveyor.configure(self.project, architecture)

    def offers(self) -> list[Offer]:
        host, settings = self.host, self.layout.overrides
        if host.complaint and not host.products and self.system in ("cmake", "meson"):
            raise InputError(
                f"{self.layout.folder}: {NAMES[self.system]} could not configure it:\n"
                f"{host.complaint}\nGive it options with --build-option NAME=VALUE, or have pqrig "
                "guess with --build none."
            )
        if settings.library and settings.library not in host.products:
            known = excerpt(", ".join(host.products), width=400) or "none"
            raise InputError(
                f"{self.layout.folder} has no library {settings.library}; there are: {known}"
            )
        return self._offers(host, settings.library)

    def _offers(self, configured: Configured, library: str | None) -> list[Offer]:
        settings = self.layout.overrides
        found = configured.offers(library)
        calls = [*settings.calls.values()] or [each.call for each in settings.kernels.values()]
        functions = [name for call in calls for name in re.findall(r"(\w+)\s*\(", call)]
        if settings.calls:
            found = [each for each in found if each.family and each.family.keygen in functions]
        if not functions and self.layout.headers:
            functions = [r"\w*crypto_(sign|kem)\w*"]
        others = (configured.defining(name, library) for name in functions)
        return found or [*filter(None, others)][:1]

    def for_cortex_m4(self, offer: Offer) -> tuple[Configured, Offer] | str:
        """The same offer there, or why there is none."""
        if self.is_guessed:
            return self.cortex_m4, offer
        configured, name = self.cortex_m4, offer.product.name
        if name not in configured.products and self.system == "make":
            # Most know only the host, and their portable code is the same everywhere.
            return self.host.for_architecture("m4"), offer
        if name not in configured.products:
            cause = configured.complaint or f"{name} is not among its libraries there"
            return f"{NAMES[self.system]} does not build it for the Cortex-M4: {excerpt(cause, 3)}"
        product = configured.products[name]
        entry = next((unit for unit in product.units if unit.path == offer.entry.path), None)
        same = [each for each in self._offers(configured, name) if each.entry == entry]
        keygen = offer.family and offer.family.keygen
        same.sort(key=lambda each: not each.family or each.family.keygen != keygen)
        if same:
            return configured, replace(same[0], wraps=offer.wraps)
        return configured, replace(offer, product=product, entry=entry or offer.entry)


def project_root(layout: BareLayout, system: BuildSystem, top: Path) -> Path:
    """As far above the folder as its build file may reach, within the subject.

    One path may build on another, through a variable, so their steps add up.
    """
    text = "\n".join(layout.reader.text(layout.folder / name) for name in _FILES.get(system, ()))
    steps = sum(each.count("..") for each in {*re.findall(r"(?:\.\./)*\.\.(?![^/\s\"')])", text)})
    reachable = [each for each in layout.folder.parents if each.is_relative_to(top)]
    return [layout.folder, *reachable[:steps]][-1]


def meta_files(layout: BareLayout) -> list[Path]:
    walked = layout.reader.walk(layout.folder)
    return [
        f / name for f, _, names in walked for name in names if name.endswith(liboqs_meta.SUFFIX)
    ]


def _without_defines(product: Product) -> Product:
    units = (Unit(unit.path, replace(unit.options, defines=())) for unit in product.units)
    return replace(product, units=tuple(units))
