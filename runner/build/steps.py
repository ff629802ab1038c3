"""Running build steps: in the sandbox, side by side, and only if their result is not cached."""

import hashlib
import logging
import os
import re
import shlex
import struct
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources.tree import COMPILED_SUFFIXES, Tree
from .cache import Cache
from .child import Deadline, LimitExceeded, describe_exit
from .elf import ObjectFile, read_object
from .errors import BuildError
from .sandbox import OUTPUT, STARTERS, Command, Sandbox
from .toolchain import Toolchain, stamp

PRODUCT = f"{OUTPUT}/product"

_READ = "read.d"
_HEADER = struct.Struct("<?I")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """One run of the compiler. It sees only `trees`, so they and its arguments are its key."""

    toolchain: Toolchain
    arguments: Sequence[str]
    trees: Mapping[str, Tree]
    is_trial: bool = False
    """Refusal is an answer, and is cached like one."""

    @property
    def key(self) -> str:
        trees = sorted((name, tree.digest) for name, tree in self.trees.items())
        native = processor() if "-march=native" in self.arguments else None
        recipe = ascii((self.toolchain.identity, list(self.arguments), trees, native))
        return hashlib.sha256(recipe.encode()).hexdigest()


@dataclass(frozen=True)
class StepResult:
    content: bytes | None
    """None if the step failed."""
    log: str
    is_verdict: bool = True
    """False if the compiler was stopped, or crashed, and so has not judged the code."""
    host_files: tuple[str, ...] = ()
    """Those that an unconfined compiler read, apart from the step's trees."""

    def packed(self) -> bytes:
        log = self.log.encode()
        return _HEADER.pack(self.content is not None, len(log)) + log + (self.content or b"")

    @classmethod
    def unpacked(cls, entry: bytes) -> "StepResult":
        succeeded, log_length = _HEADER.unpack_from(entry)
        end = _HEADER.size + log_length
        return cls(entry[end:] if succeeded else None, entry[_HEADER.size : end].decode())


def processor() -> list[str]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return sorted({line for line in lines if line.startswith(("model name", "flags"))})


class StepRunner:
    def __init__(self, sandbox: Sandbox, cache: Cache | None) -> None:
        self.sandbox, self._cache = sandbox, cache

    def run(self, steps: Sequence[Step]) -> list[StepResult]:
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            return list(pool.map(self._run_cached, steps))
        finally:
            # After Ctrl-C, closing the sandbox ends the steps under way.
            pool.shutdown(wait=False, cancel_futures=True)

    def _run_cached(self, step: Step) -> StepResult:
        if not self._cache:
            return self._execute(step)
        if self.sandbox.confined:
            key = step.key
        elif _lists_what_it_reads(step):
            # Unconfined, it may read any file, and what it read last time is a part of its key.
            listed = os.fsdecode(self._cache.get(f"{step.key}-read") or b"").splitlines()
            key = _with_host_files(step.key, listed)
        else:
            return self._execute(step)
        if entry := self._cache.get(key):
            logger.debug("cached: %s", shlex.join([str(step.toolchain.path), *step.arguments]))
            return StepResult.unpacked(entry)
        product = self._execute(step)
        if product.content is not None and not self.sandbox.confined:
            self._cache.put(f"{step.key}-read", os.fsencode("\n".join(product.host_files)))
            self._cache.put(_with_host_files(step.key, product.host_files), product.packed())
        elif self.sandbox.confined and (
            product.content is not None or (step.is_trial and product.is_verdict)
        ):
            self._cache.put(key, product.packed())
        return product

    def _execute(self, step: Step) -> StepResult:
        lists_files = not self.sandbox.confined and _lists_what_it_reads(step)
        arguments = [str(step.toolchain.path), *step.arguments, "-o", PRODUCT]
        arguments += ["-MD", "-MF", f"{OUTPUT}/{_READ}"] if lists_files else []
        command = Command(arguments, step.trees, step.toolchain.installation)
        seconds = self.sandbox.limits.compile_seconds
        with self.sandbox.output_folder() as output, self.sandbox.start(command, output) as child:
            try:
                status = child.wait(Deadline(seconds))
            except TimeoutError:
                return StepResult(None, f"error: the compiler ran for over {seconds:g} s", False)
            except LimitExceeded as excess:
                return StepResult(None, f"error: the compiler {excess}\n{child.head}", False)
            if status == 0:
                content = read_product(output / Path(PRODUCT).name)
                return StepResult(
                    content, child.head, True, _host_files(output) if lists_files else ()
                )
            if child.head.startswith(STARTERS):
                raise RigError(f"could not start {step.toolchain.name}: {excerpt(child.head, 2)}")
            log = child.head or f"error: the compiler {describe_exit(status)}"
            return StepResult(
                None, log, status == 1 and "error" in log.lower() and "Killed" not in log
            )


def _lists_what_it_reads(step: Step) -> bool:
    """The preprocessor does, but not the assembler of what it includes."""
    return step.arguments[-1].endswith(COMPILED_SUFFIXES)


def _host_files(output: Path) -> tuple[str, ...]:
    """From a rule for make. The trees lie beside `output`, so a path leaves either alike."""
    rule = os.fsdecode(read_product(output / _READ)).replace("\\\n", " ").partition(": ")[2]
    names = (name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |\S)+", rule))
    paths = (n if n[0] == "/" else os.path.normpath(output / n.partition("/")[2]) for n in names)
    return tuple(path for path in paths if not Path(path).is_relative_to(output.parent))


def _with_host_files(key: str, paths: Sequence[str]) -> str:
    return hashlib.sha256(ascii((key, [*map(stamp, paths)])).encode()).hexdigest()


class BuildSteps:
    """The steps of one build, with all that the compiler has said of them."""

    def __init__(self, runner: StepRunner) -> None:
        self._runner, self.log = runner, dict[str, None]()
        self.refused: set[str] = set()
        """The keys of the steps whose code the compiler would not take."""
        self.made_by: dict[bytes, Step] = {}

    def run(self, steps: Sequence[Step]) -> list[StepResult]:
        results = self._runner.run(steps)
        self.made_by |= {r.content: s for s, r in zip(steps, results, strict=True) if r.content}
        return results

    def contents(self, steps: Sequence[Step]) -> list[bytes]:
        """Raises BuildError unless all succeed."""
        products = self.run(steps)
        for step, product in zip(steps, products, strict=True):
            if product.content is None and product.is_verdict:
                self.refused.add(step.key)
        if failures := [product.log for product in products if product.content is None]:
            raise BuildError("\n".join(dict.fromkeys(failures)))
        self.log |= dict.fromkeys(product.log for product in products if product.log)
        return [product.content or b"" for product in products]

    def objects(self, *groups: Sequence[Step]) -> list[list[ObjectFile]]:
        """Compiles all groups in one go, so that no core waits between them."""
        contents = iter(self.contents([step for group in groups for step in group]))
        return [[read_object(next(contents)) for _ in group] for group in groups]


def read_product(path: Path) -> bytes:
    try:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with os.fdopen(os.open(path, flags), "rb") as product:
            return product.read() or b""
    except OSError as error:
        raise RigError(f"the compiler left no output: {error.strerror}") from None
