"""What a command or a submission may say about how its subject is built."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .manifest import Define
from .model import MAX_DOCUMENT_BYTES, Record

BuildSystem = Literal["cmake", "meson", "make", "autoconf", "cargo", "meta", "none"]

LTO = "-flto"

_SWITCHES = (
    *("builtin", "common", "exceptions", "inline", "inline-functions", "jump-tables", "rtti"),
    *("lax-vector-conversions", "omit-frame-pointer", "peel-loops", "permissive", "plt"),
    *("schedule-insns", "schedule-insns2", "signed-char", "strict-aliasing", "strict-overflow"),
    *("threadsafe-statics", "tree-slp-vectorize", "tree-vectorize", "unroll-all-loops"),
    *("unroll-loops", "unsigned-char", "vectorize", "wrapv"),
)
_PERMITTED = re.compile(
    rf"-m[a-z][\w.=-]*|-std=(c|gnu)(\+\+)?\d\w|-ffp-contract=\w+|{LTO}"
    rf"|-falign-(functions|jumps|labels|loops)=\d+|-f(no-)?({'|'.join(_SWITCHES)})"
)
_INSTEAD = {
    "-O": "choose the level with --opt",
    "-D": "define macros with --define, or `defines`",
    "-I": "name include folders in `include`",
    "-l": "name libraries in `libraries`",
    "-W": "warnings do not change the code",
    "-g": "pqrig always compiles with debugging information",
    "-fsanitize": "the job `test` builds with the sanitizers itself",
    f"{LTO}=": f"write {LTO} alone",
}


def is_permitted(flag: str) -> bool:
    """It tunes the generated code, and cannot change what is built or checked."""
    return bool(_PERMITTED.fullmatch(flag))


def _permitted(flag: str) -> str:
    if is_permitted(flag):
        return flag
    advice = (text for start, text in _INSTEAD.items() if flag.startswith(start))
    usual = f"only flags that tune the code are, such as -mavx2, -funroll-loops and {LTO}"
    raise ValueError(f"the flag {flag[:60]} is not permitted: {next(advice, usual)}")


def _build_option(option: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][\w./:+-]*(=[^\x00-\x1f]*)?", option):
        raise ValueError(f"{option[:60]} is neither NAME=VALUE nor a target of a Makefile")
    return option


Flag = Annotated[str, AfterValidator(_permitted)]
BuildOption = Annotated[str, AfterValidator(_build_option)]


class SourceOptions(Record):
    """Each field is the option of the same name."""

    description: Annotated[str, Field(max_length=MAX_DOCUMENT_BYTES)] | None = None
    """The text of a pqrig.toml, which wins over any in the subject."""
    build: BuildSystem | None = None
    build_option: Annotated[tuple[BuildOption, ...], Field(max_length=100)] = ()
    define: Annotated[tuple[Define, ...], Field(max_length=100)] = ()
    flag: Annotated[tuple[Flag, ...], Field(max_length=100)] = ()

    def arguments(self) -> list[str]:
        """All but the description, whose file only the command line knows."""
        words = [f"--build={self.build}"] if self.build else []
        words += (f"--build-option={each}" for each in self.build_option)
        words += (f"--define={each}" for each in self.define)
        return [*words, *(f"--flag={each}" for each in self.flag)]
