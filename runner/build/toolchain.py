"""Finding a compiler, and telling one from another."""

import hashlib
import os
import platform
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path

from ...core.errors import InputError
from .installation import Installation, in_system, query


@dataclass(frozen=True)
class Toolchain:
    name: str
    """As the user gave it."""
    path: Path
    version: str
    triple: str
    is_clang: bool
    identity: str
    """Changes whenever the compiler, its assembler and linker, or the C library is replaced."""
    installation: Installation
    sanitizer_link_flags: tuple[str, ...]
    """They let a program find the sanitizers' libraries, where the loader would not."""

    def finds(self, library: str, flags: Sequence[str]) -> bool:
        """Whether it has a file of this name to link."""
        return _has_file(self.path, library, tuple(flags))

    def binutil(self, name: str) -> str:
        """The binutils program that reads this compiler's output."""
        search = os.pathsep.join([str(self.path.parent), os.defpath])
        return shutil.which(f"{self.triple}-{name}", path=search) or name


@cache
def _has_file(compiler: Path, name: str, flags: tuple[str, ...]) -> bool:
    return query(compiler, *flags, f"-print-file-name={name}").startswith("/")


def stamp(program: str) -> str:
    found = shutil.which(program) or program
    try:
        status = Path(found).stat()
    except OSError:
        return ""
    return f"{found} {status.st_size} {status.st_mtime_ns}"


def locate(name: str) -> Path | None:
    # ccache's stand-ins cannot work in the sandbox, and pqrig has its own cache.
    search = os.pathsep.join(folder for folder in os.get_exec_path() if "ccache" not in folder)
    found = shutil.which(name, path=search)
    return Path(found).resolve() if found else None


@cache
def find_toolchain(name: str) -> Toolchain:
    if not (path := locate(name)):
        raise InputError(f"there is no compiler named {name}")
    banner, triple = query(path, "--version"), query(path, "-dumpmachine")
    if not banner or not re.fullmatch(r"\w+(-[\w.]+)+", triple):
        raise InputError(f"{name} does not answer as gcc or clang would")
    programs = [str(path), *(query(path, f"-print-prog-name={p}") for p in ("cc1", "as", "ld"))]
    parts = [*programs, query(path, "-print-file-name=libc.a")]
    found = (
        Path(os.path.normpath(program)) for program in filter(None, map(shutil.which, programs))
    )
    installation = reduce(
        Installation.__or__, (Installation.of(program, triple) for program in found)
    )
    runtime = Path(query(path, "-print-file-name=libasan.so")).resolve()
    has_own_runtime = runtime.exists() and not in_system(runtime)
    identity = repr((banner, platform.libc_ver(), [stamp(part) for part in parts]))
    return Toolchain(
        name=name,
        path=path,
        version=banner.splitlines()[0],
        triple=triple,
        is_clang="clang" in banner,
        identity=hashlib.sha256(identity.encode()).hexdigest(),
        installation=installation,
        sanitizer_link_flags=(f"-Wl,-rpath,{runtime.parent}",) if has_own_runtime else (),
    )


@cache
def newest_clang() -> str | None:
    names = (*(f"clang-{version}" for version in range(30, 14, -1)), "clang")
    return next(filter(locate, names), None)


def host_compiler() -> str | None:
    return next((name for name in ("gcc", "clang", "cc") if locate(name)), None)
