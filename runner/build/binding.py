"""Finding by trial which operations an implementation offers, and asking it for its sizes."""

import logging
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.presets import PRESETS
from ...core.text import excerpt
from ..sources.system_libraries import CXX, missing_in
from ..sources.tree import Tree
from . import glue
from .elf import ObjectFile, read_object, section_content
from .errors import BuildError
from .recipe import Recipe
from .steps import BuildSteps, StepResult

MAX_VALUE_BYTES = 64 << 20
_LARGEST_CALL_BYTES = 512

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Binding:
    """It is the same in every flavour."""

    operations: Mapping[str, ObjectFile | None]
    """Each with its call. None for those in `header_code`."""
    header_code: Tree
    """If the headers define functions or data: one more unit of its own, which calls them."""
    sizes: Mapping[str, int]
    size_queries: Mapping[str, ObjectFile]
    """If the sizes are no constants: for each value, an operation that returns its size."""

    @property
    def entry_points(self) -> set[str]:
        files = filter(None, (*self.operations.values(), *self.size_queries.values()))
        inside = (f"pqrig_operation_{name}" for name, file in self.operations.items() if not file)
        return {*inside, *(name for file in files for name in file.undefined)}


def require_sound_size(value: str, size: int) -> int:
    if not 0 <= size <= MAX_VALUE_BYTES:
        raise BuildError(
            f"error: {value} is {size:,}; it must be from 0 to {MAX_VALUE_BYTES >> 20} MiB"
        )
    return size


class Binder:
    def __init__(self, steps: BuildSteps, recipe: Recipe, defined: frozenset[str]) -> None:
        self._steps, self._recipe, self._defined = steps, recipe, defined
        self._api, self._scheme = recipe.implementation.api, recipe.implementation.scheme
        self._glue = glue.Glue(self._api, self._scheme)
        self._is_cxx = False

    def bind(self) -> Binding:
        """Headers are read as C, and failing that as C++ if there is any."""
        try:
            return self._bind()
        except BuildError as error:
            if not (self._recipe.has_cxx or missing_in(error.log) is CXX):
                raise
        self._is_cxx = True
        return self._bind()

    def _bind(self) -> Binding:
        found, interface = self._operations(), self._scheme.interface
        inside = {name: call for name, (call, file) in found.items() if _has_header_code(file)}
        operations = {name: None if name in inside else file for name, (_, file) in found.items()}
        header_code = self._glue.unit(inside, self._is_cxx) if inside else Tree()
        rows = [*operations, *interface.derived(operations)]
        names = sorted({name for op in rows for name in interface.operations[op].buffers})
        expressions = [interface.values[name].size for name in names]
        (table,) = self._compile({"sizes": self._glue.sizes_source(expressions)})
        if table.content is not None:
            sizes = _read_sizes(table.content, expressions)
            return Binding(operations, header_code, dict(zip(names, sizes, strict=True)), {})
        queries = self._compile({name: self._glue.size_query_source(name) for name in names})
        if not self._api.sizes or any(query.content is None for query in queries):
            raise BuildError(f"error: cannot find its sizes\n{BuildError(table.log)}")
        files = (read_object(query.content or b"") for query in queries)
        return Binding(operations, header_code, {}, dict(zip(names, files, strict=True)))

    def _compile(self, sources: Mapping[str, str]) -> list[StepResult]:
        """Each file has a name of its own, by which a debugger finds it."""
        step = self._recipe.glue_step
        return self._steps.run(
            [step(text, self._is_cxx, f"glue_{n}") for n, text in sources.items()]
        )

    def _calls(self, operation: str) -> tuple[str, ...]:
        api, interface = self._api, self._scheme.interface
        if operation in api.calls:
            return (api.calls[operation],)
        is_usual = operation in PRESETS[interface.kind].operations
        return () if api.calls and is_usual else interface.operations[operation].calls

    def _operations(self) -> dict[str, tuple[str, ObjectFile]]:
        """Tries each way to call each operation, until one compiles and has code behind it."""
        api, interface = self._api, self._scheme.interface
        calls = {name: self._calls(name) for name in api.operations or interface.operations}
        found: dict[str, tuple[str, ObjectFile]] = {}
        complaints: dict[str, str] = {}
        for attempt in range(max(map(len, calls.values()))):
            tried = [name for name, each in calls.items() if name not in found and each[attempt:]]
            sources = {n: self._glue.operation_source(n, calls[n][attempt]) for n in tried}
            for name, product in zip(tried, self._compile(sources), strict=True):
                file, complaint = self._callable(name, product)
                if file:
                    found[name] = calls[name][attempt], file
                elif name not in complaints or name in api.kernel_operations:
                    complaints[name] = complaint  # a kernel's last form is the user's own
        is_kernels_alone = (
            api.kernels and found.keys() <= {*api.kernel_operations} and not api.calls
        )
        required = api.operations or (
            *(() if is_kernels_alone else interface.kat_operations),
            *api.kernel_operations,
        )
        for name in required:
            if name not in found and name not in interface.derived(found):
                if not calls[name]:
                    raise BuildError(f"error: cannot call {name}, since it has no call")
                call = calls[name][-1 if name in api.kernel_operations else 0]
                raise BuildError(f"error: cannot call {call}\n{BuildError(complaints[name])}")
        for name in complaints.keys() - found.keys():
            logger.debug("it does not offer %s: %s", name, excerpt(complaints[name], 2))
        return {name: found[name] for name in interface.operations if name in found}

    def _callable(self, operation: str, product: StepResult) -> tuple[ObjectFile | None, str]:
        """Its glue, or why that is of no use. Headers often declare more than exists."""
        if product.content is None:
            return None, product.log
        file, api = read_object(product.content), self._api
        if operation in api.calls and api.operations and not self._recipe.has_cxx:
            return file, ""  # a described call may well go to a library of the system
        if _has_header_code(file) and (operation in api.calls or not self._defined):
            return file, ""
        called = {
            n for n in file.undefined - {"_GLOBAL_OFFSET_TABLE_"} if not n.startswith("pqrig_")
        }
        missing = sorted(name for name in called - self._defined if "crypto_" in name)
        if missing or (called and not called & self._defined):
            return None, f"error: no source defines {', '.join(missing or sorted(called))}"
        return file, ""


def _has_header_code(call: ObjectFile) -> bool:
    """Calls are compiled without inlining, so only a macro's code has no section of its own."""
    is_large = call.footprint.text > _LARGEST_CALL_BYTES
    return is_large or any("pqrig_" not in name for name in (*call.code_sections, *call.defined))


def _read_sizes(content: bytes, expressions: Sequence[str]) -> list[int]:
    table = section_content(content, glue.SIZES_SECTION)
    if len(table) != 8 * (1 + len(expressions)):
        raise BuildError(f"error: the headers disturb the section {glue.SIZES_SECTION}")
    _, *sizes = struct.unpack(f"<{1 + len(expressions)}q", table)
    return list(map(require_sound_size, expressions, sizes))
