"""What pqrig keeps of a project's own compiler arguments."""

import posixpath
from collections.abc import Callable, Iterable, Iterator

from ....core.source_options import LTO, is_permitted
from ..description import UnitOptions

Locator = Callable[[str], str | None]
"""From a path as an argument has it to one in the tree. None if it lies outside."""

NATIVE = "-march=native"

_WITH_VALUE = ("-isystem", "-iquote", "-idirafter", "-include", "-D", "-U", "-I", "-L", "-l", "-o")
_WITH_IGNORED_VALUE = ("-MF", "-MT", "-MQ", "-x", "-z", "-T", "-arch", "-Xlinker", "-mllvm")
_INCLUDE_FOLDER = ("-I", "-isystem", "-iquote", "-idirafter")


def locator(folder: str, root: str = "/") -> Locator:
    """For arguments given in `folder`. The tree lay at the absolute path `root`."""

    def locate(path: str) -> str | None:
        relative = posixpath.relpath(posixpath.join(root, folder, path), root)
        is_foreign = root == "/" and path.startswith("/")
        return None if is_foreign or relative.partition("/")[0] == ".." else relative

    return locate


def paired(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value. A flag has no value, and a file no option."""
    remaining = iter(words)
    for word in remaining:
        if word in _WITH_IGNORED_VALUE:
            next(remaining, "")
        elif word.startswith("-Wa,-I"):
            yield "-I", word.removeprefix("-Wa,-I").lstrip(",")
        elif option := next(filter(word.startswith, _WITH_VALUE), None):
            yield option, word.removeprefix(option) or next(remaining, "")
        else:
            yield (word, "") if word.startswith("-") else ("", word)


def unit_options(words: Iterable[str], locate: Locator) -> UnitOptions:
    """The level of optimisation and LTO stay pqrig's to choose."""
    include: list[str | None] = []
    preincluded: list[str | None] = []
    defines: dict[str, str] = {}
    flags: list[str] = []
    for option, value in paired(words):
        if option in _INCLUDE_FOLDER:
            include.append(locate(value))
        elif option == "-include":
            preincluded.append(locate(value))
        elif option == "-D" and value:
            defines[value.partition("=")[0]] = value
        elif option == "-U":
            defines.pop(value, None)
        elif option == NATIVE or (is_permitted(option) and not option.endswith((LTO, "=native"))):
            flags.append(option)
    return UnitOptions(
        tuple(dict.fromkeys(filter(None, include))),
        tuple(defines.values()),
        tuple(dict.fromkeys(flags)),
        tuple(filter(None, preincluded)),
    )
