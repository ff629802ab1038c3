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
from ..reader import SOURCE_SUFFIXES, SourceReader
from ..tree import CRATE, Tree
from ..x86_features import AVX2, enabling
from . import crates, liboqs_meta
from .arguments import NATIVE
from .files import IncludeGraph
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
_TESTS_EXTENSION = re.compile(rb"__(AVX2?|SSE[34]|SSSE3|SSE4_[12]|AES|PCLMUL|BMI2?|POPCNT)__")
_OF_IMPLICIT_RULES = re.compile(r"(C|CPP|CXX|AS|LD|AR)FLAGS|CC|CXX|CPP|AS|AR|LDLIBS|TARGET_ARCH")

logger = logging.getLogger(__name__)


class NotForThisFolder(InputError):
    """The user's options ask for a build that it does not have."""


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
        return self.system == "none"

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
        includes = IncludeGraph(configuration.tree)
        products = (self._adjusted(each, includes) for each in configuration.products)
        configuration = replace(configuration, products=tuple(products))
        return Configured(self.surveyor, configuration, architecture, added)

    def _adjusted(self, product: Product, includes: IncludeGraph) -> Product:
        """Code that would choose its paths by -march=native gets those of AVX2, on any host."""
        settings, native = self.layout.overrides, list[str]()
        if settings.requires is None and any(NATIVE in u.options.flags for u in product.units):
            chooses = any(map(_TESTS_EXTENSION.search, includes.read_by(product.units).values()))
            native = enabling(AVX2) if chooses else []
        is_bare = self.layout.headers and not (settings.build or settings.build_options)
        has_own_defines = self.system == "make" and is_bare and settings.defines is not None

        def adjusted(options: UnitOptions) -> UnitOptions:
            flags = (f for each in options.flags for f in (native if each == NATIVE else [each]))
            defines = () if has_own_defines else options.defines
            return replace(options, flags=tuple(dict.fromkeys(flags)), defines=defines)

        return replace(
            product, units=tuple(Unit(u.path, adjusted(u.options)) for u in product.units)
        )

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
        if self.system == "cargo":
            return crates.configure(self.project.tree, self.project.folder)
        if self.system == "make" and (unused := _unused_variables(self.project)):
            return Configuration(self.project.tree, unused_options=unused)
        return self.surveyor.configure(self.project, architecture)

    def offers(self) -> list[Offer]:
        host, settings = self.host, self.layout.overrides
        if host.complaint and not host.products and self.system in ("cmake", "meson"):
            raise InputError(
                f"{self.layout.folder}: {NAMES[self.system]} could not configure it:\n"
                f"{host.complaint}\nGive it options with --build-option NAME=VALUE, or have pqrig "
                "guess with --build none."
            )
        if host.unused_options:
            raise NotForThisFolder(
                f"{self.layout.folder}: its {NAMES[self.system]} build does not use "
                f"{', '.join(host.unused_options)}"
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


def _unused_variables(project: Project) -> tuple[str, ...]:
    """make takes a misspelt one in silence."""
    files = [text for path, text in project.tree.items() if not path.endswith(SOURCE_SUFFIXES)]
    names = (option.partition("=")[0].rstrip("+:?") for option in project.options if "=" in option)
    return tuple(
        name
        for name in names
        if not _OF_IMPLICIT_RULES.fullmatch(name)
        if not any(re.search(rf"\b{re.escape(name)}\b".encode(), text) for text in files)
    )
