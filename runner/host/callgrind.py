"""Profiles on x86: the instructions that Valgrind's Callgrind counts in the plain image."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...core.errors import RigError
from ...core.text import excerpt
from ..build.image import Image
from ..build.sandbox import Sandbox
from ..harness.profile import Profile
from ..harness.target import Call, CannotCount, Reply
from . import callgrind_output, disassembly, valgrind
from .counter import Counter

_DEEPEST = 256
_SECONDS_TO_WRITE = 120
_CONCURRENT = "other threads or processes took part, and their instructions are not counted"


class CallgrindSession(valgrind.ValgrindSession):
    counter = "Callgrind"

    def __init__(
        self, sandbox: Sandbox, counter: Counter, image: Image, timeout: float, operation: str
    ) -> None:
        super().__init__(sandbox, counter, image, timeout)
        self._operation, self._functions, self._within = operation, list[int](), 0
        self.library_functions: Mapping[int, str] = {}

    def start_profile(self, functions: Iterable[int], within: int, detailed: bool) -> None:
        if reason := disassembly.untraceable(self._sandbox, self._image, self._operation):
            raise CannotCount(reason)
        self._functions, self._within = sorted(functions), within

    def run(self, calls: Sequence[Call]) -> list[Reply]:
        replies = super().run(calls)
        return [replace(r, notes=(_CONCURRENT,) if r.concurrent else ()) for r in replies]

    def profile(self) -> Profile:
        """It ends the program, since Callgrind writes its counts then."""
        assert self._running
        child, _ = self._running
        child.close_input()
        if not child.succeeds_within(_SECONDS_TO_WRITE):
            raise RigError(f"Callgrind did not write its counts: {excerpt(child.tail, 2)}")
        contexts = callgrind_output.parse(self._read_report())
        profile, self.library_functions = callgrind_output.profile_of(
            contexts, self._functions, self._within
        )
        return profile

    def _tool_options(self, report: int) -> list[str]:
        return [
            *("--tool=callgrind", f"--callgrind-out-file=/proc/self/fd/{report}"),
            *("--collect-atstart=no", f"--toggle-collect=pqrig_operation_{self._operation}"),
            # Each chain of calls is then a context of its own.
            *(f"--separate-callers={_DEEPEST}", "--separate-recs=1", "--collect-jumps=yes"),
            *("--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--demangle=no"),
        ]
