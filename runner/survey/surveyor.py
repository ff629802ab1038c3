"""Asking build systems and the preprocessor, in the sandbox, and keeping their answers."""

import hashlib
import io
import re
import tarfile
import zlib
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path, PurePosixPath

from ...core.catalog import M4, Architecture
from ...core.errors import InputError, RigError
from ...core.settings import Settings
from ...core.text import decode, excerpt
from ..build import provided
from ..build.cache import Cache
from ..build.child import Deadline, LimitExceeded, Limits
from ..build.installation import Installation
from ..build.sandbox import Command, Sandbox
from ..build.steps import Step, StepResult, StepRunner, processor, read_product
from ..build.toolchain import Toolchain, find_toolchain, host_compiler, locate, stamp
from ..firmware.platform import COMPILER, CORTEX_M4, toolchain_problem
from ..sources import bundled
from ..sources.projects.arguments import locator
from ..sources.projects.declarations import PROBE
from ..sources.projects.offers import ROOT
from ..sources.projects.project import NAMES
from ..sources.projects.survey import Configuration, Preprocessed, Product, Project, Unit
from ..sources.reader import MAX_SOURCE_BYTES
from ..sources.tree import CXX_SUFFIXES, Tree
from . import cmake, commands

_SCRIPT = Tree({"survey.sh": (Path(__file__).parent / "survey.sh").read_bytes()})
_TOOLS = {
    "cmake": {"cmake": "cmake", "ninja": "ninja-build"},
    "meson": {"meson": "meson", "ninja": "ninja-build"},
    "make": {"make": "make"},
    "autoconf": {"make": "make"},
}
"""Each program with its Debian package."""
_DATA_OF_TOOLS = Installation((Path("/usr/share"),))
_WORK = "/tmp/survey"
_SYSTEM_REGION = re.compile(rb'^(# \d+ "/[^\n]*\n)(?:(?!# \d)[^\n]*\n)*+', re.M)
_ERROR = re.compile(r"^.*(error|\*\*\*)", re.I | re.M)
_UNUSED_BY_CMAKE = re.compile(r"variables were not used by the project:\n\n((?: +\S+\n)+)")
_AT_A_TIME = 32


class SandboxedSurveyor:
    def __init__(self, confined: bool = True) -> None:
        self._confined, self._limits = confined, Limits()

    @cached_property
    def _cache(self) -> Cache:
        return Cache(Settings.read().cache_folder)

    @contextmanager
    def _sandbox(self) -> Generator[Sandbox]:
        with closing(Sandbox(self._limits, self._confined)) as sandbox:
            sandbox.require_working()
            yield sandbox

    def configure(self, project: Project, architecture: Architecture) -> Configuration:
        if architecture == "m4" and (problem := toolchain_problem()):
            return Configuration(project.tree, complaint=problem)
        tools = [_tool(name, package, project) for name, package in _TOOLS[project.system].items()]
        compilers = _toolchain("x86"), _toolchain(architecture)
        arguments = ["sh", "script/survey.sh", project.system, project.folder, *_options(project)]
        # A build system also asks what processor this is, and which libraries are installed.
        machine = processor(), [stamp(str(path)) for path in (*tools, "/etc/ld.so.cache")]
        parts = arguments, _SCRIPT.digest, project.tree.digest, [c.identity for c in compilers]
        key = hashlib.sha256(ascii((parts, machine)).encode()).hexdigest()
        if self._confined and (packed := self._cache.get(key)):
            return _configuration(project, _unpacked(packed), _WORK)

        seconds = self._limits.compile_seconds
        installations = [Installation.of(tool, "share") for tool in tools]
        installations += (compiler.installation for compiler in compilers)
        installation = reduce(Installation.__or__, installations, _DATA_OF_TOOLS)
        with self._sandbox() as sandbox, sandbox.output_folder() as output:
            work = _WORK if self._confined else str(output / "work")
            cross = M4.cross_prefix if architecture == "m4" else ""
            environment = {"WORK": work, "CROSS": cross, "TUNING": " ".join(CORTEX_M4)}
            trees = {"script": _SCRIPT, "src": project.tree}
            with sandbox.start(
                Command(arguments, trees, installation, environment), output
            ) as child:
                try:
                    status = child.wait(Deadline(seconds))
                except TimeoutError:
                    raise InputError(
                        f"{NAMES[project.system]} ran for over {seconds:g} s"
                    ) from None
                except LimitExceeded as excess:
                    raise InputError(f"{NAMES[project.system]} {excess}") from None
                if status:
                    cause = excerpt(child.head, 3)
                    raise InputError(f"{NAMES[project.system]} could not run on a copy: {cause}")
            packed = read_product(output / "survey.tar")
        files = _unpacked(packed)
        if self._confined and "answer/succeeded" in files:
            self._cache.put(key, packed)
        return _configuration(project, files, work)

    def preprocess(
        self, tree: Tree, units: Sequence[Unit], architecture: Architecture
    ) -> list[Preprocessed]:
        if architecture == "m4" and (problem := toolchain_problem()):
            return [Preprocessed("", problem) for _ in units]
        steps = [_preprocessor_step(tree, unit, architecture) for unit in units]
        keys = [f"{step.key}-own" for step in steps]
        texts = {key: self._cache.get(key) if self._confined else None for key in keys}
        results = {k: Preprocessed(decode(zlib.decompress(t))) for k, t in texts.items() if t}
        if missing := [(k, step) for k, step in zip(keys, steps, strict=True) if k not in results]:
            with self._sandbox() as sandbox:
                runner = StepRunner(sandbox, None)
                for start in range(0, len(missing), _AT_A_TIME):
                    batch = dict(missing[start : start + _AT_A_TIME])
                    results |= zip(
                        batch, map(self._kept, batch, runner.run([*batch.values()])), strict=True
                    )
        return [results[key] for key in keys]

    def _kept(self, key: str, result: StepResult) -> Preprocessed:
        if result.content is None:
            return Preprocessed("", _complaint(result.log))
        own = _SYSTEM_REGION.sub(rb"\1", result.content)
        if self._confined:
            self._cache.put(key, zlib.compress(own, 1))
        return Preprocessed(decode(own))


def _tool(name: str, package: str, project: Project) -> Path:
    if not (path := locate(name)):
        raise RigError(
            f"this is a project of {NAMES[project.system]}, and {name} is not installed "
            f"(apt install {package}). With --build none, pqrig guesses instead."
        )
    return path


def _toolchain(architecture: Architecture) -> Toolchain:
    return find_toolchain(COMPILER if architecture == "m4" else host_compiler() or "gcc")


def _options(project: Project) -> list[str]:
    if project.system == "autoconf":
        return [each if each[0].isupper() else f"--{each}" for each in project.options]
    if project.system == "make":
        return list(project.options)
    if bare := [each for each in project.options if "=" not in each]:
        raise InputError(f"{NAMES[project.system]} takes options as NAME=VALUE, not {bare[0]}")
    return [f"-D{each}" for each in project.options]


def _preprocessor_step(tree: Tree, unit: Unit, architecture: Architecture) -> Step:
    options = unit.options
    is_cxx = unit.path.endswith(CXX_SUFFIXES)
    flags, name = options.flags_for(is_cxx), "probe.cpp" if is_cxx else "probe.c"
    arguments = [*(CORTEX_M4 if architecture == "m4" else ()), *flags, *options.arguments(ROOT)]
    arguments += [
        "-Icommon",
        "-Iprovided",
        f"-include{ROOT}/{unit.path}",
        "-E",
        "-dD",
        f"probe/{name}",
    ]
    common = bundled.hash_library(architecture, avx2=False).code.tree
    trees = {ROOT: tree, "common": common, "provided": provided.FILES}
    trees["probe"] = Tree({name: PROBE})
    return Step(_toolchain(architecture), arguments, trees)


def _unpacked(packed: bytes) -> dict[str, bytes]:
    """The build system may have written anything in the place of the script's archive."""
    files: dict[str, bytes] = {}
    size = 0
    try:
        with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
            for member in archive:
                path = PurePosixPath(member.name)
                if (size := size + member.size) > MAX_SOURCE_BYTES:
                    raise InputError(f"its build generates over {MAX_SOURCE_BYTES >> 20} MiB")
                if member.isfile() and ".." not in path.parts and not path.is_absolute():
                    files[str(path)] = (archive.extractfile(member) or io.BytesIO()).read()
    except tarfile.TarError as error:
        raise InputError(f"its build system left no readable answer: {error}") from None
    return files


def _under(prefix: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {
        name.removeprefix(prefix): data for name, data in files.items() if name.startswith(prefix)
    }


def _configuration(project: Project, files: dict[str, bytes], work: str) -> Configuration:
    root = f"{work}/project"
    tree = Tree({**project.tree, **_under("project/", files)})
    if project.system == "cmake":
        try:
            products = cmake.products(_under("answer/reply/", files), locator(project.folder, root))
        except (ValueError, IndexError) as error:
            raise InputError(f"CMake's reply is damaged: {excerpt(str(error), 2)}") from None
    else:
        products = commands.products(
            decode(files.get("answer/commands", b"")), root, project.folder, tree
        )
    log = decode(files.get("answer/log", b"")).replace(f"{root}/", "")
    complaint = "" if "answer/succeeded" in files else _complaint(log) or "it failed"
    unused = {name for names in _UNUSED_BY_CMAKE.findall(log) for name in names.split()}
    names = (option.partition("=")[0].partition(":")[0] for option in project.options)
    products = tuple(_present(each, tree) for each in products)
    return Configuration(tree, products, complaint, tuple(filter(unused.__contains__, names)))


def _present(product: Product, tree: Tree) -> Product:
    """A source that could not be generated shows later, as the symbols that it lacks."""
    return replace(product, units=tuple(unit for unit in product.units if unit.path in tree))


def _complaint(log: str) -> str:
    first = _ERROR.search(log)
    return excerpt(log[first.start() if first else 0 :], 8)
