"""From a recipe to a linked image."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.errors import RigError
from ...core.operations import Operation
from ...core.text import excerpt
from ..sources import system_libraries
from ..sources.system_libraries import SystemLibrary
from ..sources.tree import Tree
from . import glue, own_hash, provided
from .alone import LinkedAlone
from .binding import Binder, Binding, require_sound_size
from .elf import Footprint, ObjectFile
from .errors import BuildError
from .image import Image
from .objects import Candidates, OwnObjects, needed
from .platform import THREAD_FUNCTIONS, Flavour
from .recipe import SANITIZE, Recipe
from .steps import BuildSteps, Step, StepRunner
from .toolchain import Toolchain

Caller = Callable[[Image, Sequence[str]], list[int]]
"""Calls operations that take no buffers, and gives what they return."""

_HASH_NAME = re.compile(r"shake|sha3|keccak", re.I)
_NGCC_GENERATOR = "get_random_number"
_WITH_THE_C_LIBRARY = ("c", "m", "dl", "pthread", "rt", "gcc", "gcc_s")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Around:
    """What an implementation's own objects are linked with."""

    members: list[ObjectFile]
    """Of the hash library, and of what frameworks provide."""
    hash_functions: frozenset[str]
    harness: list[ObjectFile]
    libraries: list[SystemLibrary]


class Builder:
    def __init__(self, runner: StepRunner, recipe: Recipe, call: Caller) -> None:
        self.recipe, self.sandbox, self._steps = recipe, runner.sandbox, BuildSteps(runner)
        self._candidates = Candidates(self._steps, recipe)
        self._implementation, self._call = recipe.implementation, call
        self._images: dict[Flavour, Image] = {}

    def image(self, flavour: Flavour) -> Image:
        """Raises BuildError."""
        if flavour not in self._images:
            try:
                self._images[flavour] = self._link(flavour, self._binding.operations, self._sizes)
            except BuildError as error:
                self._require_working_toolchain()
                if self.recipe.toolchain_for(flavour) is not self.recipe.toolchain:
                    logger.debug("clang cannot sanitize it, so its own compiler will")
                    self.recipe = replace(self.recipe, sanitizes_with_clang=False)
                elif missing := self._candidates.missing_features():
                    self.recipe = self.recipe.requiring(missing)
                else:
                    raise self._candidates.explained(error) from None
                self._candidates = Candidates(self._steps, self.recipe)
                for name in ("_binding", "_own"):
                    vars(self).pop(name, None)
                return self.image(flavour)
        return self._images[flavour]

    def start(self, flavour: Flavour) -> None:
        """Begins to compile a flavour in the background. The others need the plain image first."""
        recipe, code = self.recipe, self._implementation.code
        if flavour is Flavour.PLAIN:
            units = (unit for unit in code.units if unit not in (*code.precompiled, *code.doubtful))
            own = recipe.source_steps(flavour, list(units))
        else:
            own = self._own.steps(flavour).values()
        self._steps.start([*own, *recipe.hash_steps(flavour), *recipe.harness_steps(flavour)])

    def linked_alone(self, operations: Sequence[str]) -> list[LinkedAlone]:
        """What the harness provides, such as randombytes, is the caller's, and takes no room."""
        self.image(Flavour.PLAIN)
        recipe, own = self.recipe, self._own.files(Flavour.PLAIN)
        around, generators = (
            self._around(Flavour.PLAIN, own),
            {f.name for f in self._own.generators()},
        )
        # The C library needs the port's system calls, which alone have none of pqrig's names.
        system = (f for f in around.harness if not any(n.startswith("pqrig_") for n in f.defined))
        objects = [*own, *around.members, *system]
        supplied = _union(file.defined for file in around.harness) | generators
        missing = _missing(objects) | (self._binding.entry_points & supplied)
        steps: list[Step] = []
        for name in operations:
            entry = f"pqrig_operation_{name}"
            flags = ["-nostartfiles", f"-Wl,--entry={entry},--allow-multiple-definition"]
            replaced = missing & supplied | generators & _union(file.defined for file in own)
            flags += (f"-Wl,--defsym={symbol}={entry}" for symbol in sorted(replaced))
            flags += self._linking_flags(Flavour.PLAIN, own, around)
            linked = [*objects, *filter(None, [self._binding.operations[name]])]
            steps.append(self._link_step(recipe.toolchain, linked, flags))
        return list(map(LinkedAlone.of, self._steps.contents(steps)))

    def _require_working_toolchain(self) -> None:
        """A failure to build is the code's fault only if pqrig's own code builds."""
        recipe = self.recipe
        controls = [recipe.control_step(), *recipe.harness_steps(Flavour.PLAIN)]
        for position, result in enumerate(self._steps.run(controls)):
            if result.content is None:
                what = "the harness" if position else "even an empty program"
                raise RigError(
                    f"{recipe.toolchain.name} cannot build {what}:\n{excerpt(result.log)}"
                )

    @cached_property
    def _binding(self) -> Binding:
        defined = _union(file.defined for file in self._candidates.files.values())
        return Binder(self._steps, self.recipe, defined).bind()

    @cached_property
    def _own(self) -> OwnObjects:
        candidates, binding = self._candidates, self._binding
        if binding.header_code:
            candidates = Candidates(self._steps, self.recipe.adding(binding.header_code))
        return OwnObjects(candidates, binding.entry_points)

    @cached_property
    def _sizes(self) -> Mapping[str, int]:
        """Those that are no constants take a program of their own, on the target."""
        if not (values := self._binding.size_queries):
            return self._binding.sizes
        queries = {glue.size_query(value): file for value, file in values.items()}
        scheme, rows = self._implementation.scheme, dict.fromkeys(queries, Operation(calls=("0",)))
        scheme = scheme.model_copy(update={"interface": scheme.interface.extended({}, rows)})
        image = self._link(Flavour.PLAIN, queries, {})
        image = replace(image, implementation=replace(self._implementation, scheme=scheme))
        answers = zip(values, self._call(image, list(queries)), strict=True)
        return {name: require_sound_size(f"the size of {name}", size) for name, size in answers}

    def _around(self, flavour: Flavour, own: Sequence[ObjectFile]) -> _Around:
        recipe, defined = self.recipe, _union(file.defined for file in own)
        called = _missing(own) | (self._binding.entry_points - defined)
        # pqrig's hash functions must not stand in for those of a unit that does not compile.
        hashing = [*recipe.hash_steps(flavour), *recipe.adapter_steps(flavour, called)]
        hashing = [] if self._candidates.has_lost_code else hashing
        library, hal, harness = self._steps.objects(
            hashing, recipe.provided_steps(provided.HAL), recipe.harness_steps(flavour)
        )
        hash_functions = _union(file.functions for file in library)
        self._candidates.require_none_missed(called & hash_functions)
        # The generator is the harness's, even if a checkout has its own.
        members = needed(called, library + hal, {*defined, *self._candidates.generators})
        wanted = called - _union(file.defined for file in members)
        libraries = system_libraries.defining(wanted)
        if libraries or called & {"__dso_handle", "atexit"}:
            members += self._steps.objects(recipe.provided_steps(provided.DSO_HANDLE))[0]
        if _has_ngccs_generator(own):
            harness += self._steps.objects(recipe.provided_steps(provided.NGCC))[0]
        return _Around(members, hash_functions, harness, libraries)

    def _linking_flags(
        self, flavour: Flavour, own: Sequence[ObjectFile], around: _Around
    ) -> list[str]:
        """Libraries are static where they can be, so that their code and their heap count."""
        recipe, toolchain = self.recipe, self.recipe.toolchain_for(flavour)
        flags = recipe.lto_flags(flavour)
        if _has_ngccs_generator(own):
            flags.append(f"-Wl,--wrap={_NGCC_GENERATOR}")
        usual = (*_WITH_THE_C_LIBRARY, *(each.linked_as for each in system_libraries.LIBRARIES))
        for name in (name for name in self._implementation.code.libraries if name not in usual):
            if any(
                toolchain.finds(f"lib{name}.{kind}", recipe.platform.flags) for kind in ("so", "a")
            ):
                flags.append(f"-l{name}")
        for name in (each.linked_as for each in around.libraries):
            is_static = toolchain.finds(f"lib{name}.a", recipe.platform.flags)
            flags.append(f"-l:lib{name}.a" if is_static else f"-l{name}")
        return flags

    def _link(
        self,
        flavour: Flavour,
        operations: Mapping[str, ObjectFile | None],
        sizes: Mapping[str, int],
    ) -> Image:
        recipe, own = self.recipe, self._own.files(flavour)
        around = self._around(flavour, own)
        members, harness = around.members, list(around.harness)
        own_symbols = _union(file.defined for file in own)
        cross_file_calls = _union(file.undefined for file in own)
        called = cross_file_calls - own_symbols
        hash_functions = sorted(called & around.hash_functions)
        code = self._implementation
        hashing = own_hash.find(self._own.by_unit, code.hash_sources, code.api.namespace)
        if recipe.lto_flags(flavour):
            cross_file_calls = called
        if system_libraries.OPENSSL in around.libraries:
            harness += self._steps.objects(recipe.provided_steps(provided.OPENSSL_RANDOM))[0]

        toolchain, flags, padding = recipe.toolchain_for(flavour), list[str](), list[ObjectFile]()
        if flavour is Flavour.SANITIZED:
            flags += [*SANITIZE, *toolchain.sanitizer_link_flags]
        if flavour is Flavour.MISALIGNED:
            source = glue.misaligning_source(s for file in own for s in file.data_sections)
            (padding,) = self._steps.objects([recipe.table_step(source, "padding.s")])
            flags.append("-Wl,--sort-section=name,--undefined=pqrig_padding")
        metered = None
        if flavour is Flavour.PLAIN and THREAD_FUNCTIONS[0] in called and recipe.thread_steps():
            harness += self._steps.objects(recipe.thread_steps())[0]
            flags += (f"-Wl,--wrap={name}" for name in THREAD_FUNCTIONS)
        if flavour.is_metered:
            # Failing those, any call that is named like hashing tells dudect what took the time.
            own_calls = cross_file_calls & _union(file.functions for file in own)
            counted = [*hash_functions, *hashing.functions]
            counted = counted or sorted(
                filter(_HASH_NAME.search, filter(own_hash.is_of_c, own_calls))
            )
            metered = [*filter(str.isidentifier, counted), "pqrig_empty_hash"]
            flags += [f"-Wl,--wrap={name}" for name in (*metered, *glue.ALLOCATORS)]
            if recipe.platform.metered_link_flags:
                flags += recipe.platform.metered_link_flags(self.image(Flavour.PLAIN))
        # The first definition wins: the harness's generator, and then the package's own hashing.
        has_generator = any(each.name in own_symbols for each in self._own.generators())
        if has_generator or any(file.defined & own_symbols for file in members):
            flags.append("-Wl,--allow-multiple-definition")
        sources = [glue.table_source(list(operations), self._own.generators(), metered)]
        if flavour is Flavour.COUNTED:
            flags.append("-Wl,--wrap=pqrig_counter")
        if flavour is Flavour.TRACED:
            declassify = self._implementation.waivers.declassify
            live = [entry for entry in declassify if entry.function in cross_file_calls]
            flags += dict.fromkeys(f"-Wl,--wrap={entry.function}" for entry in live)
            if live:
                sources.append(glue.declassifying_source(live))
        (table,) = self._steps.objects([recipe.table_step(source) for source in sources])

        linked = [*own, *members, *filter(None, operations.values())]
        objects = [*padding, *([*table, *linked] if has_generator else [*linked, *table]), *harness]
        flags += self._linking_flags(flavour, own, around)
        return Image(
            implementation=self._implementation,
            flavour=flavour,
            toolchain=toolchain,
            elf=self._linked(self._link_step(toolchain, objects, flags)),
            operations=tuple(operations),
            sizes=sizes,
            footprint=sum((file.footprint for file in own), Footprint()),
            hash_functions=tuple(hash_functions),
            own_hash=hashing,
            cross_file_calls=cross_file_calls,
            uses_heap=bool(around.libraries)
            or any(file.undefined & {*glue.ALLOCATORS} for file in (*own, *members)),
            libraries=tuple(each.name for each in around.libraries),
            log="\n".join(self._steps.log),
            made_by=self._steps.made_by,
        )

    def _link_step(
        self, toolchain: Toolchain, objects: Sequence[ObjectFile], flags: Sequence[str]
    ) -> Step:
        platform = self.recipe.platform
        files = {f"{index:04}.o": file.content for index, file in enumerate(objects)}
        arguments = [*platform.flags, *(f"objects/{name}" for name in files), "-Wl,--gc-sections"]
        arguments += [*flags, *platform.link_flags]
        return Step(toolchain, arguments, {"objects": Tree(files), "port": platform.port})

    def _linked(self, step: Step) -> bytes:
        try:
            return self._steps.contents([step])[0]
        except BuildError as error:
            log = re.sub(r"/\S*\bld: ", "", error.log)
            raise BuildError(self.recipe.platform.explain(log)) from None


def _union(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset[str]().union(*sets)


def _missing(files: Sequence[ObjectFile]) -> frozenset[str]:
    return _union(file.undefined for file in files) - _union(file.defined for file in files)


def _has_ngccs_generator(own: Sequence[ObjectFile]) -> bool:
    return any(_NGCC_GENERATOR in file.undefined for file in own)
