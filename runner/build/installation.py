"""What the sandbox must show of a tool that is installed outside the system's folders."""

import logging
import os
import re
import shlex
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SYSTEM_FOLDERS = (
    *("/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
)
"""Every sandbox shows these."""

_PREFIX_PARTS = ("bin", "include", "lib", "lib64", "libexec")
_SHARED_LIBRARY = re.compile(r"(?:=> |^\t?)(/.*) \(0x", re.M)

logger = logging.getLogger(__name__)


def in_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in SYSTEM_FOLDERS)


def query(*command: str | Path) -> str:
    """What one of the host's own tools prints, outside the sandbox. Empty if it fails."""
    logger.debug("running: %s", shlex.join(map(str, command)))
    try:
        answer = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            check=True,
            env={**os.environ, "LC_ALL": "C"},
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return answer.stdout.decode(errors="replace").strip()


@dataclass(frozen=True)
class Installation:
    folders: tuple[Path, ...] = ()
    """Shown read-only, each at its own path."""
    programs: tuple[Path, ...] = ()
    """Those of the folders to search for programs, before the system's."""
    libraries: tuple[Path, ...] = ()
    """Likewise for shared libraries."""

    @classmethod
    def of(cls, program: Path, *more_parts: str) -> "Installation":
        """The parts of its prefix that hold tools, and the shared libraries that it loads.

        The rest of a prefix stays hidden, since the prefix may be a home folder.
        """
        if in_system(program) and in_system(program.resolve()):
            return cls()
        prefix = program.resolve().parent.parent
        parts = (prefix / part for part in (*_PREFIX_PARTS, *more_parts))
        loaded = _library_folders(program)
        searched = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
        return cls(
            _outside_system([program.parent, program.resolve().parent, *parts, *loaded]),
            _outside_system([program.parent]),
            _outside_system(folder for folder in searched if folder in loaded),
        )

    def __or__(self, other: "Installation") -> "Installation":
        return Installation(
            tuple(dict.fromkeys(self.folders + other.folders)),
            tuple(dict.fromkeys(self.programs + other.programs)),
            tuple(dict.fromkeys(self.libraries + other.libraries)),
        )

    @property
    def environment(self) -> dict[str, str]:
        variables = {
            "PATH": (*self.programs, "/usr/bin", "/bin"),
            "LD_LIBRARY_PATH": self.libraries,
        }
        return {name: os.pathsep.join(map(str, path)) for name, path in variables.items() if path}


def _library_folders(program: Path) -> list[Path]:
    found = _SHARED_LIBRARY.findall(query("ldd", program))
    return [Path(os.path.normpath(library)).parent for library in found]


def _outside_system(folders: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(f for f in folders if f.is_dir() and not in_system(f)))
