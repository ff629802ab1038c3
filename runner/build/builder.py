"""From a recipe to a linked image."""

import logging
import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources.tree import Tree
from . import glue, own_hash
from .alone import LinkedAlone
from .elf import Footprint, ObjectFile, read_object, section_content
from .errors import BuildError
from .image import Image
from .objects import CompiledObjects
from .platform import THREAD_FUNCTIONS, Flavour
from .recipe import SANITIZE, Recipe
from .steps import BuildSteps, Step, StepResult, StepRunner
from .toolchain import Toolchain

MAX_VALUE_BYTES = 64 << 20

_HASH_NAME = re.compile(r"shake|sha3|keccak", re.I)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Binding:
    """What the implementation offers. It is the same in every flavour."""

    operations: dict[str, ObjectFile]
    sizes: dict[str, int]


class Builder:
    def __init__(self, runner: StepRunner, recipe: Recipe) -> None:
        self.recipe, self.sandbox, self._steps = recipe, runner.sandbox, BuildSteps(runner)
        self._own = CompiledObjects(self._steps, recipe)
        self._implementation = recipe.implementation
        self._images: dict[Flavour, Image] = {}

    def image(self, flavour: Flavour) -> Image:
        """Raises BuildError."""
        if flavour not in self._images:
            try:
                self._images[flavour] = self._link(flavour)
            except BuildError:
                self._require_working_toolchain()
                if self.recipe.toolchain_for(flavour) is not self.recipe.toolchain:
                    logger.debug("clang cannot sanitize it, so its own compiler will")
                    self.recipe = replace(self.recipe, sanitizes_with_clang=False)
                elif missing := self._own.missing_features():
                    self.recipe = self.recipe.requiring(missing)
                else:
                    raise
                self._own = CompiledObjects(self._steps, self.recipe)
                return self.image(flavour)
        return self._images[flavour]

    def linked_alone(self, operations: Sequence[str]) -> list[LinkedAlone]:
        """What the harness provides, such as randombytes, is the caller's, and takes no room."""
        self.image(Flavour.PLAIN)
        recipe, own = self.recipe, self._own.files(Flavour.PLAIN)
        library, provided, harness = self._steps.objects(*self._library_steps(Flavour.PLAIN))
        # The C library needs the port's system calls, which alone have none of pqrig's names.
        system = (f for f in harness if not any(name.startswith("pqrig_") for name in f.defined))
        objects = [*own, *_needed(own, library + provided), *system]
        supplied = _union(file.defined for file in harness) | {*self._own.generators()}
        missing = _union(f.undefined for f in objects) - _union(f.defined for f in objects)
        steps: list[Step] = []
        for name in operations:
            entry = f"pqrig_operation_{name}"
            flags = ["-nostartfiles", f"-Wl,--entry={entry},--allow-multiple-definition"]
            flags += (f"-Wl,--defsym={symbol}={entry}" for symbol in sorted(missing & supplied))
            linked = [*objects, self._binding.operations[name]]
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
    def _binding(self) -> _Binding:
        operations = self._operations(_union(f.defined for f in self._own.files(Flavour.PLAIN)))
        return _Binding(operations, self._sizes(operations))

    def _operations(self, defined: frozenset[str]) -> dict[str, ObjectFile]:
        """Tries each way to call each operation, until one compiles and has code behind it."""
        api, interface = self._implementation.api, self._implementation.scheme.interface
        wanted = api.operations or tuple(interface.operations)
        required = api.operations or interface.kat_operations
        found: dict[str, ObjectFile] = {}
        complaints: dict[str, str] = {}
        for attempt in range(max(len(interface.operations[name].calls) for name in wanted)):
            sources = {
                name: glue.operation_source(api, name, row, row.calls[attempt])
                for name, row in interface.operations.items()
                if name in wanted and name not in found and attempt < len(row.calls)
            }
            steps = [self.recipe.glue_step(source, is_trial=True) for source in sources.values()]
            for name, product in zip(sources, self._steps.run(steps), strict=True):
                file, complaint = _callable(product, defined)
                if file:
                    found[name] = file
                else:
                    complaints.setdefault(name, complaint)
        for name in required:
            if name not in found:
                call = interface.operations[name].calls[0]
                raise BuildError(f"error: cannot call {call}\n{BuildError(complaints[name])}")
        for name in (name for name in wanted if name not in found):
            logger.debug("it does not offer %s: %s", name, excerpt(complaints[name], 2))
        return {name: found[name] for name in interface.operations if name in found}

    def _sizes(self, operations: Iterable[str]) -> dict[str, int]:
        interface = self._implementation.scheme.interface
        names = sorted({name for op in operations for name in interface.operations[op].buffers})
        expressions = [interface.values[name].size for name in names]
        source = glue.sizes_source(self._implementation.api, expressions)
        (content,) = self._steps.contents([self.recipe.glue_step(source)])
        table = section_content(content, glue.SIZES_SECTION)
        if len(table) != 8 * len(names):
            raise BuildError(f"error: the headers disturb the section {glue.SIZES_SECTION}")
        sizes = struct.unpack(f"<{len(names)}q", table)
        for expression, size in zip(expressions, sizes, strict=True):
            if not 0 <= size <= MAX_VALUE_BYTES:
                limit = f"{MAX_VALUE_BYTES >> 20} MiB"
                raise BuildError(f"error: {expression} is {size:,}; it must be from 0 to {limit}")
        return dict(zip(names, sizes, strict=True))

    def _library_steps(self, flavour: Flavour) -> list[list[Step]]:
        recipe = self.recipe
        return [recipe.hash_steps(flavour), recipe.provided_steps(), recipe.harness_steps(flavour)]

    def _link(self, flavour: Flavour) -> Image:
        recipe, own = self.recipe, self._own.files(flavour)
        library, provided, harness = self._steps.objects(*self._library_steps(flavour))
        binding = self._binding
        members = _needed(own, library + provided)
        own_symbols = _union(file.defined for file in own)
        cross_file_calls = _union(file.undefined for file in own)
        called = cross_file_calls - own_symbols
        hash_functions = sorted(called & _union(file.functions for file in library))
        code = self._implementation
        hashing = own_hash.find(self._own.by_unit(), code.hash_sources, code.api.namespace)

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
            counted = counted or sorted(filter(_HASH_NAME.search, own_calls))
            metered = [*filter(str.isidentifier, counted), "pqrig_empty_hash"]
            flags += [f"-Wl,--wrap={name}" for name in (*metered, *glue.ALLOCATORS)]
            if recipe.platform.metered_link_flags:
                flags += recipe.platform.metered_link_flags(self.image(Flavour.PLAIN))
        if any(file.defined & own_symbols for file in members):
            flags.append("-Wl,--allow-multiple-definition")  # the first wins: the package's own
        sources = [glue.table_source(list(binding.operations), self._own.generators(), metered)]
        if flavour is Flavour.COUNTED:
            flags.append("-Wl,--wrap=pqrig_counter")
        if flavour is Flavour.TRACED:
            declassify = self._implementation.waivers.declassify
            live = [entry for entry in declassify if entry.function in cross_file_calls]
            flags += dict.fromkeys(f"-Wl,--wrap={entry.function}" for entry in live)
            if live:
                sources.append(glue.declassifying_source(live))
        (table,) = self._steps.objects([recipe.table_step(source) for source in sources])

        objects = [*padding, *own, *members, *binding.operations.values(), *table, *harness]
        return Image(
            implementation=self._implementation,
            flavour=flavour,
            toolchain=toolchain,
            elf=self._linked(self._link_step(toolchain, objects, flags)),
            operations=tuple(binding.operations),
            sizes=binding.sizes,
            footprint=sum((file.footprint for file in own), Footprint()),
            hash_functions=tuple(hash_functions),
            own_hash=hashing,
            cross_file_calls=cross_file_calls,
            uses_heap=any(file.undefined & {*glue.ALLOCATORS} for file in (*own, *members)),
            log="\n".join(self._steps.log),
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


def _callable(product: StepResult, defined: frozenset[str]) -> tuple[ObjectFile | None, str]:
    """An operation's glue, or why it is of no use. Headers often declare more than exists."""
    if product.content is None:
        return None, product.log
    file = read_object(product.content)
    missing = sorted(name for name in file.undefined - defined if "crypto_" in name)
    if missing or (file.undefined - {"_GLOBAL_OFFSET_TABLE_"} and not file.undefined & defined):
        return None, f"error: no source defines {', '.join(missing or sorted(file.undefined))}"
    return file, ""


def _needed(own: Sequence[ObjectFile], library: Sequence[ObjectFile]) -> list[ObjectFile]:
    """The members that a linker would take from an archive, in the library's order."""
    taken: list[ObjectFile] = []
    while True:
        linked = [*own, *taken]
        wanted = _union(f.undefined for f in linked) - _union(f.defined for f in linked)
        wanted -= {*glue.RANDOM_FUNCTIONS}  # the harness's, even if a checkout has its own
        member = next((file for file in library if file.defined & wanted), None)
        if not member:
            return [file for file in library if file in taken]
        taken.append(member)
