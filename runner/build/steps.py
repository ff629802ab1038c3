"""Running build steps: in the sandbox, side by side, and only if their result is not cached."""

import hashlib
import logging
import os
import shlex
import struct
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources.tree import COMPILED_SUFFIXES, UNIT_SUFFIXES, Tree
from .cache import Cache
from .child import Deadline, LimitExceeded, describe_exit
from .dependencies import Dependencies
from .elf import ObjectFile, read_object
from .errors import BuildError
from .sandbox import OUTPUT, STARTERS, Command, Sandbox
from .toolchain import Toolchain

PRODUCT = f"{OUTPUT}/product"

_READ = "read.d"
_NOT_PREPROCESSED = ".s"
_HEADER = struct.Struct("<?I")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """One run of the compiler. In the sandbox, it sees only `trees`."""

    toolchain: Toolchain
    arguments: Sequence[str]
    trees: Mapping[str, Tree]
    is_trial: bool = False
    """Refusal is an answer, and is cached like one."""

    @cached_property
    def key(self) -> str:
        """Of all that it can read."""
        return self._key(sorted((name, tree.digest) for name, tree in self.trees.items()))

    @cached_property
    def unit_key(self) -> str | None:
        """If it compiles a unit: of that, and of which other files there are."""
        folder, _, path = self.arguments[-1].partition("/")
        if not (path.endswith(UNIT_SUFFIXES) and path in self.trees.get(folder, ())):
            return None
        paths = sorted((name, tree.digest_of_paths) for name, tree in self.trees.items())
        return self._key((paths, hashlib.sha256(self.trees[folder][path]).hexdigest()))

    def key_for(self, read: Dependencies) -> str:
        return self._key((self.unit_key, read.digest(self.trees)))

    def _key(self, files: object) -> str:
        native = processor() if "-march=native" in self.arguments else None
        recipe = ascii((self.toolchain.identity, list(self.arguments), files, native))
        return hashlib.sha256(recipe.encode()).hexdigest()


@dataclass(frozen=True)
class StepResult:
    content: bytes | None
    """None if the step failed."""
    log: str
    is_verdict: bool = True
    """False if the compiler was stopped, or crashed, and so has not judged the code."""
    read: Dependencies | None = None
    """If it has just run, and has listed them."""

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
        self._cores = len(os.sched_getaffinity(0))
        self._background = ThreadPoolExecutor(max(self._cores - 1, 1))
        self._started: dict[str, Future[StepResult]] = {}

    def run(self, steps: Sequence[Step]) -> list[StepResult]:
        known = [self._cached(step) for step in steps]
        pool = ThreadPoolExecutor(self._cores)
        try:
            made = pool.map(self._await, (s for s, k in zip(steps, known, strict=True) if not k))
            return [result or next(made) for result in known]
        finally:
            # After Ctrl-C, closing the sandbox ends the steps under way.
            pool.shutdown(wait=False, cancel_futures=True)

    def start(self, steps: Sequence[Step]) -> None:
        """In the background, for a later `run`. Nothing may be timed on the host until `pause`."""
        for step in steps if self._cores > 1 else ():
            if step.key not in self._started and not self._cached(step):
                self._started[step.key] = self._background.submit(self._make, step)

    def pause(self) -> None:
        """Waits for the background's steps that are under way, and drops the others."""
        started, self._started = self._started, {}
        wait([future for future in started.values() if not future.cancel()])

    def _await(self, step: Step) -> StepResult:
        future = self._started.pop(step.key, None)
        return future.result() if future and not future.cancel() else self._make(step)

    def _cached(self, step: Step) -> StepResult | None:
        if not (cache := self._cache):
            return None
        read = self._read_before(step)
        entry = read and cache.get(step.key_for(read))
        if not (entry := entry or (self.sandbox.confined and cache.get(step.key))):
            return None
        logger.debug("cached: %s", shlex.join([str(step.toolchain.path), *step.arguments]))
        return StepResult.unpacked(entry)

    def _read_before(self, step: Step) -> Dependencies | None:
        entry = self._cache and step.unit_key and self._cache.get(self._list_key(step))
        return Dependencies.unpacked(entry) if entry else None

    def _list_key(self, step: Step) -> str:
        return f"{step.unit_key}-{'sandbox' if self.sandbox.confined else 'host'}"

    def _make(self, step: Step) -> StepResult:
        result = self._execute(step)
        # Unconfined, a refusal may be for want of a file that no list names.
        is_refusal = step.is_trial and result.is_verdict and self.sandbox.confined
        if self._cache and (result.content is not None or is_refusal):
            if read := result.read:
                # The list only grows, so two versions that read different files both stay cached.
                read |= self._read_before(step) or read
                self._cache.put(self._list_key(step), read.packed())
                self._cache.put(step.key_for(read), result.packed())
            elif self.sandbox.confined:
                self._cache.put(step.key, result.packed())
        return result

    def _execute(self, step: Step) -> StepResult:
        arguments = [str(step.toolchain.path), *step.arguments, "-o", PRODUCT]
        if step.unit_key and not step.arguments[-1].endswith(_NOT_PREPROCESSED):
            arguments += ["-MD", "-MF", f"{OUTPUT}/{_READ}"]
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
                return StepResult(content, child.head, True, self._read_by(step, output))
            if child.head.startswith(STARTERS):
                raise RigError(f"could not start {step.toolchain.name}: {excerpt(child.head, 2)}")
            log = child.head or f"error: the compiler {describe_exit(status)}"
            is_verdict = status == 1 and "error" in log.lower() and "Killed" not in log
            return StepResult(None, log, is_verdict, self._read_by(step, output))

    def _read_by(self, step: Step, output: Path) -> Dependencies | None:
        """Unconfined, assembly may include any file unlisted, and so is never cached."""
        unit, confined = step.arguments[-1], self.sandbox.confined
        if unit.endswith(_NOT_PREPROCESSED) and confined and step.unit_key:
            return Dependencies(frozenset([unit.rpartition("/")[2]]))
        if not (step.unit_key and (output / _READ).exists()):
            return None
        read = Dependencies.from_rule(read_product(output / _READ), None if confined else output)
        return read if confined or unit.endswith(COMPILED_SUFFIXES) else None


class BuildSteps:
    """The steps of one build, with all that the compiler has said of them."""

    def __init__(self, runner: StepRunner) -> None:
        self._runner, self.start, self.log = runner, runner.start, dict[str, None]()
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
