"""Serving a simulated call to one gdb, on this machine alone."""

import contextlib
import re
import select
import socket
import struct
from collections import deque
from collections.abc import Callable

from ...core.errors import InputError
from ...core.text import printable
from .debuggee import Debuggee, Halt
from .gdb_packets import LONGEST, Event, Parser, framed
from .machine import SimulatorError

LOOPBACK = "127.0.0.1"

_CORE = (*(f"r{number}" for number in range(13)), "sp", "lr", "pc", "xpsr")
_REGISTERS = {
    **{name: (name,) for name in _CORE},
    **{f"d{n}": (f"s{2 * n}", f"s{2 * n + 1}") for n in range(16)},
    "fpscr": ("fpscr",),
}
"""gdb's, in its order, each with the simulator's that it consists of. It derives s0 to s31."""
_TYPES = {"sp": "data_ptr", "pc": "code_ptr", **{f"d{n}": "ieee_double" for n in range(16)}}
_FEATURES = f"PacketSize={LONGEST:x};qXfer:features:read+;QStartNoAckMode+;vContSupported+"
_OK, _ERROR, _UNSUPPORTED = "OK", "E01", ""
_NUMBER, _BYTES = "([0-9a-fA-F]{1,8})", "((?:[0-9a-fA-F]{2})*)"
_WATCHPOINT = "2"
_OUTPUT_BYTES = 2000


def _description() -> str:
    def feature(name: str, registers: list[str]) -> str:
        rows = (
            f'<reg name="{r}" bitsize="{32 * len(_REGISTERS[r])}" type="{_TYPES.get(r, "int")}"'
            + ("/>" if r in _CORE else ' group="float"/>')
            for r in registers
        )
        return f'<feature name="org.gnu.gdb.arm.{name}">{"".join(rows)}</feature>'

    core, fpu = list(_CORE), [name for name in _REGISTERS if name not in _CORE]
    return (
        "<target><architecture>arm</architecture><osabi>none</osabi>"
        f"{feature('m-profile', core)}{feature('vfp', fpu)}</target>"
    )


def listen(port: int) -> socket.socket:
    """Port 0 stands for any that is free."""
    try:
        return socket.create_server((LOOPBACK, port), backlog=1)
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise InputError(f"cannot listen on port {port}: {reason}; --port 0 picks one") from None


def serve(listener: socket.socket, debuggee: Debuggee, report: Callable[[str], None]) -> None:
    """Until its one client leaves. `report` gets what gdb is told of a fault or of the end."""
    with listener:
        connection, _ = listener.accept()
    with connection, contextlib.suppress(ConnectionError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        _Stub(_Link(connection), debuggee, report).serve()


class _Link:
    """It raises ConnectionError once gdb has left."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._parser, self._last = connection, Parser(), b""
        self._packets, self._interrupted = deque[bytes](), False
        self.acknowledges = True

    def send(self, payload: str) -> None:
        self._last = framed(payload.encode())
        self._connection.sendall(self._last)

    def receive(self) -> str:
        while not self._packets:
            self._interrupted = False  # nothing is running
            self._read()
        return self._packets.popleft().decode("latin-1")

    def is_interrupted(self) -> bool:
        if select.select([self._connection], [], [], 0)[0]:
            self._read()
        interrupted, self._interrupted = self._interrupted, False
        return interrupted

    def _read(self) -> None:
        if not (data := self._connection.recv(LONGEST)):
            raise ConnectionError
        for item in self._parser.feed(data):
            if isinstance(item, bytes):
                self._packets.append(item)
            self._interrupted |= item is Event.INTERRUPT
            if self.acknowledges and item is not Event.INTERRUPT:
                answers = {Event.REFUSAL: self._last, Event.DAMAGED: b"-"}
                self._connection.sendall(b"+" if isinstance(item, bytes) else answers[item])


class _Stub:
    def __init__(self, link: _Link, debuggee: Debuggee, report: Callable[[str], None]) -> None:
        self._link, self._debuggee, self._report = link, debuggee, report
        self._machine, self._halt, self._is_over = debuggee.machine, Halt(), False
        self._points: set[tuple[str, range]] = set()
        self._handlers: dict[str, Callable[..., str]] = {
            r"qSupported.*": lambda: _FEATURES,
            rf"qXfer:features:read:target\.xml:{_NUMBER},{_NUMBER}": self._describe,
            r"QStartNoAckMode": self._stop_acknowledging,
            r"\?": self._stop_reply,
            r"[HT].*": lambda: _OK,
            r"g": lambda: self._read_registers(*_REGISTERS.values()),
            rf"G{_BYTES}": self._write_registers,
            rf"P{_NUMBER}={_BYTES}": self._write_register,
            rf"m{_NUMBER},{_NUMBER}": self._read_memory,
            rf"M{_NUMBER},{_NUMBER}:{_BYTES}": self._write_memory,
            rf"([Zz])([012]),{_NUMBER},{_NUMBER}": self._set_point,
            r"vCont\?": lambda: "vCont;c;C;s;S",
            r"(?:vCont;)?([cs]|[CS][0-9a-fA-F]{2})(?:[:;].*)?": self._resume,
            rf"qRcmd,{_BYTES}": self._monitor,
            r"D.*|k|vKill.*": self._leave,
            r"[mMGP].*": lambda: _ERROR,
        }

    def serve(self) -> None:
        while not self._is_over:
            self._link.send(self._answer(self._link.receive()))

    def _answer(self, packet: str) -> str:
        for pattern, handler in self._handlers.items():
            if found := re.fullmatch(pattern, packet, re.S):
                return handler(*found.groups())
        return _UNSUPPORTED

    def _describe(self, offset: str, length: str) -> str:
        rest, count = _description()[int(offset, 16) :], int(length, 16)
        return ("m" if rest[count:] else "l") + rest[:count]

    def _stop_acknowledging(self) -> str:
        self._link.acknowledges = False
        return _OK

    def _leave(self) -> str:
        self._is_over = True
        return _OK

    def _stop_reply(self) -> str:
        watched = self._halt.watched
        return f"T{self._halt.signal:02x}" + ("" if watched is None else f"watch:{watched:x};")

    def _read_registers(self, *registers: tuple[str, ...]) -> str:
        values = self._machine.registers()
        return "".join(struct.pack("<I", values[n]).hex() for names in registers for n in names)

    def _write_registers(self, content: str) -> str:
        return self._set([name for names in _REGISTERS.values() for name in names], content)

    def _write_register(self, number: str, content: str) -> str:
        chosen = list(_REGISTERS.values())[int(number, 16) :][:1]
        return self._set(list(chosen[0]), content) if chosen else _ERROR

    def _set(self, names: list[str], content: str) -> str:
        """Only those that change, since setting `pc` empties the pipeline."""
        if len(content) != 8 * len(names):
            return _ERROR
        values = zip(names, struct.unpack(f"<{len(names)}I", bytes.fromhex(content)), strict=True)
        self._machine.set_registers(dict({*values} - self._machine.registers().items()))
        return _OK

    def _read_memory(self, address: str, length: str) -> str:
        try:
            return self._machine.read(int(address, 16), min(int(length, 16), LONGEST // 2)).hex()
        except SimulatorError:
            return _ERROR

    def _write_memory(self, address: str, length: str, content: str) -> str:
        if len(content) != 2 * int(length, 16):
            return _ERROR
        try:
            self._debuggee.write(int(address, 16), bytes.fromhex(content))
        except SimulatorError:
            return _ERROR
        return _OK

    def _set_point(self, action: str, kind: str, address: str, length: str) -> str:
        start, is_watchpoint = int(address, 16), kind == _WATCHPOINT
        span = range(start, start + (int(length, 16) if is_watchpoint else 2))
        regions = self._machine.memory_map.regions
        ends = (span.start, span.stop - 1)
        is_mapped = all(any(0 <= at - r.base < r.size for r in regions) for at in ends)
        if not is_mapped or len(span) > LONGEST or (start % 2 and not is_watchpoint):
            return _ERROR
        (self._points.add if action == "Z" else self._points.discard)((kind, span))
        return _OK

    def _resume(self, action: str) -> str:
        """A signal that gdb passes on ends the program, which has no handlers."""
        if (status := self._debuggee.status) is not None:
            self._is_over = True
            return f"W{status & 0xFF or int(status != 0):02x}"
        if action[1:] and int(action[1:], 16):
            self._is_over = True
            return f"X{action[1:]}"
        self._halt = self._debuggee.resume(
            {span.start for kind, span in self._points if kind != _WATCHPOINT},
            [span for kind, span in self._points if kind == _WATCHPOINT],
            action in ("s", "S00"),
            self._link.is_interrupted,
        )
        self._show(self._debuggee.take_printed())
        if message := self._halt.message:
            self._report(message)
            self._print(message)
        return self._stop_reply()

    def _monitor(self, command: str) -> str:
        if bytes.fromhex(command).strip() != b"cycles":
            self._print("the only command is `monitor cycles`")
            return _OK
        cycles, instructions = self._debuggee.elapsed
        self._print(f"since the entry: cycles {cycles:,}, instructions {instructions:,}")
        return _OK

    def _print(self, message: str) -> None:
        self._show(f"pqrig: {message}\n")

    def _show(self, text: str) -> None:
        """On gdb's console."""
        content = printable(text).encode()
        for start in range(0, len(content), _OUTPUT_BYTES):
            self._link.send("O" + content[start : start + _OUTPUT_BYTES].hex())
