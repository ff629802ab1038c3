"""The host's side of firmware/port/agent.h: posting a request, and awaiting the reply."""

import ctypes
import zlib
from collections.abc import Iterator, Mapping, Sequence
from ctypes import c_int32, c_uint8, c_uint32
from dataclasses import dataclass
from enum import IntEnum

from ..firmware.firmware import HARNESS_STACK_BYTES, Port
from ..firmware.placement import Placement
from ..harness.mailbox import Mailbox
from .debugger import CoreStatus, Debugger, words_of
from .flash import padded
from .openocd import LabFault

_POSTED, _RETURNED, _DONE = 1, 2, 3
_REQUEST_OFFSET = Port.mailbox.offset + Mailbox.secrets.offset
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.001, 0.25
_BRIDGED_WORDS = 4
"""Writing a gap this short again is cheaper than a new transfer."""
_SECTOR_BYTES, _CHUNK_BYTES = 4 << 10, 64 << 10
_CHUNK_SECONDS = 10
_CHUNK_OFFSET = 1024
"""From the start of RAM: past the port."""


class _Task(IntEnum):
    CALL = 0
    CALL_AFRESH = 1
    SUM = 2
    STORE = 3


class AgentRequest(ctypes.LittleEndianStructure):
    _fields_ = (
        ("state", c_uint32),
        ("task", c_uint8),
        ("span_count", c_uint8),
        ("blank", c_uint8),
        ("spans", c_uint32 * 2 * 7),
        ("span_sum", c_uint32),
        ("guard_sum", c_uint32),
        ("stack_low", c_uint32),
        ("drift", c_int32),
        ("preparation", c_uint32),
        ("duration_low", c_uint32),
        ("duration_high", c_uint32),
    )


def _request_in(port: Port) -> AgentRequest:
    return AgentRequest.from_buffer(port, _REQUEST_OFFSET)


def writable_spans(placement: Placement) -> dict[int, range]:
    """By the index of the slot, in ascending order of address."""
    slots = placement.exchange.slots
    by_address = sorted(placement.in_ram.items(), key=lambda item: item[1])
    return {i: range(at, at + slots[i].capacity) for i, at in by_address if not slots[i].read_only}


@dataclass(frozen=True)
class AgentReply:
    status: CoreStatus
    is_done: bool
    undisturbed: bool
    """The debugger made no access until the request had been answered."""
    port: Port

    @property
    def request(self) -> AgentRequest:
        return _request_in(self.port)

    @property
    def duration(self) -> int:
        """Of the whole request, in cycles."""
        return self.request.duration_high << 32 | self.request.duration_low


def pauses(first: float, limit: float) -> Iterator[float]:
    """Seconds between looks, up to `limit` in all. None but the first wastes much of the wait."""
    waited, pause = 0.0, first
    while waited < limit:
        yield pause
        waited += pause
        pause = min(max(waited / 8, _SHORTEST_PAUSE), _LONGEST_PAUSE)


class Agent:
    """Firmware that has booted. Of each request, only what RAM does not hold yet is sent."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger, self._board = debugger, debugger.board
        self._state_address = self._board.ram_start + _REQUEST_OFFSET
        self._known: dict[int, int] = {}
        """Words of RAM, by address."""

    def call(self, placement: Placement, afresh: bool, wait: float, limit: float) -> AgentReply:
        """Looks first after `wait` seconds, and gives up after `limit`."""
        spans, slots = writable_spans(placement), placement.exchange.slots
        port = Port(stack_top=placement.stack_top, stack_bottom=placement.stack_top)
        port.mailbox = placement.exchange.request(placement.addresses)
        agent_request = self._agent_request(
            port, _Task.CALL_AFRESH if afresh else _Task.CALL, [*spans.values()]
        )
        wanted = _by_address(placement.start, placement.ram_before())
        for position, (slot, span) in enumerate(spans.items()):
            if not slots[slot].content:
                agent_request.blank |= 1 << position
                for address in range(span.start + -span.start % 4, span.stop - 3, 4):
                    del wanted[address]
        return self._run(port, wanted, wait, limit)

    def remember(self, address: int, ram: bytes, unknown: Sequence[range]) -> None:
        """What the last call is known to have left from here, apart from some spans."""
        self._known |= _by_address(address, ram)
        for span in unknown:
            for word in range(span.start - span.start % 4, span.stop, 4):
                self._known.pop(word, None)

    def store(self, address: int, content: bytes) -> None:
        """In external flash, where it differs. It overwrites static data."""
        address, content = padded(address, content, _SECTOR_BYTES)
        end, scratch = address + len(content), self._board.ram_start + _CHUNK_OFFSET
        for block in range(address - address % _CHUNK_BYTES, end, _CHUNK_BYTES):
            span = range(max(block, address), min(block + _CHUNK_BYTES, end))
            chunk = content[span.start - address : span.stop - address]
            if self._sum(_Task.SUM, [span], {}) == zlib.crc32(chunk):
                continue
            spans = [range(scratch, scratch + len(chunk)), span]
            if self._sum(_Task.STORE, spans, _by_address(scratch, chunk)) != zlib.crc32(chunk):
                raise LabFault(f"flash at {span.start:#010x} does not hold what was written to it")

    def _sum(self, task: _Task, spans: Sequence[range], ram: Mapping[int, int]) -> int:
        port = Port(stack_top=self._board.ram_end - HARNESS_STACK_BYTES)
        self._agent_request(port, task, spans)
        report = self._run(port, ram, _SHORTEST_PAUSE, _CHUNK_SECONDS)
        if not report.is_done:
            raise LabFault(f"the {self._board.input_flash.name} does not answer")
        return report.request.span_sum

    @staticmethod
    def _agent_request(port: Port, task: _Task, spans: Sequence[range]) -> AgentRequest:
        agent_request = _request_in(port)
        ctypes.memset(ctypes.byref(agent_request), 0, ctypes.sizeof(agent_request))
        agent_request.task, agent_request.span_count = task, len(spans)
        for position, span in enumerate(spans):
            agent_request.spans[position][:] = span.start, span.stop
        return agent_request

    def _run(self, port: Port, ram: Mapping[int, int], wait: float, limit: float) -> AgentReply:
        debugger, start = self._debugger, self._board.ram_start
        request = _by_address(start, bytes(port))
        del request[start + Port.heap_end.offset]  # the heap outlives a call
        debugger.write([*self._changes({**request, **ram}), (self._state_address, [_POSTED])])

        states: list[int] = []
        status = CoreStatus.RUNNING
        for pause in pauses(wait, limit):
            debugger.probe.pass_time(pause)
            state, status = debugger.look(self._state_address)
            states.append(state)
            if status or state == _DONE:
                break
        reply = debugger.read(start, ctypes.sizeof(Port))
        self._known = _by_address(start, reply)
        is_done = states[-1] == _DONE and not status
        return AgentReply(status, is_done, states[0] >= _RETURNED, Port.from_buffer_copy(reply))

    def _changes(self, wanted: Mapping[int, int]) -> list[tuple[int, list[int]]]:
        runs: list[tuple[int, list[int]]] = []
        end = 0
        for address, word in wanted.items():
            if self._known.get(address) == word:
                continue
            gap = range(end, address, 4)
            if runs and len(gap) <= _BRIDGED_WORDS and all(each in wanted for each in gap):
                runs[-1][1].extend([*(wanted[each] for each in gap), word])
            else:
                runs.append((address, [word]))
            end = address + 4
        return runs


def _by_address(start: int, data: bytes) -> dict[int, int]:
    return dict(zip(range(start, start + len(data), 4), words_of(data), strict=True))
