"""Noticing when a user saves a file."""

import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

import watchfiles

from ..core.errors import RigError

_QUIET_MILLISECONDS = 15
"""An editor's save is several events, which count as one until it has been quiet for so long."""


class Superseded(Exception):
    """A file was saved since this turn began."""


class Saves:
    """In a folder, or beside files elsewhere. Its first turn comes at once."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        root = folder.resolve()
        beside = {file.resolve() for file in files}
        self._outside = {file for file in beside if not file.is_relative_to(root)}
        self._saved, self._stop = threading.Event(), threading.Event()
        self._failure: Exception | None = None
        self._is_in_turn = False
        # Editors replace a file, so its folder is watched, and not the file itself.
        outside = {file.parent for file in self._outside}
        self._threads = [
            threading.Thread(target=self._watch, args=each)
            for each in (({root}, True), (outside, False))
            if each[0]
        ]
        for thread in self._threads:
            thread.start()

    def __iter__(self) -> Iterator[None]:
        while self._saved.wait():
            self._saved.clear()
            if self._failure:
                raise RigError(f"cannot watch for changes: {self._failure}")
            self._is_in_turn = True
            yield

    def interrupt(self, _activity: str, _share: float) -> None:
        """Serves as a job's progress, which is told between batches."""
        if self._is_in_turn and self._saved.is_set():
            raise Superseded

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _watch(self, folders: set[Path], is_own: bool) -> None:
        batches = watchfiles.watch(
            *folders,
            recursive=is_own,
            step=_QUIET_MILLISECONDS,
            stop_event=self._stop,
            rust_timeout=100,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            for number, changes in enumerate(batches):
                paths = {Path(path) for _, path in changes}
                # The first batch shows that it is watching, so no later save can be missed.
                if (is_own and (paths or not number)) or paths & self._outside:
                    self._saved.set()
        except (OSError, RuntimeError) as error:
            self._failure = error
            self._saved.set()
