"""Which products of a configured project offer a signature scheme or a KEM, and with what code."""

import logging
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ....core.catalog import Architecture
from ..description import Code, UnitOptions
from ..digests import words
from ..layouts import guesses
from ..reader import SOURCE_SUFFIXES, included_paths
from ..tree import COMPILED_SUFFIXES, CRATE, HEADER_SUFFIXES, Tree
from .declarations import KEY_GENERATION, Family, TranslationUnit
from .files import IncludeGraph
from .survey import Configuration, Product, Surveyor, Unit

ROOT = "src"
"""The folder in which a compiler finds the tree."""

_KEY_GENERATION_ENDING = KEY_GENERATION.removeprefix("[Kk]")
"""A pattern that begins with plain letters is found many times sooner."""
_MENTION = re.compile(KEY_GENERATION.encode())
_FOR_TESTS = {"test", "tests", "bench", "benchmark", "speed", "fuzz", "example"}
_FOR_ARM = re.compile(r"-m(thumb|cpu=|fpu=|float-abi=|arch=arm)")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Offer:
    product: Product
    entry: Unit
    """The unit that defines its key generation, or else the header that declares it."""
    family: Family | None = None
    """None if the interface is a description's to give, or NIST's to be found by trial."""
    wraps: tuple[str, ...] = ()
    """The other products, themselves with an offer, between which it chooses."""
    is_wrapper: bool = False


def defines_key_generation(source: bytes) -> bool:
    return guesses.defines(source, _KEY_GENERATION_ENDING)


def _is_for_tests(product: Product) -> bool:
    return not _FOR_TESTS.isdisjoint(words(product.name))


def _preference(product: Product) -> tuple[bool, bool, bool, int]:
    """Of programs, the one that writes the known answers is surest to be built as intended."""
    is_for_answers = not product.is_library and "kat" in product.name.lower()
    return not product.is_library, not is_for_answers, _is_for_tests(product), len(product.name)


class Configured:
    """A project as its build system sees it for one processor."""

    def __init__(
        self,
        surveyor: Surveyor,
        configuration: Configuration,
        architecture: Architecture,
        added: UnitOptions,
    ) -> None:
        """`added` are the user's options, for every unit."""
        self._surveyor, self._added = surveyor, added
        self._architecture: Architecture = architecture
        self.tree, self.complaint = configuration.tree, configuration.complaint
        self.unused_options = configuration.unused_options
        self.products = {
            each.name: each for each in sorted(configuration.products, key=_preference)
        }
        self.unread: list[str] = []
        """What the preprocessor said of the units that it could not read."""
        self._includes = IncludeGraph(self.tree)

    def for_architecture(self, architecture: Architecture) -> "Configured":
        """The same units and macros, for another compiler."""
        configuration = Configuration(self.tree, tuple(self.products.values()))
        return Configured(self._surveyor, configuration, architecture, self._added)

    def offers(self, only: str | None = None) -> list[Offer]:
        """Those of all products, or of the one with this name."""
        products = [each for each in self.products.values() if only in (None, each.name)]
        entries = [(each, unit) for each in products for unit in self._entries(each)]
        if any(product.is_library for product, _ in entries):
            in_libraries = {unit.path for product, unit in entries if product.is_library}
            entries = [
                (p, unit) for p, unit in entries if p.is_library or unit.path not in in_libraries
            ]
        read = self._read([unit for _, unit in entries])
        found = [
            Offer(product, unit, family)
            for product, unit in entries
            for family in (read[unit].families(defined_only=True) if unit in read else ())
            if product.keygen in ("", family.keygen)
        ]
        distinct = _outermost([*self._distinct(found)], read)
        return list(distinct) or list(self._declared_in_headers(products))

    def _distinct(self, offers: Iterable[Offer]) -> Iterator[Offer]:
        """A library's static and shared forms count once, as do the programs that test one build.

        A program may add units of its own, such as a timer, but not replace any.
        """
        seen: dict[tuple[object, ...], list[set[str]]] = {}
        for offer in offers:
            assert offer.family
            options, family, product = offer.entry.options, offer.family, offer.product
            parts = [product] if product.is_library else self._with_needs([product.name])
            units = {u.path for each in parts for u in each.units if not self._is_driver(u.path)}
            same = (
                (offer.entry.path, family.keygen, family.algorithm_name, family.size_values),
                frozenset(flag for flag in options.flags if flag.startswith("-m")),
                frozenset(each for each in options.defines if self._matters(each)),
                product.is_library and frozenset(units),
            )
            earlier = seen.setdefault(same, [])
            if not any(units <= other or other <= units for other in earlier):
                earlier.append(units)
                yield offer

    def _is_driver(self, path: str) -> bool:
        return guesses.is_of_tests(path) or guesses.has_main_or_generator(self.tree[path])

    def _matters(self, define: str) -> bool:
        name = define.partition("=")[0]
        return name in self._macros_in_use and not re.search("EXPORT|PIC$", name)

    @cached_property
    def _macros_in_use(self) -> set[str]:
        """Those that the build defines, and that more than its test programs name."""
        options = {unit.options for each in self.products.values() for unit in each.units}
        names = {define.partition("=")[0] for each in options for define in each.defines}
        sources = [
            content
            for path, content in self.tree.items()
            if path.endswith(SOURCE_SUFFIXES) and not self._is_driver(path)
        ]
        return {name for name in names if any(name.encode() in content for content in sources)}

    def defining(self, function: str, only: str | None) -> Offer | None:
        """The product with a unit that seems to define the function, or else the only one."""
        products = [each for each in self.products.values() if only in (None, each.name)]
        for product in products:
            for unit in product.units:
                if any(guesses.defines(text, rf"\b{function}\b") for text in self._texts(unit)):
                    return Offer(product, unit)
        return Offer(products[0], products[0].units[0]) if len(products) == 1 else None

    def _texts(self, unit: Unit) -> list[bytes]:
        if not unit.path.endswith(CRATE):
            return [self.tree[unit.path]]
        folder = unit.path.removesuffix(CRATE)
        return [text for p, text in self.tree.items() if p.startswith(folder) and p.endswith(".rs")]

    def code(self, offer: Offer, headers: Sequence[str]) -> Code:
        """Units that the product may not need are there too, and the linker leaves them out."""
        own = self._with_needs([offer.product.name, *offer.wraps])
        spare = self._spare if offer.product.needs is None else []
        units = dict.fromkeys(self._for_processor(u) for each in own for u in each.units)
        paths = {unit.path for unit in units}
        units |= {self._for_processor(u): None for u in spare if u.path not in paths}
        entry = self._for_processor(offer.entry)
        tree = dict(self._includes.read_by([*map(self._with_added, (entry, *units))], headers))
        if any(unit.path.endswith(CRATE) for unit in units):
            tree = dict(self.tree)
        per_unit: dict[str, UnitOptions] = {}
        for unit in sorted(units, key=lambda unit: unit != entry):
            path = unit.path
            if path in per_unit:  # compiled more than once, so it takes a second name
                stem, suffix = posixpath.splitext(path)
                path = f"{stem}~{len(per_unit)}{suffix}"
                tree[path] = tree[unit.path]
            per_unit[path] = unit.options
        return Code(
            Tree(tree),
            tuple(per_unit),
            include=(),
            doubtful=frozenset(per_unit.keys() - {entry.path}),
            per_unit={entry.path: entry.options} | per_unit,
            entry=entry.path,
            libraries=tuple(dict.fromkeys(name for each in own for name in each.libraries)),
            project=self.tree,
        )

    def _with_needs(self, names: Iterable[str]) -> list[Product]:
        found = dict.fromkeys(name for name in names if name in self.products)
        pending = list(found)
        for name in pending:
            needs = (each for each in self.products[name].needs or () if each in self.products)
            pending += (each for each in needs if each not in found)
            found = dict.fromkeys(pending)
        return [self.products[name] for name in found]

    @cached_property
    def _spare(self) -> list[Unit]:
        """Those of the libraries that are no scheme themselves, and so may be common code."""
        units = (
            unit
            for each in self.products.values()
            if each.is_library and not _is_for_tests(each)
            if not any(map(self._mentions_key_generation, each.units))
            for unit in each.units
        )
        return list({unit.path: unit for unit in reversed([*units])}.values())[::-1]

    def _mentions_key_generation(self, unit: Unit) -> bool:
        """Itself, or through the sources that it gathers."""
        source, folder = self.tree[unit.path], posixpath.dirname(unit.path)
        if not unit.path.endswith(COMPILED_SUFFIXES):
            return False
        parts = (
            self.tree.get(posixpath.normpath(posixpath.join(start, name)), b"")
            for name in included_paths(source)
            if name.endswith(COMPILED_SUFFIXES)
            for start in (folder, *unit.options.include)
        )
        return any(map(defines_key_generation, (source, *parts)))

    def _entries(self, product: Product) -> Iterator[Unit]:
        for unit in product.units:
            if not guesses.is_of_tests(unit.path) and self._mentions_key_generation(unit):
                yield unit

    def _declared_in_headers(self, products: Sequence[Product]) -> Iterator[Offer]:
        """For assembly and prebuilt code, whose definitions no preprocessor shows."""
        for product in products:
            others = (u for u in product.units if not u.path.endswith(COMPILED_SUFFIXES))
            unit = next(
                (u for u in others if u.path.endswith(CRATE) or self._mentions(u.path)), None
            )
            if not unit or not (product is products[0] or unit.path.endswith(CRATE)):
                continue
            folder = unit.path.removesuffix(CRATE) if unit.path.endswith(CRATE) else ""
            headers = [
                Unit(path, unit.options)
                for path in self.tree
                if path.startswith(folder)
                and path.endswith(HEADER_SUFFIXES)
                and self._mentions(path)
            ]
            read = self._read(headers).items()
            families = {
                f.keygen: (header, f) for header, text in read for f in text.families(False)
            }
            yield from (Offer(product, header, family) for header, family in families.values())

    def _mentions(self, path: str) -> bool:
        return bool(_MENTION.search(self.tree[path]))

    def _read(self, units: Sequence[Unit]) -> dict[Unit, TranslationUnit]:
        units = list(dict.fromkeys(units))
        given = [self._with_added(self._for_processor(unit)) for unit in units]
        read: dict[Unit, TranslationUnit] = {}
        for unit, result in zip(
            units, self._surveyor.preprocess(self.tree, given, self._architecture), strict=True
        ):
            if result.complaint:
                logger.debug("%s cannot be preprocessed: %s", unit.path, result.complaint)
                self.unread.append(result.complaint)
            else:
                read[unit] = TranslationUnit(result.text, ROOT, unit.path)
        return read

    def _for_processor(self, unit: Unit) -> Unit:
        """A Makefile may give one processor's flags to any compiler. Those for Arm are pqrig's."""
        foreign = re.compile("-m") if self._architecture == "m4" else _FOR_ARM
        flags = tuple(flag for flag in unit.options.flags if not foreign.match(flag))
        return Unit(unit.path, replace(unit.options, flags=flags))

    def _with_added(self, unit: Unit) -> Unit:
        return Unit(unit.path, unit.options.extended(self._added))


def _outermost(offers: Sequence[Offer], read: dict[Unit, TranslationUnit]) -> Iterator[Offer]:
    """Where NIST's functions wrap a project's own, only they count. Other wrappers choose between
    implementations, each of which is of interest too."""

    def wraps(outer: Offer, inner: Offer) -> bool:
        assert outer.family
        assert inner.family
        is_other = inner.family.keygen != outer.family.keygen
        return is_other and inner.family.keygen in read[outer.entry].called_by(outer.family.keygen)

    inner = {id(outer): [each for each in offers if wraps(outer, each)] for outer in offers}
    hidden = {
        id(each)
        for outer in offers
        if outer.family and outer.family.is_nists
        for each in inner[id(outer)]
    }
    for offer in offers:
        if id(offer) not in hidden:
            chosen = [each for each in inner[id(offer)] if id(each) not in hidden]
            needed = inner[id(offer)] if offer.product.needs is None else []
            yield replace(
                offer, wraps=tuple(e.product.name for e in needed), is_wrapper=bool(chosen)
            )
