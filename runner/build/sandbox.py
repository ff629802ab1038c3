"""Starting compilers and programs under bubblewrap, with nothing of the host but its toolchain."""

import logging
import os
import shlex
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources.tree import Tree
from .child import Child, Deadline, Limits
from .installation import SYSTEM_FOLDERS, Installation

OUTPUT = "out"
"""The one writable folder, for commands that ask for it."""
STARTERS = ("bwrap:", "prlimit:", "setpriv:")
"""Output that begins with one of these means that the command itself never started."""

_NOBODY = 65534
_AS_NOBODY = ("setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", "--")
"""Popen's own `user` would need a fork of this whole process for every command."""
_RESERVED_ADDRESS_SPACE = 4 << 30
"""On top of the memory limit, for the harness's guard regions."""
_OPEN_FILES = 64

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Command:
    """It starts in a folder that holds only `trees`, read-only, each under its name."""

    arguments: Sequence[str]
    trees: Mapping[str, Tree] = field(default_factory=dict[str, Tree])
    installation: Installation = field(default_factory=Installation)
    environment: Mapping[str, str] = field(default_factory=dict[str, str])
    descriptors: Sequence[int] = ()
    interactive: bool = False
    sanitized: bool = False
    """ASan reserves terabytes, so it gets no limit on its address space."""
    stack_bytes: int | None = None


class Sandbox:
    """With `confined` false there are no namespaces, and processes are not counted."""

    def __init__(self, limits: Limits, confined: bool = True) -> None:
        self.limits, self.confined = limits, confined
        # A process limit does not bind root, whatever it is called inside a namespace.
        self._drops_root = confined and os.geteuid() == 0
        self._lock = threading.Lock()
        self._staged: dict[str, Path] = {}
        self._children: set[Child] = set()
        self._closed = False

    @cached_property
    def _workspace(self) -> Path:
        parent = Path(tempfile.gettempdir())
        if self._drops_root and _closed_ancestor(parent / "pqrig"):
            parent = Path("/tmp")
        workspace = Path(tempfile.mkdtemp(prefix="pqrig-", dir=parent))
        if self._drops_root:
            os.chown(workspace, 0, _NOBODY)
            workspace.chmod(0o710)
        return workspace

    @cached_property
    def _bwrap(self) -> Path:
        return Path(shutil.which("bwrap") or "/usr/bin/bwrap").resolve()

    @cached_property
    def _own_installation(self) -> Installation:
        return Installation.of(self._bwrap)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._children:
                child.interrupt()
            if "_workspace" in vars(self):
                shutil.rmtree(self._workspace, ignore_errors=True)

    def problem(self) -> str | None:
        """Why it does not work on this machine."""
        if self.confined and not shutil.which("bwrap"):
            return "bubblewrap is not installed"
        try:
            with self.start(Command(["true"])) as child:
                status = child.wait(Deadline(30))
        except (RigError, TimeoutError) as error:
            return str(error) or "it did not start in time"
        return (excerpt(child.head, 2) or f"exit status {status}") if status else None

    def require_working(self) -> None:
        if self.confined and (problem := self.problem()):
            raise unusable(problem)

    @contextmanager
    def start(self, command: Command, output: Path | None = None) -> Generator[Child]:
        with self._lock:
            if self._closed:
                raise RigError("the run was stopped")
            child = Child(self._spawn(command, output), self.limits)
            self._children.add(child)
        try:
            yield child
        finally:
            with self._lock:
                self._children.discard(child)
            child.kill()

    @contextmanager
    def output_folder(self) -> Generator[Path]:
        with self._lock:
            folder = Path(tempfile.mkdtemp(dir=self._workspace))
        try:
            if self._drops_root:
                os.chown(folder, _NOBODY, _NOBODY)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def forget_trees(self) -> None:
        """Frees the disk that staged files take, if nothing is running."""
        with self._lock:
            while self._staged and not self._children:
                shutil.rmtree(self._staged.popitem()[1], ignore_errors=True)

    def _spawn(self, command: Command, output: Path | None) -> subprocess.Popen[bytes]:
        where = "in the sandbox" if self.confined else "without the sandbox"
        logger.debug("running %s: %s", where, shlex.join(command.arguments))
        try:
            mounts = {name: self._stage(tree) for name, tree in command.trees.items()}
            arguments = [*self._prlimit_arguments(command), *command.arguments]
            if self.confined:
                arguments, folder = (
                    [*self._bwrap_arguments(command, mounts, output), *arguments],
                    Path("/"),
                )
                if self._drops_root:
                    arguments = [
                        *self._outer_namespace(command.installation),
                        *_AS_NOBODY,
                        *arguments,
                    ]
            else:
                folder = self._symlink_folder(mounts | ({OUTPUT: output} if output else {}))
            return subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE if command.interactive else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                cwd=folder,
                env={"LC_ALL": "C", **command.installation.environment, **command.environment},
                pass_fds=command.descriptors,
                start_new_session=True,
            )
        except OSError as error:
            raise RigError(f"could not start {command.arguments[0]}: {error}") from None

    def _stage(self, tree: Tree) -> Path:
        if tree.digest not in self._staged:
            root = Path(tempfile.mkdtemp(dir=self._workspace))
            for name, content in tree.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)
            for path in (root, *root.rglob("*")):
                path.chmod(0o755)
            self._staged[tree.digest] = root
        return self._staged[tree.digest]

    def _symlink_folder(self, mounts: Mapping[str, Path]) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._workspace))
        for name, path in mounts.items():
            (folder / name).symlink_to(path)
        return folder

    def _prlimit_arguments(self, command: Command) -> list[str]:
        """Set inside the namespaces, where Linux counts only the namespace's own processes."""
        limits = {"core": 0, "fsize": self.limits.disk, "nofile": _OPEN_FILES}
        if self.confined:
            limits["nproc"] = self.limits.processes
        if not command.sanitized:
            limits["as"] = self.limits.memory + _RESERVED_ADDRESS_SPACE
        if command.stack_bytes:
            limits["stack"] = command.stack_bytes
        return ["prlimit", *(f"--{name}={value}" for name, value in limits.items()), "--"]

    def _outer_namespace(self, installation: Installation) -> list[str]:
        """Lets `nobody` reach tools in a folder that only root may enter, such as /root.

        An outer mount namespace covers that folder with one that holds the tools alone.
        """
        folders = (installation | self._own_installation).folders
        hidden = {folder: closed for folder in folders if (closed := _closed_ancestor(folder))}
        if not hidden:
            return []
        words = [str(self._bwrap), "--die-with-parent", "--dev-bind", "/", "/"]
        for closed in dict.fromkeys(hidden.values()):
            words += ["--tmpfs", str(closed)]
        for folder in hidden:
            words += ["--dir", str(folder), "--ro-bind", str(folder), str(folder)]
        return [*words, "--"]

    def _bwrap_arguments(
        self, command: Command, mounts: Mapping[str, Path], output: Path | None
    ) -> list[str]:
        words = [str(self._bwrap), "--unshare-all", "--unshare-user"]
        words += ["--disable-userns", "--die-with-parent", "--hostname", "sandbox"]
        words += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
        words += ["--size", str(self.limits.disk), "--tmpfs", "/tmp", "--dir", "/build"]
        for path in map(Path, SYSTEM_FOLDERS):
            if path.is_symlink():
                words += ["--symlink", str(path.readlink()), str(path)]
            elif path.exists():
                words += ["--ro-bind", str(path), str(path)]
        for path in command.installation.folders:
            words += ["--ro-bind", str(path), str(path)]
        for name, path in mounts.items():
            words += ["--ro-bind", str(path), f"/build/{name}"]
        if output:
            words += ["--bind", str(output), f"/build/{OUTPUT}"]
        return [*words, "--remount-ro", "/", "--chdir", "/build", "--"]


def unusable(problem: str) -> RigError:
    return RigError(
        f"the sandbox does not work here: {problem}\n"
        "See `pqrig doctor`. If you trust this code, pass --no-sandbox."
    )


def _closed_ancestor(path: Path) -> Path | None:
    """The outermost folder above `path` that other users may not enter."""
    return next((f for f in reversed(path.parents) if not f.stat().st_mode & stat.S_IXOTH), None)
