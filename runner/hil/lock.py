"""One user of a probe at a time, whichever process, account or lab file it comes from."""

import contextlib
import fcntl
import os
from pathlib import Path
from typing import Self

from ...core.errors import RigError
from .usb import canonical

_FOLDERS = (Path("/run/lock"), Path("/tmp"))


class ProbeLock:
    """The system releases it when its process ends, however that happens."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self._path, self._descriptor = path, descriptor

    @classmethod
    def acquire(cls, serial: str) -> Self | None:
        """None if another has it."""
        # By the folder's mode, not by our own rights, so that every account chooses alike.
        shared = (f for f in _FOLDERS if f.is_dir() and f.stat().st_mode & 0o002)
        path = next(shared, _FOLDERS[-1]) / f"pqrig-probe-{canonical(serial)}.lock"
        try:
            descriptor = _open(path)
        except FileExistsError:
            return None
        except OSError as error:
            raise RigError(f"cannot lock {path}: {error.strerror}") from None
        with contextlib.suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(descriptor), path.stat()):  # else its holder removed it
                return cls(path, descriptor)
        os.close(descriptor)
        return None

    def close(self) -> None:
        with contextlib.suppress(OSError):  # another account's file stays
            self._path.unlink()
        os.close(self._descriptor)


def _open(path: Path) -> int:
    """Linux refuses O_CREAT on another account's file in a shared folder."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with contextlib.suppress(FileNotFoundError):
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL)
    os.fchmod(descriptor, 0o444)
    return descriptor
