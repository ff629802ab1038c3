"""Finding Valgrind and its headers, wherever they are installed."""

import os
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...core.errors import RigError
from ..build.installation import Installation
from ..build.sandbox import Command
from ..sources.tree import Tree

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


def running(command: Command, options: list[str]) -> Command:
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
