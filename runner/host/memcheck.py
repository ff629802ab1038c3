"""Taint tracking on x86: Valgrind's Memcheck, in the manner of TIMECOP."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.errors import RigError
from ...core.secrecy import LeakKind
from ..build.image import Image
from ..build.sandbox import Command, Sandbox
from ..harness.target import Call, Fault, Leak, Reply
from . import disassembly, memfd, valgrind
from .counter import RDTSC, Counter
from .session import HostSession
from .shared import SharedMemory

_SLOWDOWN = 50
_KINDS: dict[str, LeakKind] = {"UninitCondition": "branch", "UninitValue": "address"}
_ERROR = re.compile(r"<error>.*?<kind>(\w+)</kind>.*?<stack>(.*?)</stack>", re.S)
_FRAME = re.compile(r"<ip>(0x[0-9A-Fa-f]+)</ip>")


class MemcheckSession(HostSession):
    """Memcheck reports each site once, so a leak shows in the first reply that meets it."""

    def __init__(self, sandbox: Sandbox, counter: Counter, image: Image, timeout: float) -> None:
        super().__init__(sandbox, replace(counter, choice=RDTSC), image, timeout * _SLOWDOWN)
        self._report = self._read_so_far = -1

    def run(self, calls: Sequence[Call]) -> list[Reply]:
        scanned = self._sandbox, self._image, calls[0].operation
        untraced = disassembly.untraceable(*scanned)
        try:
            replies = super().run(calls)
        except Fault as fault:
            if not fault.call:
                raise RigError(f"Valgrind could not start it: {fault}") from None
            if untraced:
                raise Fault(fault.kind, f"stopped: {untraced}", fault.call) from None
            raise
        report = os.pread(self._report, os.fstat(self._report).st_size, 0).decode(errors="replace")
        if "<tool>memcheck</tool>" not in report:
            raise RigError("Valgrind wrote no report")
        leaks = [
            # Frames above the first hold the last byte of their call.
            Leak(_KINDS[kind], tuple(int(address, 16) for address in _FRAME.findall(stack)))
            for kind, stack in _ERROR.findall(report, self._read_so_far)
            if kind in _KINDS
        ]
        self._read_so_far = len(report)
        leaks += disassembly.divisions(*scanned)
        if any(reply.forked for reply in replies):
            untraced = "it has other processes, and a secret sent to one is no longer tracked"
        return [replace(replies[0], leaks=tuple(leaks), untraced=untraced), *replies[1:]]

    def _accepts_counter(self, counter: str) -> bool:
        return True

    def _command(self, shared: SharedMemory) -> Command:
        self._report, self._read_so_far = memfd.create("memcheck"), 0
        self._resources.callback(os.close, self._report)
        stack = self._image.implementation.stack_mib << 20
        command = super()._command(shared)
        options = [
            *("--tool=memcheck", "--quiet", "--error-limit=no", "--leak-check=no", "--vgdb=no"),
            *("--xml=yes", f"--xml-fd={self._report}", "--num-callers=24", "--read-inline-info=no"),
            *(f"--main-stacksize={stack}", f"--max-stackframe={stack}"),
            # Long blocks of vector code exhaust the translator's memory.
            "--vex-guest-max-insns=25",
        ]
        command = replace(command, descriptors=[*command.descriptors, self._report])
        return valgrind.running(command, options)
