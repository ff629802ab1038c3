"""Files in memory. Python builds made for an old glibc, such as conda's, lack os.memfd_create."""

import ctypes
import fcntl
import os

from ...core.errors import RigError

# From Linux's <linux/memfd.h> and <linux/fcntl.h>.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_SEAL_SHRINK, _F_SEAL_GROW = 1033, 2, 4


def create(name: str) -> int:
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor: int = libc.memfd_create(name.encode(), _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if descriptor < 0:
        raise RigError(f"memfd_create failed: {os.strerror(ctypes.get_errno())}")
    return descriptor


def fix_size(descriptor: int, size: int) -> None:
    """No holder of the file can change its size afterwards."""
    os.ftruncate(descriptor, size)
    fcntl.fcntl(descriptor, _F_ADD_SEALS, _F_SEAL_SHRINK | _F_SEAL_GROW)
