"""Which implementations run on which targets, built how."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.errors import InputError
from ...core.request import BuildOptions, Request
from ..build.toolchain import find_toolchain, newest_clang
from ..harness.target import Target
from ..jobs.tracing import USUAL_LEVELS
from ..sources.description import Implementation
from .rig import Rig, RunSpec

# clang -O1 turns masks into branches from version 15 on (clangover); clang -O3 turns table scans
# into branches, and masked copies into addresses.
_LEAKY_CLANG_LEVELS = ("O1", "O3")


def plan(rig: Rig, implementations: Sequence[Implementation], request: Request) -> list[RunSpec]:
    """Unless the request names targets, every default target that works here.

    Code that cannot run is planned all the same, so that it is reported as skipped. Only code for
    another architecture is left out, and only if something else remains.
    """
    if request.leak_matrix:
        return _leak_matrix(rig, implementations, request)
    builds = _builds(request)
    named = [rig.target(name) for name in request.targets]
    targets = named or rig.default_targets([])
    specs = [
        spec
        for implementation in implementations
        for own_targets in [named or rig.default_targets([implementation])]
        for spec in _specs(rig, implementation, own_targets, builds, every_target=bool(named))
    ]
    if not specs:
        specs = [RunSpec(each, targets[0], builds[0]) for each in implementations]
    runnable = [spec for spec in specs if not spec.skip_reason]
    for options in builds:
        if runnable and not any(spec.options == options and rig.recipe(spec) for spec in runnable):
            names = " or ".join(target.name for target in targets)
            raise InputError(f"{options.compiler} does not compile this code for {names}")
    order = [*targets, *rig.targets.values()]
    return sorted(specs, key=lambda spec: order.index(spec.target))


def plan_together(
    rig: Rig, implementations: Sequence[Implementation], request: Request
) -> list[RunSpec]:
    """One build of each, all on one target: the named one, or else the first that runs them all."""
    targets = [rig.target(name) for name in request.targets] or rig.default_targets(implementations)
    options, *others = _builds(request)
    if others or request.targets[1:]:
        raise InputError("this command takes one target, one compiler and one optimisation level")
    plans = [[RunSpec(each, target, options) for each in implementations] for target in targets]
    working = (p for p in plans if all(not spec.skip_reason and rig.recipe(spec) for spec in p))
    return next(working, plans[0])


def _builds(request: Request) -> list[BuildOptions]:
    for compiler in request.cc:
        find_toolchain(compiler)  # a wrong name should show before anything runs
    return request.builds()


def _specs(
    rig: Rig,
    implementation: Implementation,
    targets: Sequence[Target],
    builds: Sequence[BuildOptions],
    every_target: bool,
) -> Iterator[RunSpec]:
    fitting = [target for target in targets if implementation.is_for(target.traits.cpu)]
    working = [target for target in fitting if not target.skip_reason(implementation)]
    for target in fitting if every_target else working or fitting[:1]:
        if target in working:
            specs = (RunSpec(implementation, target, options) for options in builds)
            yield from (spec for spec in specs if rig.recipe(spec))
        else:
            yield RunSpec(implementation, target, builds[0])


def _leak_matrix(
    rig: Rig, implementations: Sequence[Implementation], request: Request
) -> list[RunSpec]:
    """The few builds that between them show the leaks that compilers are known to add.

    They use each target's own compiler, and on the host the newest clang as well.
    """
    usual = request.model_copy(update={"leak_matrix": False, "opt": USUAL_LEVELS})
    specs: list[RunSpec] = []
    for spec in plan(rig, implementations, usual):
        specs.append(spec)
        if spec.target.traits.cpu.is_host and spec.options.optimisation == USUAL_LEVELS[-1]:
            if not (clang := newest_clang()):
                raise InputError("--leak-matrix needs clang on x86 (apt install clang)")
            for level in _LEAKY_CLANG_LEVELS:
                options = replace(spec.options, compiler=clang, optimisation=level)
                specs.append(replace(spec, options=options))
    return specs
