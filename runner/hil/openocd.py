"""An OpenOCD process, and its Tcl RPC.

The RPC runs over the process's standard input and output. Whoever reaches that server can run
programs, so it has no port.
"""

import contextlib
import logging
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path

from ...core.errors import RigError
from ...core.text import excerpt
from ..build.child import Child, Deadline, Exited, LimitExceeded, Limits

PROGRAM = "openocd"
NOT_INSTALLED = "OpenOCD is not installed (apt install openocd)"

_OLDEST_VERSION = (0, 12)
_NO_PORTS = ("gdb_port disabled", "telnet_port disabled", "tcl_port pipe", "noinit")
_END = b"\x1a"
_FIELD_BYTES = 10
_FRAMED = (
    f'format "%{_FIELD_BYTES}d%{_FIELD_BYTES}d%s" '
    "[catch {} reply] [string bytelength $reply] $reply"
)
"""A bare reply has no status: a failed read and a successful halt both give an empty one."""
_ECHOED_REPLY = re.compile(rf"[ \d-]{{{2 * _FIELD_BYTES}}}.*")
_LOG_LINES = 400
_SHUTDOWN_SECONDS = 2

logger = logging.getLogger(__name__)


class LabFault(RigError):
    """The probe, the board or OpenOCD has failed. Starting afresh may help."""


class Refused(LabFault):
    """OpenOCD is alive, and says that a command has failed."""


def new_log() -> deque[str]:
    """For the latest commands, and what OpenOCD printed for each."""
    return deque(maxlen=_LOG_LINES)


def quoted(text: str) -> str:
    """One word of Tcl, whatever it holds."""
    escaped = re.sub(r"[^\w/. \x80-\U0010ffff-]", lambda found: f"\\{ord(found[0]):03o}", text)
    return f'"{escaped}"'


class OpenOcd:
    def __init__(self, child: Child, folder: Path, log: deque[str], step_seconds: float) -> None:
        self._child, self._folder, self._log = child, folder, log
        self._step_seconds = step_seconds
        self._is_listening = False

    def ask(self, purpose: str, script: str, steps: float = 1) -> str:
        """`purpose` completes "could not …". It may take as long as so many steps."""
        self._log.append(f"> {excerpt(script, 1, 100)}")
        logger.debug("OpenOCD, to %s: %s", purpose, excerpt(script, 1, 100))
        seconds = steps * self._step_seconds
        self._is_listening = False
        try:
            status, reply = self._exchange(script, Deadline(seconds))
        except TimeoutError:
            self._complaint()
            raise LabFault(f"could not {purpose}: no answer in {seconds:.3g} s") from None
        except (Exited, LimitExceeded) as end:
            complaint = self._complaint() or f": {self._log[-1]}"
            raise LabFault(f"could not {purpose}: OpenOCD {end}{complaint}") from None
        self._is_listening = True
        complaint = self._complaint()
        if status:
            raise Refused(f"could not {purpose}{complaint or f': {excerpt(reply, 1) or status}'}")
        return reply

    def file_of(self, content: bytes) -> str:
        """Its name, until the next. No name that a user chose ever reaches OpenOCD."""
        (self._folder / "image.bin").write_bytes(content)
        return "image.bin"

    def version(self) -> str:
        banner = self.ask("start OpenOCD", "version")
        found = re.search(r"(\d+)\.(\d+)\S*", banner)
        if not found or (int(found[1]), int(found[2])) < _OLDEST_VERSION:
            raise RigError(f"boards need OpenOCD 0.12 or later, not {excerpt(banner, 1)}")
        return found[0]

    def shut_down(self) -> None:
        """Lets it release the probe, if it is still in a state to."""
        if self._is_listening:
            deadline = Deadline(_SHUTDOWN_SECONDS)
            with contextlib.suppress(TimeoutError, Exited, LimitExceeded):
                self._child.send(b"shutdown" + _END, deadline)
                self._child.wait(deadline)

    def _exchange(self, script: str, deadline: Deadline) -> tuple[int, str]:
        self._child.send(_FRAMED.format(quoted(script)).encode() + _END, deadline)
        header = self._child.receive(2 * _FIELD_BYTES, deadline)
        try:
            status, length = int(header[:_FIELD_BYTES]), int(header[_FIELD_BYTES:])
        except ValueError:
            raise LabFault(f"OpenOCD's reply makes no sense: {header!r}") from None
        reply = self._child.receive(length + len(_END), deadline)
        return status, reply.removesuffix(_END).decode(errors="replace")

    def _complaint(self) -> str:
        """Logs what it has just printed. The reason for a failure is often only there."""
        lines = [_ECHOED_REPLY.sub("", line).strip() for line in self._child.tail.splitlines()]
        self._log.extend(excerpt(line, 1) for line in lines if line)
        errors = [excerpt(error, 1) for line in lines if (error := line.partition("Error: ")[2])]
        return "".join(f": {error}" for error in dict.fromkeys(errors[-1:] + errors[:1]))


@contextlib.contextmanager
def start(setup: Sequence[str], log: deque[str], step_seconds: float) -> Generator[OpenOcd]:
    """With these commands as its configuration. It looks for no probe until it is told `init`."""
    if not (program := shutil.which(PROGRAM)):
        raise RigError(NOT_INSTALLED)
    arguments = [word for command in (*_NO_PORTS, *setup) for word in ("-c", command)]
    logger.debug("running: %s", shlex.join([program, *arguments]))
    # It prefers scripts in its working folder and in $HOME to its own, so it gets neither of ours.
    kept = {name: os.environ[name] for name in ("PATH", "OPENOCD_SCRIPTS") if name in os.environ}
    with tempfile.TemporaryDirectory(prefix="pqrig-openocd-") as folder:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [program, *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            bufsize=0,
            cwd=folder,
            env=kept,
            start_new_session=True,
        )
        child = Child(process, Limits())
        openocd = OpenOcd(child, Path(folder), log, step_seconds)
        try:
            yield openocd
            openocd.shut_down()
        finally:
            child.kill()  # one that waits for a frozen probe ignores anything gentler
