"""Products by the digest of all that went into them."""

import contextlib
import hashlib
import os
import random
import tempfile
from pathlib import Path

from ...core.errors import RigError

LIMIT_BYTES = 2 << 30
_SEAL_BYTES, _BLOCK_BYTES = 32, 4096
_PRUNINGS = 16
"""It is pruned about as often as its limit over this has been written, by whichever processes."""


class Cache:
    """Safe to share between processes, and to delete. A damaged entry is a missing one.

    Past its limit, it drops the entries that have lain unused the longest.
    """

    def __init__(self, folder: Path, limit: int = LIMIT_BYTES) -> None:
        self._folder, self._limit = folder, limit

    def get(self, key: str) -> bytes | None:
        try:
            entry = self._path(key).read_bytes()
        except OSError:
            return None
        with contextlib.suppress(OSError):  # it may be another user's
            os.utime(self._path(key))
        content = entry[_SEAL_BYTES:]
        return content if entry[:_SEAL_BYTES] == hashlib.sha256(content).digest() else None

    def put(self, key: str, content: bytes) -> None:
        path = self._path(key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
                draft.write(hashlib.sha256(content).digest() + content)
            Path(draft.name).replace(path)
        except OSError as error:
            raise RigError(f"cannot write the cache in {self._folder}: {error.strerror}") from None
        # By chance, since no process knows what the others wrote, and listing it takes long.
        if random.random() * self._limit < _PRUNINGS * max(len(content), _BLOCK_BYTES):
            self._prune()

    def _prune(self) -> None:
        entries: list[tuple[float, int, Path]] = []
        for path in self._folder.glob("??/*"):
            with contextlib.suppress(OSError):  # another process may be pruning too
                facts = path.stat()
                entries.append((facts.st_mtime, facts.st_size, path))
        room = self._limit
        for _, size, path in sorted(entries, reverse=True):
            room -= size
            if room < 0:
                with contextlib.suppress(OSError):
                    path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / key[2:]
