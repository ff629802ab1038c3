"""Whose fault it is that a build failed."""

import re
from dataclasses import dataclass

from ...core.results import Status
from ..sources import system_libraries
from ..sources.overrides import FILE
from .errors import BuildError
from .recipe import Recipe

_SYSTEM_GENERATORS = re.compile(r"getrandom|getentropy|arc4random|/dev/urandom|sys/random\.h")
_FOR_X86 = re.compile(r"intrin\.h: No such|cpuid\.h: No such|bad instruction.*%[rexy]|__int128")
_OF_AN_OPERATING_SYSTEM = re.compile(
    r"(sys/\w+|linux/\w+|dlfcn)\.h(?=: No such)|(?<=to `)pthread_\w+"
)
_OF_SUPERCOP = re.compile(r"error: '?((crypto_|NTL/|cryptopp/|s2n|cpucycles)[\w/.-]*)(: No|' file)")
_NOT_FETCHED = re.compile(r"--offline|offline mode")
_OF_A_GUESS = re.compile(
    r"No such file|file not found|undefined reference|multiple definition|#error|cannot call"
    r"|cannot find its sizes|'[A-Z][A-Z\d_]+' undeclared|identifier '[A-Z][A-Z\d_]+'"
    r"|panic_handler|failed to (get|load|read)"
)
"""What sound code gives if it is built from the wrong files, or without a macro."""


@dataclass(frozen=True)
class Excuse:
    status: Status
    message: str
    is_a_guess: bool = False


def excuse(error: BuildError, recipe: Recipe) -> Excuse | None:
    """None if the implementation is to blame."""
    implementation, cause = recipe.implementation, str(error)
    library = system_libraries.missing_in(cause)
    if library is system_libraries.CXX and not recipe.has_cxx:
        library = None
    if implementation.code.crate and _NOT_FETCHED.search(error.log):
        message = "its dependencies are not in Cargo's cache; run `cargo fetch` or `cargo vendor`"
        return Excuse(Status.ERROR, f"{message}\n{cause}")
    if library and (recipe.platform.cpu.is_host or library is system_libraries.CXX):
        return Excuse(Status.ERROR, system_libraries.describe_missing(cause) or "")
    if implementation.layout == "SUPERCOP" and (found := _OF_SUPERCOP.search(cause)):
        return Excuse(Status.SKIPPED, f"it needs SUPERCOP's {found[1]}, which pqrig does not have")
    if not recipe.platform.cpu.is_host:
        if library:
            return Excuse(Status.SKIPPED, f"it needs {library.name}, which only x86 has")
        if found := _SYSTEM_GENERATORS.search(error.log):
            return Excuse(
                Status.INCONCLUSIVE,
                f"it takes randomness from the system ({found[0]}), and a microcontroller has "
                "none; have it call randombytes instead, or name its function "
                f"as `random` in {FILE}",
            )
        if implementation.assumptions and implementation.architecture is None:
            if _FOR_X86.search(cause):
                return Excuse(
                    Status.SKIPPED, f"it is written for a 64-bit or x86 processor\n{cause}"
                )
            if found := _OF_AN_OPERATING_SYSTEM.search(cause):
                return Excuse(Status.SKIPPED, f"it needs an operating system, for {found[0]}")
    if implementation.assumptions and _OF_A_GUESS.search(cause.partition("\n")[0]):
        assumed = "".join(f"\n- {each}" for each in implementation.assumptions)
        message = (
            f"it does not build as pqrig guessed that it would: {cause}\n"
            f"pqrig assumed that:{assumed}"
            f"\nThese are keys of {FILE}, which `pqrig init` writes."
        )
        return Excuse(Status.INCONCLUSIVE, message, is_a_guess=True)
    return None
