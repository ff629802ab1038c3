"""A process that is watched: for its deadline, its memory and how much it prints."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

_WATCH_SECONDS = 0.2
_KEPT_OUTPUT = 1 << 16
_CHUNK = 1 << 16
"""What a pipe holds."""


@dataclass(frozen=True)
class Limits:
    memory: int = 4 << 30
    processes: int = 32
    output: int = 16 << 20
    """Bytes printed between two requests."""
    disk: int = 256 << 20
    """The size of any one file, and of all temporary files together."""
    compile_seconds: float = 300


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()


class LimitExceeded(Exception):
    """The child was ended for it. The message completes "it …"."""


class Exited(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(describe_exit(status))
        self.status = status


def describe_exit(status: int) -> str:
    # bubblewrap reports a signal as the shell does.
    number = -status if status < 0 else status - 128
    if number in set(signal.Signals):
        return f"was ended by {signal.Signals(number).name}"
    return f"exited with status {status}"


class Child:
    """Standard input and output carry a protocol, if there is one; standard error is the log."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits) -> None:
        self._process, self._limits = process, limits
        self._selector = selectors.DefaultSelector()
        for pipe in (process.stdout, process.stderr):
            if pipe:
                self._selector.register(pipe, selectors.EVENT_READ)
        if process.stdin:
            os.set_blocking(process.stdin.fileno(), False)
        self._unsent = memoryview(b"")
        self._received, self._head, self._tail = bytearray(), b"", b""
        self._printed = 0
        self._next_watch = Deadline(_WATCH_SECONDS)

    @property
    def head(self) -> str:
        """The beginning of what it has printed since the last request."""
        return self._head.decode(errors="replace")

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    def send(self, data: bytes, deadline: Deadline) -> None:
        assert self._process.stdin
        self._printed, self._head, self._tail = 0, b"", b""
        self._unsent = memoryview(data)
        with contextlib.suppress(BlockingIOError):
            self._write(self._process.stdin.fileno())
        if not self._unsent:
            return
        self._selector.register(self._process.stdin, selectors.EVENT_WRITE)
        try:
            self._pump(lambda: not self._unsent, deadline)
        finally:
            if self._process.returncode is None:
                self._selector.unregister(self._process.stdin)

    def close_input(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def receive(self, count: int, deadline: Deadline) -> bytes:
        """Raises TimeoutError, which leaves it running, or Exited or LimitExceeded."""
        self._pump(lambda: len(self._received) >= count, deadline, expected=count)
        data = bytes(self._received[:count])
        del self._received[:count]
        return data

    def wait(self, deadline: Deadline) -> int:
        try:
            while True:
                self._pump(lambda: False, deadline)
        except Exited as exited:
            return exited.status

    def succeeds_within(self, seconds: float) -> bool:
        try:
            return self.wait(Deadline(seconds)) == 0
        except (TimeoutError, LimitExceeded):
            return False

    def terminate_program(self) -> None:
        """Sends SIGTERM to the program itself, not to the sandbox around it."""
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                if process.name() != "bwrap":
                    process.terminate()

    def interrupt(self) -> None:
        """Ends it from another thread than the one that waits for it."""
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def kill(self) -> None:
        self.interrupt()
        self._process.wait()
        self._selector.close()
        for pipe in (self._process.stdin, self._process.stdout, self._process.stderr):
            if pipe:
                pipe.close()

    def _pump(self, is_done: Callable[[], bool], deadline: Deadline, expected: int = 0) -> None:
        while not is_done():
            if deadline.remaining <= 0:
                raise TimeoutError
            if self._next_watch.remaining <= 0:
                self._watch_memory()
            pause = max(min(deadline.remaining, self._next_watch.remaining), 0)
            if not self._selector.get_map():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    raise Exited(self._process.wait(pause))
                continue
            events = self._selector.select(pause)
            for key, _ in events:
                self._transfer(key, expected)
            # Its children may keep the pipes open after it has gone.
            if not events and self._has_ended():
                self.kill()
                raise Exited(self._process.returncode)

    def _has_ended(self) -> bool:
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return os.waitid(os.P_PID, self._process.pid, flags) is not None

    def _write(self, descriptor: int) -> None:
        try:
            self._unsent = self._unsent[os.write(descriptor, self._unsent[:_CHUNK]) :]
        except BrokenPipeError:  # the next receive says how it ended
            self._unsent = memoryview(b"")

    def _transfer(self, key: selectors.SelectorKey, expected: int) -> None:
        if key.events & selectors.EVENT_WRITE:
            self._write(key.fd)
        elif not (data := os.read(key.fd, _CHUNK)):
            self._selector.unregister(key.fileobj)
        elif key.fileobj is self._process.stderr or not self._process.stdin:
            self._printed += len(data)
            self._head += data[: _KEPT_OUTPUT - len(self._head)]
            self._tail = (self._tail + data)[-_KEPT_OUTPUT:]
        else:
            self._received += data
        if self._printed + max(len(self._received) - expected, 0) > self._limits.output:
            self.kill()
            raise LimitExceeded(f"printed more than {self._limits.output / 2**20:g} MiB")

    def _family(self) -> list[psutil.Process]:
        try:
            root = psutil.Process(self._process.pid)
            return [root, *root.children(recursive=True)]
        except psutil.Error:
            return []

    def _watch_memory(self) -> None:
        """An address-space limit binds one process at a time, and cannot be set under ASan."""
        self._next_watch = Deadline(_WATCH_SECONDS)
        resident = 0
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                resident += process.memory_info().rss
        if resident > self._limits.memory:
            self.kill()
            raise LimitExceeded(f"used more than {self._limits.memory >> 20:,} MiB of memory")
