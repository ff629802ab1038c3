"""Which implementations run on which targets, built how."""

from collections.abc import Iterator, Sequence

from ..core.errors import InputError
from .build.recipe import Options
from .rig import Entry, Rig
from .sources.description import Implementation
from .target import Target


def plan(
    rig: Rig,
    implementations: Sequence[Implementation],
    target_names: Sequence[str] = (),
    builds: Sequence[Options] = (Options(),),
) -> list[Entry]:
    """Without names, every default target that works here.

    Code that cannot run gets an entry all the same, so that it is reported as skipped. Only code
    for another architecture is left out, and only if something else remains.
    """
    named = [rig.target(name) for name in dict.fromkeys(target_names)]
    targets = named or rig.default_targets
    entries = [
        entry
        for implementation in implementations
        for own_targets in [named or rig.targets_for([implementation])]
        for entry in _entries(rig, implementation, own_targets, builds, every_target=bool(named))
    ]
    if not entries:
        entries = [Entry(each, targets[0], builds[0]) for each in implementations]
    for options in builds:
        runnable = [entry for entry in entries if not entry.obstacle]
        if runnable and not any(e.options == options and rig.recipe(e) for e in runnable):
            names = " or ".join(target.name for target in targets)
            raise InputError(f"{options.compiler} does not compile this code for {names}")
    order = [*targets, *rig.targets.values()]
    return sorted(entries, key=lambda entry: order.index(entry.target))


def plan_together(
    rig: Rig, implementations: Sequence[Implementation], target_name: str | None, options: Options
) -> list[Entry]:
    """An entry for each, all on one target: the named one, or else the first that runs them all."""
    targets = [rig.target(target_name)] if target_name else rig.targets_for(implementations)
    plans = [[Entry(each, target, options) for each in implementations] for target in targets]
    working = (p for p in plans if all(not entry.obstacle and rig.recipe(entry) for entry in p))
    return next(working, plans[0])


def _entries(
    rig: Rig,
    implementation: Implementation,
    targets: Sequence[Target],
    builds: Sequence[Options],
    every_target: bool,
) -> Iterator[Entry]:
    fitting = [t for t in targets if implementation.architecture in (None, t.architecture)]
    working = [target for target in fitting if not target.obstacle(implementation)]
    for target in fitting if every_target else working or fitting[:1]:
        if target in working:
            entries = (Entry(implementation, target, options) for options in builds)
            yield from (entry for entry in entries if rig.recipe(entry))
        else:
            yield Entry(implementation, target, builds[0])
