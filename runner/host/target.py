"""The target `x86`."""

import platform
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pydantic import JsonValue

from ...core import catalog
from ...core.results import Environment
from ..build.image import Image
from ..build.platform import Flavour, Platform
from ..build.steps import StepRunner
from ..build.toolchain import host_compiler
from ..harness import HARNESS_VERSION
from ..harness.target import CountingSession, Session
from ..sources import x86_features
from ..sources.description import Implementation
from ..sources.tree import Tree
from . import counter, machine, valgrind
from .callgrind import CallgrindSession
from .memcheck import MemcheckSession
from .session import HostSession

PORT = Tree.of_own_folder(Path(__file__).parent / "port")
_OPTIONAL_UNITS = ("probe.c", "memcheck.c", "threads.c", "blocks.c")


class HostTarget:
    name = "x86"
    traits = catalog.target(name)

    def __init__(self, runner: StepRunner) -> None:
        self._runner = runner

    @property
    def unit(self) -> str:
        return "cycles" if self._counter.counts_cycles else "ticks"

    def skip_reason(self, implementation: Implementation | None = None) -> str | None:
        if not machine.is_x86_linux():
            return f"this host is {platform.system()} on {platform.machine()}, not Linux on x86-64"
        if not host_compiler():
            return "no C compiler is installed (apt install gcc libc6-dev)"
        if implementation and (lacking := set(implementation.requires) - machine.features()):
            return x86_features.describe_lacking(lacking)
        return None

    def platform(self, implementation: Implementation) -> Platform:
        return Platform(
            cpu=catalog.X86,
            compiler=host_compiler() or "gcc",
            triple="x86_64",
            port=PORT,
            port_units=tuple(unit for unit in PORT.units if unit not in _OPTIONAL_UNITS),
            thread_units=("threads.c",),
            counting_units=("blocks.c",),
            tracing_units=("memcheck.c",),
            tracing_headers=valgrind.headers(),
            tracing_skip_reason=valgrind.problem(),
            # Binding a symbol lazily would cost the first call kilobytes of stack.
            link_flags=("-no-pie", "-Wl,-z,now,-z,noexecstack", "-lm", "-ldl"),
            sanitizers=True,
        )

    def environment(self) -> Environment:
        return Environment(
            machine=machine.description(),
            counter="none" if self.skip_reason() else self._counter.name,
            basis="measured",
            harness=HARNESS_VERSION,
        )

    def conditions(self) -> Mapping[str, JsonValue]:
        if self.skip_reason():
            return {}
        return {
            "core": self._counter.core,
            "governor": machine.governor(self._counter.core),
            "turbo": machine.turbo(),
            "virtual_machine": "hypervisor" in machine.features(),
            "kernel": platform.release(),
        }

    def open(self, image: Image, timeout: float) -> Session:
        session = MemcheckSession if image.flavour is Flavour.TRACED else HostSession
        return session(self._runner.sandbox, self._counter, image, timeout)

    def open_counting(self, image: Image, timeout: float, operation: str) -> CountingSession:
        return CallgrindSession(self._runner.sandbox, self._counter, image, timeout, operation)

    @cached_property
    def _counter(self) -> counter.Counter:
        return counter.probe(self._runner, PORT)
