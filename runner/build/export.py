"""An image as other tools want it: the ELF, its map, its sources and their compile commands."""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources.reader import normalise_source
from ..sources.tree import UNIT_SUFFIXES, Tree
from .image import Image
from .installation import query
from .sandbox import OUTPUT
from .steps import PRODUCT, Step, StepRunner

ELF, MAP, COMMANDS = "program.elf", "program.map", "compile_commands.json"
SOURCES = ".pqrig"
"""It has each file under the name that the ELF knows. Since it is hidden, and tagged as a cache,
it is not taken for more of the implementation if it lies in its folder."""

Files = Mapping[str, bytes | Path]
"""By relative path, a file's content or a link's target."""

_OWN = "src/"
_MARKS = {"CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n", ".gitignore": b"*\n"}
_OWN_PATH = re.compile(rf"(-I|-include){_OWN}(.*)", re.S)
_SECOND_NAME = re.compile(r"~\d+(?=\.\w+$)")
"""Of a unit that its project compiles more than once."""


def files_of(image: Image, runner: StepRunner, output: Path, roots: Sequence[Path]) -> Files:
    """For the folder `output`. The implementation's own files may lie in one of `roots`."""
    link = image.made_by[image.elf]
    objects = {name: image.made_by.get(file) for name, file in link.trees["objects"].items()}
    units = {
        f"objects/{name}": (unit, step)
        for name, step in objects.items()
        if step and (unit := _unit_of(step))
    }
    steps = [step for _, step in units.values()]
    trees = {(name, t.digest): t for step in (link, *steps) for name, t in step.trees.items()}
    sources = {
        f"{name}/{path}": content
        for (name, _), tree in trees.items()
        for path, content in tree.items()
        if name != "objects"
    }
    own = Tree((p.removeprefix(_OWN), text) for p, text in sources.items() if p.startswith(_OWN))
    root, real = _real_files(own, roots)
    commands = [_command(*each, output / SOURCES, root, real) for each in units.values()]
    return {
        ELF: image.elf,
        MAP: _map(runner, link, {name: unit for name, (unit, _) in units.items()}),
        COMMANDS: (json.dumps(commands, indent=1) + "\n").encode(),
        **{f"{SOURCES}/{path}": each for path, each in (_MARKS | sources | real).items()},
    }


def _unit_of(step: Step) -> str | None:
    """None for Cargo's step."""
    if "-c" not in step.arguments:
        return None
    return next((word for word in reversed(step.arguments) if word.endswith(UNIT_SUFFIXES)), None)


def _real_files(own: Tree, roots: Sequence[Path]) -> tuple[Path | None, dict[str, Path]]:
    """Those that the user has just as they were built, under the root that has the most.

    The others are inherited or generated, or came in an archive.
    """

    def under(root: Path) -> Iterator[tuple[str, Path]]:
        for name, content in own.items():
            paths = (root / each for each in (name, _SECOND_NAME.sub("", name)))
            if path := next((each for each in paths if _has(each, content)), None):
                yield _OWN + name, path

    found = [(root, dict(under(root))) for root in roots]
    best = max(found, key=lambda each: len(each[1]), default=None)
    return best if best and best[1] else (None, {})


def _has(path: Path, content: bytes) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113 - Path's may raise
        return False
    saved = path.read_bytes()
    return content in (saved, normalise_source(saved))


def _command(
    unit: str, step: Step, directory: Path, root: Path | None, real: Mapping[str, Path]
) -> dict[str, object]:
    """The step's own, but on the user's files. Headers are looked for among those first."""
    file, arguments = str(real.get(unit, directory / unit)), [str(step.toolchain.path)]
    for word in step.arguments:
        own = _OWN_PATH.fullmatch(word)
        if own and root and own[1] == "-I":
            arguments += [f"-I{os.path.normpath(root / own[2])}", word]
        elif own and own[1] == "-include":
            arguments += [own[1], str(real.get(_OWN + own[2], _OWN + own[2]))]
        else:
            arguments.append(file if word == unit else word)
    if unit in real:  # a header beside it may be generated
        arguments.append(f"-idirafter{posixpath.dirname(unit)}")
    if not step.toolchain.triple.startswith("x86_64"):
        arguments += _c_library(step.toolchain.path)
    arguments += ["-o", f"{unit}.o"]
    return {"directory": str(directory), "file": file, "arguments": arguments}


@cache
def _c_library(compiler: Path) -> tuple[str, ...]:
    """clangd does not know where a cross compiler has these headers. That ignores the flag."""
    rule = query(compiler, "-M", "-include", "stdio.h", "-x", "c", os.devnull)
    found = re.search(r"(/(?:\\ |\S)*)/stdio\.h\b", rule)
    return ("-idirafter" + os.path.realpath(found[1].replace("\\ ", " ")),) if found else ()


def _map(runner: StepRunner, link: Step, units: Mapping[str, str]) -> bytes:
    """From the same link again. It names each object file after its source."""
    flag = f"-Wl,-Map={PRODUCT},-o,{OUTPUT}/{ELF}"
    (result,) = runner.run([replace(link, arguments=[*link.arguments, flag])])
    if result.content is None:
        raise RigError(f"the linker wrote no map: {excerpt(result.log)}")
    names = {name.encode(): os.fsencode(f"{unit}.o") for name, unit in units.items()}
    return re.sub(rb"objects/\d+\.o", lambda found: names.get(found[0], found[0]), result.content)
