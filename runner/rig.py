"""The sandbox, the cache and the targets of this machine, for as long as a command runs."""

from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from ..core.errors import InputError, RigError
from . import home
from .bench import Bench, Progress
from .build.builder import Builder
from .build.cache import Cache
from .build.child import Limits
from .build.recipe import Options, Recipe, fitting_toolchain
from .build.sandbox import Sandbox
from .build.steps import StepRunner
from .hil.lab import VIRTUAL, lab_path
from .hil.target import board_targets
from .host.target import HostTarget
from .key_shelf import KeyShelf
from .m4.board import kinds
from .settings import Settings
from .sim.target import DEFAULT, LARGE, simulated_targets
from .sources.description import Implementation
from .target import Target


@dataclass(frozen=True)
class Entry:
    """One run to make."""

    implementation: Implementation
    target: Target
    options: Options = field(default_factory=Options)

    @property
    def obstacle(self) -> str | None:
        if self.implementation.unsupported:
            return self.implementation.unsupported
        wanted = self.implementation.architecture
        if wanted and wanted != self.target.architecture:
            return f"it is written for {wanted}"
        return self.target.obstacle(self.implementation)


class Rig:
    def __init__(self, sandbox: Sandbox, waits: bool = True) -> None:
        """`waits` says whether a run waits for a board that another is using."""
        self.sandbox = sandbox
        self.runner = StepRunner(sandbox, Cache(home.cache_folder()))
        self._shelf = KeyShelf(Cache(home.cache_folder() / "keys"))
        host, (board, *other_boards) = HostTarget(self.runner), simulated_targets(self.runner)
        self.default_targets: list[Target] = [host, board]
        """Those that a command uses when it is given none."""
        every = (*self.default_targets, *other_boards, *board_targets(self.runner, waits))
        self.targets = {target.name: target for target in every}

    def targets_for(self, implementations: Sequence[Implementation]) -> list[Target]:
        """The default ones, with the enlarged simulator if any of the implementations needs it."""
        large = any(each.large for each in implementations)
        return [
            self.targets[LARGE] if large and t.name == DEFAULT else t for t in self.default_targets
        ]

    def target(self, name: str) -> Target:
        if name.lower() in kinds() and name.lower() not in self.targets:
            raise InputError(
                f"the lab file {lab_path()} lists no {name}; "
                f"{VIRTUAL}{name.lower()} needs no hardware"
            )
        if name.lower() not in self.targets:
            raise InputError(f"unknown target {name}; there are: {', '.join(self.targets)}")
        return self.targets[name.lower()]

    def recipe(self, entry: Entry) -> Recipe | None:
        """None if the chosen compiler is one for another processor."""
        platform = entry.target.platform(entry.implementation)
        toolchain = fitting_toolchain(platform, entry.options)
        return toolchain and Recipe(entry.implementation, platform, toolchain, entry.options)

    def bench(self, entry: Entry, settings: Settings, progress: Progress) -> Bench:
        if not (recipe := self.recipe(entry)):
            raise InputError(f"{entry.options.compiler} does not compile for {entry.target.name}")
        known = entry.implementation.scheme.interface.operations
        if unknown := [name for name in settings.op if name not in known]:
            raise InputError(f"unknown operation {unknown[0]}; there are: {', '.join(known)}")

        def make_reference() -> Bench | None:
            if not (reference := entry.implementation.reference):
                return None
            entries = (Entry(reference, target) for target in (self.targets["x86"], entry.target))
            usable = next((each for each in entries if not each.obstacle), None)
            return usable and self.bench(usable, Settings(), lambda _activity, _share: None)

        builder = Builder(self.runner, recipe)
        return Bench(entry.target, builder, settings, progress, make_reference, self._shelf)


@contextmanager
def open_rig(
    implementations: Sequence[Implementation], limits: Limits | None = None, confined: bool = True
) -> Generator[Rig]:
    """Where the sandbox cannot work, bundled code runs without it, and other code does not."""
    limits = limits or Limits()
    with closing(Sandbox(limits, confined)) as sandbox:
        obstacle = sandbox.obstacle() if confined else None
        if not obstacle:
            yield Rig(sandbox)
            return
    if not all(implementation.trusted for implementation in implementations):
        raise RigError(
            f"the sandbox does not work here: {obstacle}\n"
            "See `pqrig doctor`. If you trust this code, pass --no-sandbox."
        )
    with closing(Sandbox(limits, confined=False)) as sandbox:
        yield Rig(sandbox)
