"""A project's products, from the shell commands that make or ninja would run."""

import fnmatch
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ..sources.projects.arguments import Locator, locator, paired, unit_options
from ..sources.projects.survey import Product, Unit
from ..sources.tree import PREBUILT_SUFFIXES, UNIT_SUFFIXES

_COMPILER = re.compile(r"(.*[/-])?(cc|c99|gcc|[cg]\+\+|clang(\+\+)?|as|ld)(-[\d.]+)?")
_ARCHIVER = re.compile(r"(.*[/-])?ar(-[\d.]+)?")
_DIRECTORY = re.compile(r"\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'")
_LIBRARY = re.compile(r"\.(a|la|so(\.\d+)*|dylib)$")
_SEPARATORS = ";&|()"


@dataclass
class _Output:
    """An archive, a shared library or a program."""

    units: dict[Unit, None] = field(default_factory=dict[Unit, None])
    outputs: list[str] = field(default_factory=list[str])
    libraries: list[str] = field(default_factory=list[str])


def products(text: str, root: str, folder: str, files: Collection[str]) -> list[Product]:
    """The commands began in `folder` of a tree with these files, which lay at the path `root`."""
    build = _Build(files)
    for directory, words in _commands(text, posixpath.join(root, folder)):
        build.add(words, locator(directory, root))
    return build.products()


def _commands(text: str, start: str) -> Iterator[tuple[str, list[str]]]:
    """Each with the directory in which it runs."""
    entered = [start]
    for line in text.replace("\\\n", " ").splitlines():
        if change := _DIRECTORY.fullmatch(line):
            entered = [*entered, change[2]] if change[1] == "Entering" else entered[:-1] or entered
            continue
        lexer = shlex.shlex(line, posix=True, punctuation_chars=_SEPARATORS)
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:  # a message with an apostrophe
            continue
        directory = entered[-1]
        for _, group in groupby(tokens, lambda token: not token.strip(_SEPARATORS)):
            words = list(group)
            if words[0] == "cd" and words[1:]:
                directory = posixpath.join(directory, words[1])
            elif words[0] not in ("echo", "printf"):
                yield directory, words


class _Build:
    def __init__(self, files: Collection[str]) -> None:
        self._files = files
        self._objects: dict[str, Unit] = {}
        self._outputs: dict[str, _Output] = {}

    def add(self, words: Sequence[str], locate: Locator) -> None:
        """A tool may stand behind variables, or a wrapper such as ccache or libtool."""
        for at, word in enumerate(words[:8]):
            if "=" not in word and _ARCHIVER.fullmatch(word):
                archives = [each for each in words[at + 1 :] if each.endswith(".a")]
                if archives and (path := locate(archives[0])):
                    self._link(path, words[words.index(archives[0]) + 1 :], locate, is_added=True)
                return
            if "=" not in word and _COMPILER.fullmatch(word):
                self._compile_or_link(words[at + 1 :], word.endswith("as"), locate)
                return

    def _compile_or_link(self, words: Sequence[str], only_assembles: bool, locate: Locator) -> None:
        output = next((value for option, value in paired(words) if option == "-o"), None)
        if {"-E", "-S", "-M", "-MM"} & {*words}:
            return
        if "-c" in words or only_assembles:
            for unit in self._sources(words, locate):
                stem = posixpath.splitext(posixpath.basename(unit.path))[0]
                if path := locate(output or f"{stem}.o"):
                    self._objects[path] = unit
        elif path := locate(output or "a.out"):
            self._link(path, words, locate, is_added=False)

    def _inputs(self, words: Sequence[str], locate: Locator) -> Iterator[str]:
        for path in filter(None, (locate(value) for option, value in paired(words) if not option)):
            if "*" in path:
                matches = fnmatch.filter([*self._files, *self._objects], path)
                yield from (each for each in matches if each.count("/") == path.count("/"))
            else:
                yield path

    def _sources(self, words: Sequence[str], locate: Locator) -> list[Unit]:
        options = unit_options(words, locate)
        return [Unit(p, options) for p in self._inputs(words, locate) if p.endswith(UNIT_SUFFIXES)]

    def _link(self, path: str, words: Sequence[str], locate: Locator, is_added: bool) -> None:
        output = self._outputs.get(path, _Output()) if is_added else _Output()
        output.units |= dict.fromkeys(self._sources(words, locate))
        inputs = list(self._inputs(words, locate))
        folders = [value for option, value in paired(words) if option == "-L"]
        for name in (value for option, value in paired(words) if option == "-l"):
            paths = (
                locate(f"{each}/lib{name}.{suffix}") for each in folders for suffix in ("a", "so")
            )
            if own := next(
                (p for p in paths if p and (p in self._outputs or p in self._files)), None
            ):
                inputs.append(own)
            else:
                output.libraries.append(name)
        for each in inputs:
            if each in self._objects:
                output.units[self._objects[each]] = None
            elif each in self._outputs:
                output.outputs.append(each)
            elif each.endswith(PREBUILT_SUFFIXES) and each in self._files:
                output.units[Unit(each)] = None
        self._outputs[path] = output

    def products(self) -> list[Product]:
        names = self._names()
        users: dict[str, str] = {}
        for path, output in self._outputs.items():
            users = dict.fromkeys(output.outputs, path) | users
        found: list[Product] = []
        for path, output in self._outputs.items():
            is_library = bool(_LIBRARY.search(path))
            # Only what is linked with an archive shows what that needs.
            needed = [*output.outputs, *([users[path]] if path in users else [])]
            needs = tuple(names[each] for each in needed) if needed or not is_library else None
            found.append(
                Product(
                    names[path], tuple(output.units), is_library, needs, tuple(output.libraries)
                )
            )
        linked = {unit for output in self._outputs.values() for unit in output.units}
        loose = tuple(dict.fromkeys(unit for unit in self._objects.values() if unit not in linked))
        return [*found, Product("objects", loose)] if loose else found

    def _names(self) -> dict[str, str]:
        """As short as leaves them apart."""
        by_name: dict[str, str] = {}
        uses = Counter(map(posixpath.basename, self._outputs))
        for path in self._outputs:
            folder, name = posixpath.split(path)
            short = _LIBRARY.sub("", name).removeprefix("lib") if _LIBRARY.search(name) else name
            if uses[name] > 1:
                short, name = (posixpath.join(folder, each) for each in (short, name))
            by_name[next((n for n in (short, name) if n and n not in by_name), f"./{path}")] = path
        return {path: name for name, path in by_name.items()}
