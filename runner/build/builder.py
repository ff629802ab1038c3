"""From a recipe to a linked image."""

import logging
import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources import x86_features
from ..sources.tree import Tree
from . import glue
from .elf import Footprint, ObjectFile, read_object, section_content
from .errors import BuildError
from .image import Image
from .platform import Flavour
from .recipe import SANITIZE, Recipe
from .steps import Step, StepResult, StepRunner

MAX_VALUE_BYTES = 64 << 20

_OWN_HASH = re.compile(r"shake|sha3|keccak", re.I)
_REPLACED = {"main", *glue.RANDOM_FUNCTIONS}
"""An object that defines one of these is a test program or a generator, and is left out."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Binding:
    """What the implementation offers. It is the same in every flavour."""

    operations: dict[str, ObjectFile]
    sizes: dict[str, int]
    random_length: str


class Builder:
    def __init__(self, runner: StepRunner, recipe: Recipe) -> None:
        self.recipe, self.sandbox, self._runner = recipe, runner.sandbox, runner
        self._implementation = recipe.implementation
        self._images: dict[Flavour, Image] = {}
        self._log: dict[str, None] = {}
        self._refused: set[str] = set()
        """The keys of the steps whose code the compiler would not take."""

    def image(self, flavour: Flavour) -> Image:
        """Raises BuildError."""
        if flavour not in self._images:
            try:
                self._images[flavour] = self._link(flavour)
            except BuildError:
                self._require_working_toolchain()
                if not self._add_missing_features():
                    raise
                return self.image(flavour)
        return self._images[flavour]

    def _require_working_toolchain(self) -> None:
        """A failure to build is the code's fault only if pqrig's own code builds."""
        recipe = self.recipe
        controls = [recipe.control_step(), *recipe.harness_steps(Flavour.PLAIN)]
        for position, result in enumerate(self._runner.run(controls)):
            if result.content is None:
                what = "the harness" if position else "even an empty program"
                raise RigError(
                    f"{recipe.toolchain.name} cannot build {what}:\n{excerpt(result.log)}"
                )

    def _add_missing_features(self) -> bool:
        """Where the x86 extensions were guessed, asks the compiler which more a unit requires."""
        recipe = self.recipe
        if not recipe.platform.cpu.is_host or recipe.implementation.declares_features:
            return False
        steps = recipe.source_steps(Flavour.PLAIN, self._units)
        failed = [
            u for u, step in zip(self._units, steps, strict=True) if step.key in self._refused
        ]
        if not failed:
            return False
        unit = min(failed, key=lambda name: len(self._implementation.code.tree[name]))
        candidates = x86_features.beyond(recipe.implementation.requires)
        widest = recipe.requiring(candidates)
        if self._runner.run([widest.trial_step(unit)])[0].content is None:
            return False
        trials = self._runner.run(
            [widest.trial_step(unit, x86_features.disabling(feature)) for feature in candidates]
        )
        missing = [f for f, trial in zip(candidates, trials, strict=True) if trial.content is None]
        if "avx2" in missing:  # so that the same code is built alike under any name
            missing += (f for f in x86_features.AVX2 if f in candidates and f not in missing)
        logger.debug("%s does not compile without %s", unit, ", ".join(missing))
        self.recipe = recipe.requiring(missing)
        return bool(missing)

    def _contents(self, steps: Sequence[Step]) -> list[bytes]:
        products = self._runner.run(steps)
        for step, product in zip(steps, products, strict=True):
            if product.content is None and product.is_verdict:
                self._refused.add(step.key)
        if failures := [product.log for product in products if product.content is None]:
            raise BuildError("\n".join(dict.fromkeys(failures)))
        self._log |= dict.fromkeys(product.log for product in products if product.log)
        return [product.content or b"" for product in products]

    def _objects(self, *groups: Sequence[Step]) -> list[list[ObjectFile]]:
        """Compiles all groups in one go, so that no core waits between them."""
        contents = iter(self._contents([step for group in groups for step in group]))
        return [[read_object(next(contents)) for _ in group] for group in groups]

    @cached_property
    def _units(self) -> list[str]:
        """The implementation's sources, less its test programs and its generator."""
        code = self._implementation.code
        doubtful = [unit for unit in code.units if unit in code.doubtful]
        steps = [
            replace(s, is_trial=True) for s in self.recipe.source_steps(Flavour.PLAIN, doubtful)
        ]
        left_out: set[str] = set()
        for unit, product in zip(doubtful, self._runner.run(steps), strict=True):
            if product.content is None or read_object(product.content).defined & _REPLACED:
                logger.debug("%s is left out, since it has a main or a randombytes", unit)
                left_out.add(unit)
        return [unit for unit in code.units if unit not in left_out]

    @cached_property
    def _binding(self) -> _Binding:
        (files,) = self._objects(self.recipe.source_steps(Flavour.PLAIN, self._units))
        own = dict(zip(self._units, files, strict=True))
        operations = self._operations(_union(file.defined for file in files))
        return _Binding(operations, self._sizes(operations), self._random_length(own))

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
            for name, product in zip(sources, self._runner.run(steps), strict=True):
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
        (content,) = self._contents([self.recipe.glue_step(source)])
        table = section_content(content, glue.SIZES_SECTION)
        if len(table) != 8 * len(names):
            raise BuildError(f"error: the headers disturb the section {glue.SIZES_SECTION}")
        sizes = struct.unpack(f"<{len(names)}q", table)
        for expression, size in zip(expressions, sizes, strict=True):
            if not 0 <= size <= MAX_VALUE_BYTES:
                limit = f"{MAX_VALUE_BYTES >> 20} MiB"
                raise BuildError(f"error: {expression} is {size:,}; it must be from 0 to {limit}")
        return dict(zip(names, sizes, strict=True))

    def _random_length(self, objects: dict[str, ObjectFile]) -> str:
        """Only the declaration tells: on a 32-bit target the two types use different registers."""
        callers = [u for u, file in objects.items() if file.undefined & {*glue.RANDOM_FUNCTIONS}]
        steps = [self.recipe.preprocessor_step(unit) for unit in callers[:1] if unit.endswith(".c")]
        return glue.random_length_type(b"".join(self._contents(steps)).decode(errors="replace"))

    def _link(self, flavour: Flavour) -> Image:
        recipe = self.recipe
        own, library, provided, harness = self._objects(
            recipe.source_steps(flavour, self._units),
            recipe.hash_steps(flavour),
            recipe.provided_steps(),
            recipe.harness_steps(flavour),
        )
        binding = self._binding
        members = _needed(own, library + provided)
        own_symbols = _union(file.defined for file in own)
        cross_file_calls = _union(file.undefined for file in own)
        called = cross_file_calls - own_symbols
        hash_functions = sorted(called & _union(file.functions for file in library))

        flags: list[str] = []
        if flavour is Flavour.SANITIZED:
            flags += [*SANITIZE, *recipe.toolchain.sanitizer_link_flags]
        metered = None
        if flavour is Flavour.METERED:
            # Where code brings its own hashing, those calls still tell dudect what took the time.
            own_hash = cross_file_calls & _union(file.functions for file in own)
            counted = hash_functions or sorted(filter(_OWN_HASH.search, own_hash))
            metered = [*filter(str.isidentifier, counted), "pqrig_empty_hash"]
            flags += [f"-Wl,--wrap={name}" for name in (*metered, *glue.ALLOCATORS)]
            if recipe.platform.metered_link_flags:
                flags += recipe.platform.metered_link_flags(self.image(Flavour.PLAIN))
        if any(file.defined & own_symbols for file in members):
            flags.append("-Wl,--allow-multiple-definition")  # the first wins: the package's own
        sources = [glue.table_source(list(binding.operations), binding.random_length, metered)]
        if flavour is Flavour.TRACED:
            declassify = self._implementation.waivers.declassify
            live = [entry for entry in declassify if entry.function in cross_file_calls]
            flags += dict.fromkeys(f"-Wl,--wrap={entry.function}" for entry in live)
            if live:
                sources.append(glue.declassifying_source(live))
        (table,) = self._objects([recipe.table_step(source) for source in sources])

        objects = [*own, *members, *binding.operations.values(), *table, *harness]
        return Image(
            implementation=self._implementation,
            flavour=flavour,
            toolchain=recipe.toolchain,
            elf=self._link_objects(objects, flags),
            operations=tuple(binding.operations),
            sizes=binding.sizes,
            footprint=sum((file.footprint for file in own), Footprint()),
            hash_functions=tuple(hash_functions),
            cross_file_calls=cross_file_calls,
            log="\n".join(self._log),
        )

    def _link_objects(self, objects: Sequence[ObjectFile], flags: Sequence[str]) -> bytes:
        platform = self.recipe.platform
        files = {f"{index:04}.o": file.content for index, file in enumerate(objects)}
        arguments = [*platform.flags, *(f"objects/{name}" for name in files), "-Wl,--gc-sections"]
        arguments += [*flags, *platform.link_flags]
        step = Step(
            self.recipe.toolchain, arguments, {"objects": Tree(files), "port": platform.port}
        )
        try:
            return self._contents([step])[0]
        except BuildError as error:
            raise BuildError(platform.explain(re.sub(r"/\S*\bld: ", "", error.log))) from None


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
        member = next((file for file in library if file.defined & wanted), None)
        if not member:
            return [file for file in library if file in taken]
        taken.append(member)
