"""Where an implementation's own object files come from: pqrig's calls of the compiler.

The builder needs only the public methods of `CompiledObjects`, so a project's own build or a
prebuilt archive can take its place.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from ..sources import x86_features
from . import glue
from .elf import ObjectFile, read_object
from .platform import Flavour
from .recipe import Recipe
from .steps import BuildSteps, Step

_REPLACED = {"main", *glue.RANDOM_FUNCTIONS}
"""An object that defines one of these is a test program or a generator, and is left out."""

logger = logging.getLogger(__name__)


class CompiledObjects:
    def __init__(self, steps: BuildSteps, recipe: Recipe) -> None:
        self._steps, self._recipe = steps, recipe

    def files(self, flavour: Flavour) -> list[ObjectFile]:
        steps: list[Step] = []
        for unit, plain in zip(self._units, self._plain, strict=True):
            extra = self._generators[1].get(unit, [])
            if flavour is Flavour.MISALIGNED and plain.data_sections and unit.endswith(".c"):
                extra = [*extra, *self._recipe.least_alignment]
            steps += self._recipe.source_steps(flavour, [unit], *extra)
        return self._steps.objects(steps)[0]

    def by_unit(self) -> dict[str, ObjectFile]:
        return dict(zip(self._units, self._plain, strict=True))

    def generators(self) -> Mapping[str, str]:
        """The names of randombytes, each with the C type of its length."""
        return self._generators[0]

    @cached_property
    def _plain(self) -> list[ObjectFile]:
        return self._steps.objects(self._recipe.source_steps(Flavour.PLAIN, self._units))[0]

    @cached_property
    def _generators(self) -> tuple[dict[str, str], dict[str, list[str]]]:
        """On a 32-bit target the type decides the registers. So a unit that declares another type
        than an earlier one gets a function of another name, by the flags given for it here."""
        types: dict[str, str] = {}
        flags: dict[str, list[str]] = {}
        for unit, file in zip(self._units, self._plain, strict=True):
            called = sorted(file.undefined & {*glue.RANDOM_FUNCTIONS})
            for name in called if unit.endswith(".c") else ():
                (text,) = self._steps.contents([self._recipe.preprocessor_step(unit)])
                declared = glue.random_length_type(name, text.decode(errors="replace"))
                if types.setdefault(name, declared) != declared:
                    types[f"pqrig_{name}_{declared}"] = declared
                    flags.setdefault(unit, []).append(f"-D{name}=pqrig_{name}_{declared}")
        return dict.fromkeys(glue.RANDOM_FUNCTIONS, "size_t") | types, flags

    def missing_features(self) -> Sequence[str]:
        """After a failure: the x86 extensions, beyond those guessed, that a unit requires."""
        recipe, implementation = self._recipe, self._recipe.implementation
        if not recipe.platform.cpu.is_host or implementation.declares_features:
            return ()
        steps = zip(self._units, recipe.source_steps(Flavour.PLAIN, self._units), strict=True)
        if not (failed := [unit for unit, step in steps if step.key in self._steps.refused]):
            return ()
        unit = min(failed, key=lambda name: len(implementation.code.tree[name]))
        candidates = x86_features.beyond(implementation.requires)
        widest = recipe.requiring(candidates)
        if self._steps.run([widest.trial_step(unit)])[0].content is None:
            return ()
        trials = self._steps.run(
            [widest.trial_step(unit, x86_features.disabling(feature)) for feature in candidates]
        )
        missing = [f for f, trial in zip(candidates, trials, strict=True) if trial.content is None]
        if "avx2" in missing:  # so that the same code is built alike under any name
            missing += (f for f in x86_features.AVX2 if f in candidates and f not in missing)
        logger.debug("%s does not compile without %s", unit, ", ".join(missing))
        return missing

    @cached_property
    def _units(self) -> list[str]:
        """The implementation's sources, less its test programs and its generator."""
        code = self._recipe.implementation.code
        doubtful = [unit for unit in code.units if unit in code.doubtful]
        steps = self._recipe.source_steps(Flavour.PLAIN, doubtful)
        trials = self._steps.run([replace(step, is_trial=True) for step in steps])
        left_out: set[str] = set()
        for unit, product in zip(doubtful, trials, strict=True):
            if product.content is None or read_object(product.content).defined & _REPLACED:
                logger.debug("%s is left out, since it has a main or a randombytes", unit)
                left_out.add(unit)
        return [unit for unit in code.units if unit not in left_out]
