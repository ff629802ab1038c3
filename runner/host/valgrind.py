"""Finding Valgrind and its headers, wherever they are installed, and calling an image under it."""

import os
import shutil
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...core.errors import RigError
from ..build.image import Image
from ..build.installation import Installation
from ..build.sandbox import Command, Sandbox
from ..sources.tree import Tree
from . import memfd
from .counter import RDTSC, Counter
from .session import HostSession
from .shared import SharedMemory

_SLOWDOWN = 50
_HEADERS = ("valgrind/memcheck.h", "valgrind/valgrind.h")
_NOT_INSTALLED = "Valgrind is missing (apt install valgrind)"


def _program() -> Path | None:
    found = shutil.which("valgrind")
    return Path(found).resolve() if found else None


@cache
def _headers_of(program: Path) -> Tree:
    # The client requests never change, so any release's headers will do.
    for folder in (program.parent.parent / "include", Path("/usr/include")):
        if all((folder / name).is_file() for name in _HEADERS):
            return Tree((name, (folder / name).read_bytes()) for name in _HEADERS)
    return Tree()


def headers() -> Tree:
    """They are handed to the compiler, since one with a sysroot of its own would not find them."""
    program = _program()
    return _headers_of(program) if program else Tree()


def problem() -> str | None:
    if not (program := _program()):
        return _NOT_INSTALLED
    return None if headers() else f"{program} came without memcheck.h (install valgrind-devel)"


def _running(command: Command, options: list[str]) -> Command:
    if not (program := _program()):
        raise RigError(_NOT_INSTALLED)
    installation, environment = command.installation | Installation.of(program), {}
    if tools := os.environ.get("VALGRIND_LIB"):  # needed by a Valgrind that has been moved
        installation |= Installation(folders=(Path(tools).absolute(),))
        environment["VALGRIND_LIB"] = str(Path(tools).absolute())
    return replace(
        command,
        arguments=[str(program), *options, *command.arguments],
        installation=installation,
        environment={**command.environment, **environment},
        sanitized=True,
    )


class ValgrindSession(HostSession, ABC):
    def __init__(self, sandbox: Sandbox, counter: Counter, image: Image, timeout: float) -> None:
        super().__init__(sandbox, replace(counter, choice=RDTSC), image, timeout * _SLOWDOWN)
        self._report = -1

    @abstractmethod
    def _tool_options(self, report: int) -> list[str]:
        """For a new process, whose tool is to write to the descriptor `report`."""

    def _read_report(self) -> str:
        return os.pread(self._report, os.fstat(self._report).st_size, 0).decode(errors="replace")

    def _accepts_counter(self, counter: str) -> bool:
        return True

    def _command(self, shared: SharedMemory) -> Command:
        self._report = memfd.create("valgrind")
        self._resources.callback(os.close, self._report)
        stack = self._image.implementation.stack_mib << 20
        command = super()._command(shared)
        options = [
            *self._tool_options(self._report),
            *("--quiet", "--vgdb=no", "--read-inline-info=no"),
            *(f"--main-stacksize={stack}", f"--max-stackframe={stack}"),
            # Long blocks of vector code exhaust the translator's memory.
            "--vex-guest-max-insns=25",
        ]
        return _running(replace(command, descriptors=[*command.descriptors, self._report]), options)
