"""Choosing the core to run on and the counter to read there: the host's side of port/counter.c."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import InputError, RigError
from ...core.settings import Settings
from ...core.text import excerpt
from ..build.platform import HARNESS
from ..build.sandbox import Command
from ..build.steps import Step, StepRunner
from ..build.toolchain import find_toolchain, host_compiler
from ..sources.tree import Tree
from . import machine

_LIBRARY_FOLDERS = ("/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib")
_LIBCPUCYCLES = "libcpucycles.so.1"
_PROBE_SECONDS = 30


@dataclass(frozen=True)
class Choice:
    """What a program needs for pqrig_open_counter: its argument, and the files that it names."""

    argument: str
    trees: Mapping[str, Tree] = field(default_factory=dict[str, Tree])


RDTSC = Choice("rdtsc")


@dataclass(frozen=True)
class Counter:
    """Every session on this machine uses the same one."""

    name: str
    core: int
    choice: Choice

    @property
    def counts_cycles(self) -> bool:
        """Those of the core, for one thread while it runs. The other counters are clocks."""
        return "perf" in self.name or "pmc" in self.name


def libcpucycles() -> Path | None:
    found = (Path(folder) / _LIBCPUCYCLES for folder in _LIBRARY_FOLDERS)
    return next((path for path in found if path.exists()), None)


def _choice() -> Choice:
    match Settings.read().cpucycles or libcpucycles():
        case None | "none":
            return Choice("")
        case "rdtsc":
            return RDTSC
        case path:
            try:
                library = Tree({"library.so": Path(path).read_bytes()})
            except OSError as error:
                raise InputError(f"PQRIG_CPUCYCLES: cannot read {path}: {error.strerror}") from None
            return Choice("counter/library.so", {"counter": library})


def probe(runner: StepRunner, port: Tree) -> Counter:
    """Asks a program that holds no code but ours, on the core that the sessions will use."""
    toolchain, choice = find_toolchain(host_compiler() or "gcc"), _choice()
    arguments = ["-O2", "-Iharness", "port/probe.c", "port/counter.c", "-ldl"]
    (program,) = runner.run([Step(toolchain, arguments, {"harness": HARNESS, "port": port})])
    if program.content is None:
        raise RigError(f"{toolchain.name} cannot build the harness:\n{excerpt(program.log)}")
    core = machine.quietest_core()
    trees = {"image": Tree({"program": program.content}), **choice.trees}
    command = Command(["image/program", str(core), choice.argument], trees, toolchain.installation)
    with runner.sandbox.start(command) as child:
        if not child.succeeds_within(_PROBE_SECONDS):
            raise RigError(f"no cycle counter could be opened: {excerpt(child.head)}")
    name = child.head.strip()
    if choice.trees and not name.startswith("libcpucycles"):
        raise RigError("libcpucycles gives no working counter; set PQRIG_CPUCYCLES=none")
    return Counter(name, core, choice)
