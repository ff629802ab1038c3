"""Calling an image that runs as a child process."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...core.catalog import FindingKind
from ...core.errors import RigError
from ...core.text import excerpt
from ..build import symbols
from ..build.child import Child, Deadline, Exited, LimitExceeded
from ..build.image import Image
from ..build.platform import Flavour
from ..build.sandbox import STARTERS, Command, Sandbox
from ..harness.mailbox import Exchange
from ..harness.printed import with_output
from ..harness.target import Call, Fault, Reply
from ..sources.tree import Tree
from . import faults
from .counter import Counter
from .shared import PostedCall, SharedMemory

_CALLEE_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15")
_HARNESS_FAILED = 97
_MAX_CYCLES_PER_NANOSECOND = 10
_CLOCK_SLACK_NANOSECONDS = 10_000_000
"""Some kernels' clocks move only at each timer tick."""
_START_SECONDS = 30
_COUNTER_ATTEMPTS = 5
_SANITIZED_SLOWDOWN = 8
"""ASan's frames and run times are both some times larger."""
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:symbolize=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0",
    "UBSAN_OPTIONS": "print_stacktrace=1:symbolize=0",
}


class HostSession:
    def __init__(self, sandbox: Sandbox, counter: Counter, image: Image, timeout: float) -> None:
        self._sandbox, self._counter, self._image = sandbox, counter, image
        self._sanitized = image.flavour is Flavour.SANITIZED
        self._timeout = timeout * (_SANITIZED_SLOWDOWN if self._sanitized else 1)
        self._locate = partial(symbols.first_own, sandbox, image)
        self._resources = contextlib.ExitStack()
        self._running: tuple[Child, SharedMemory] | None = None
        self.effort = 0.0

    def close(self) -> None:
        self._running = None
        self._resources.close()

    def run(self, calls: Sequence[Call]) -> list[Reply]:
        exchanges = [Exchange(self._image, call) for call in calls]
        replies: list[Reply] = []
        try:
            while len(replies) < len(calls):
                child, shared = self._running = self._running or self._start()
                start = time.monotonic()
                batch = shared.post(
                    exchanges[len(replies) :], self._image.implementation.api.alignment
                )
                try:
                    self._serve(child, shared, batch)
                except Fault as fault:
                    fault.printed = child.tail
                    raise
                first, *rest = (self._reply(shared, at, posted) for at, posted in enumerate(batch))
                replies += (replace(first, printed=child.head) if child.head else first, *rest)
                self.effort += time.monotonic() - start
        except BaseException:
            self.close()
            raise
        return replies

    def _start(self) -> tuple[Child, SharedMemory]:
        # libcpucycles chooses its counter by timing, so it may choose another this time.
        counter = ""
        for _ in range(_COUNTER_ATTEMPTS):
            shared = self._resources.enter_context(contextlib.closing(SharedMemory()))
            child = self._resources.enter_context(self._sandbox.start(self._command(shared)))
            self._await_start(child)
            if self._accepts_counter(counter := shared.header().counter.decode(errors="replace")):
                return child, shared
            self.close()
        raise RigError(f"the counter changed from {self._counter.name} to {excerpt(counter)}")

    def _accepts_counter(self, counter: str) -> bool:
        return counter == self._counter.name

    def _command(self, shared: SharedMemory) -> Command:
        stack = self._image.implementation.stack_mib << 20
        # ASan and Valgrind each follow the process's own stack.
        has_own_stack = self._image.flavour is Flavour.PLAIN or self._image.flavour.is_metered
        numbers = (shared.descriptor, self._counter.core, stack if has_own_stack else 0)
        return Command(
            ["image/program", *map(str, numbers), self._counter.choice.argument],
            {"image": Tree({"program": self._image.elf}), **self._counter.choice.trees},
            self._image.toolchain.installation,
            environment=_SANITIZER_OPTIONS if self._sanitized else {},
            descriptors=[shared.descriptor],
            interactive=True,
            sanitized=self._sanitized,
            stack_bytes=stack * _SANITIZED_SLOWDOWN if self._sanitized else None,
        )

    def _await_start(self, child: Child) -> None:
        try:
            child.receive(1, Deadline(min(_START_SECONDS, max(self._timeout, 5))))
        except TimeoutError:
            raise Fault(FindingKind.TIMEOUT, "hung before its first call", None) from None
        except (Exited, LimitExceeded) as end:
            ours = isinstance(end, Exited) and end.status == _HARNESS_FAILED
            if ours or child.head.startswith(STARTERS):
                raise RigError(f"the harness could not start: {excerpt(child.head)}") from None
            message = with_output(f"{end} before its first call", child.tail)
            raise Fault(FindingKind.CRASH, message, None) from None

    def _serve(self, child: Child, shared: SharedMemory, batch: Sequence[PostedCall]) -> None:
        def current() -> Exchange:
            return batch[min(int(shared.header().done), len(batch) - 1)].exchange

        try:
            child.send(b"\0", Deadline(self._timeout))
            self._await_batch(child, shared, len(batch))
        except TimeoutError:
            exchange = current()
            child.terminate_program()
            with contextlib.suppress(TimeoutError, LimitExceeded):
                child.wait(Deadline(1))
            message = f"was still running after {self._timeout:g} s"
            location = self._locate([shared.header().pc])
            raise Fault(FindingKind.TIMEOUT, message, exchange.call, location) from None
        except LimitExceeded as excess:
            raise current().fault(FindingKind.LIMIT, str(excess)) from None
        except Exited as end:
            raise self._cause_of(end, child, shared, current()) from None
        if shared.header().done != len(batch):
            raise current().fault(
                FindingKind.CRASH, "disturbed the harness, which left the call unanswered"
            )

    def _await_batch(self, child: Child, shared: SharedMemory, count: int) -> None:
        """Each call that returns renews the deadline."""
        done, deadline = 0, Deadline(self._timeout)
        while True:
            try:
                child.receive(1, Deadline(min(self._timeout / 4, 1)))
            except TimeoutError:
                if done < (progress := shared.header().done) <= count:
                    done, deadline = progress, Deadline(self._timeout)
                elif deadline.remaining <= 0:
                    raise
            else:
                return

    def _cause_of(
        self, end: Exited, child: Child, shared: SharedMemory, exchange: Exchange
    ) -> Fault:
        if self._sanitized and (
            fault := faults.sanitizer_fault(child.tail, exchange, self._locate)
        ):
            return fault
        if (report := shared.header()).has_report:
            stack_mib = self._image.implementation.stack_mib
            return faults.reported_fault(report, exchange, self._locate, child.tail, stack_mib)
        return exchange.fault(FindingKind.EXIT, with_output(str(end), child.tail))

    def _reply(self, shared: SharedMemory, index: int, posted: PostedCall) -> Reply:
        entry = shared.entry(index)
        reply = posted.exchange.reply(
            entry.mailbox,
            lambda slot, length: shared.read(posted.result_offsets[slot], length),
            _CALLEE_SAVED,
            (entry.nanoseconds + _CLOCK_SLACK_NANOSECONDS) * _MAX_CYCLES_PER_NANOSECOND,
        )
        if entry.thread_stacks or entry.newest_block:
            reply = replace(
                reply, thread_stacks=entry.thread_stacks, newest_block=entry.newest_block
            )
        if posted.remains_offset:
            reply = replace(reply, remains=shared.read(posted.remains_offset, entry.remains_length))
        if entry.threaded or entry.forked:
            reply = replace(reply, concurrent=True, forked=bool(entry.forked))
            return self._concurrent(reply, posted.exchange.call.operation)
        # The core's own counters stop while another process runs; a clock does not.
        # Its own time is only a bound, since the gap may have fallen outside the timed region.
        if 0 < entry.own_ticks < reply.cycles and not self._counter.counts_cycles:
            return replace(reply, lost=1 - entry.own_ticks / reply.cycles)
        return reply

    def _concurrent(self, reply: Reply, operation: str) -> Reply:
        if not self._counter.counts_cycles:
            note = "it runs with other threads or processes, which were pinned to the same core"
            return replace(reply, notes=(note,))
        uncounted = (
            f"{operation} runs with other threads or processes, which {self._counter.name} does "
            "not count; with PQRIG_CPUCYCLES=rdtsc they are all counted, in ticks"
        )
        return replace(reply, uncounted=uncounted)
