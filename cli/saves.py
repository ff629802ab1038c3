"""Noticing when a user saves a file.

It polls what was read. Notifications are lost when a folder is replaced or a link is changed, and
a thread that waits for them would run beside the code being timed.
"""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from ..runner.sources.reader import ReadLog

_PAUSE_SECONDS = 0.01
"""Longer than a tick of the file system's clock, and than an editor takes to write a file."""
_IDLE_FACTOR = 20
"""Polling takes at most a twentieth of the time."""

_Result = TypeVar("_Result")
_Stamps = dict[Path, tuple[int, ...] | None]


class Superseded(Exception):
    """A file was saved since this turn began."""


class Saves:
    def __init__(self, files: Iterable[Path]) -> None:
        """`files` count besides those that are read."""
        self._files: _Stamps = _stamps(files)
        self._folders: _Stamps = {}
        self._next_poll = 0.0

    def read(self, reader: Callable[[ReadLog], _Result]) -> _Result:
        """Whatever it looks at is watched from then on, even if it raises."""
        while True:
            self._files, self._folders = _stamps(self._files), _stamps(self._folders)
            log, count = ReadLog(), len(self._files) + len(self._folders)
            try:
                result = reader(log)
            finally:
                self._files = _stamps({*log.files, *log.missing} - {*self._files}) | self._files
                self._folders = _stamps(log.folders - {*self._folders}) | self._folders
            # A file may have changed between its first reading and its first stamp.
            if len(self._files) + len(self._folders) == count:
                return result

    def wait(self) -> None:
        """Until something has changed, and has then been left alone for a moment."""
        known = seen = self._files | self._folders
        while True:
            time.sleep(max(self._next_poll - time.monotonic(), _PAUSE_SECONDS))
            before, seen = seen, self._poll(known)
            if known != seen == before:
                return
            self._next_poll = self._next_poll if seen == known else 0

    def interrupt(self, _activity: str, _share: float) -> None:
        """Serves as a job's progress, which is told between batches."""
        if time.monotonic() > self._next_poll and self._poll(self._files) != self._files:
            raise Superseded

    def _poll(self, paths: Iterable[Path]) -> _Stamps:
        start = time.thread_time()
        stamps = _stamps(paths)
        self._next_poll = time.monotonic() + _IDLE_FACTOR * (time.thread_time() - start)
        return stamps


def _stamps(paths: Iterable[Path]) -> _Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
