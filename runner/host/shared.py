"""The memory shared with the child: the host's side of port/port.h."""

import ctypes
import mmap
import os
from collections.abc import Sequence
from ctypes import c_char, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from dataclasses import dataclass

from ...core.errors import RigError
from ..harness.mailbox import BUFFERS, Exchange, Mailbox
from . import memfd

_SIZE = 256 << 20
"""Pages count only once touched."""
_BATCH_BYTES = 16 << 20
_BATCH_CALLS = 256
_REMAINS_BYTES = 64 << 20


class _Slot(ctypes.Structure):
    _fields_ = (
        ("capacity", c_uint64),
        ("content_offset", c_uint64),
        ("content_length", c_uint64),
        ("result_offset", c_uint64),
    )


class BatchEntry(ctypes.Structure):
    _fields_ = (
        ("mailbox", Mailbox),
        ("slots", _Slot * BUFFERS),
        ("slot_of_buffer", c_uint8 * BUFFERS),
        ("slot_count", c_uint32),
        ("alignment", c_uint32),
        ("nanoseconds", c_uint64),
        ("own_ticks", c_uint64),
        ("threaded", c_uint32),
        ("forked", c_uint32),
        ("remains_offset", c_uint64),
        ("remains_length", c_uint64),
        ("thread_stacks", c_uint64),
        ("newest_block", c_uint64),
    )


class Header(ctypes.Structure):
    _fields_ = (
        ("counter", c_char * 64),
        ("count", c_uint32),
        ("done", c_uint32),
        ("has_report", c_uint32),
        ("reserved", c_uint32),
        ("signal", c_uint32),
        ("is_write", c_uint16),
        ("is_protection_fault", c_uint16),
        ("is_stack_overflow", c_uint32),
        ("slot", c_uint32),
        ("offset", c_int64),
        ("address", c_uint64),
        ("pc", c_uint64),
    )


def _entry_offset(index: int) -> int:
    return ctypes.sizeof(Header) + index * ctypes.sizeof(BatchEntry)


@dataclass(frozen=True)
class PostedCall:
    """The host's own note of where a call's results will be: the child may rewrite its entry."""

    exchange: Exchange
    result_offsets: Sequence[int]
    remains_offset: int


class SharedMemory:
    def __init__(self) -> None:
        self.descriptor = memfd.create("mailbox")
        memfd.fix_size(self.descriptor, _SIZE)  # or the child could give our next read a SIGBUS
        self._memory = mmap.mmap(self.descriptor, _SIZE)
        self._free = 0
        self._offsets: dict[bytes, int] = {}

    def close(self) -> None:
        self._memory.close()
        os.close(self.descriptor)

    def header(self) -> Header:
        return Header.from_buffer_copy(self._memory)

    def entry(self, index: int) -> BatchEntry:
        return BatchEntry.from_buffer_copy(self._memory, _entry_offset(index))

    def read(self, offset: int, length: int) -> bytes:
        return self._memory[offset : offset + length]

    def post(self, exchanges: Sequence[Exchange], tight_alignment: int) -> list[PostedCall]:
        """Writes as many of the calls as make a batch, and at least one."""
        self._free, self._offsets = _entry_offset(_BATCH_CALLS), {}
        posted: list[PostedCall] = []
        for index, exchange in enumerate(exchanges[:_BATCH_CALLS]):
            if posted and self._free > _BATCH_BYTES:
                break
            entry = BatchEntry(mailbox=exchange.request(), slot_count=len(exchange.slots))
            entry.alignment = tight_alignment if exchange.call.tight else 64
            entry.slot_of_buffer[:] = exchange.slot_of_buffer
            for number, slot in enumerate(exchange.slots):
                result = 0 if slot.read_only else self._allocate(slot.capacity)
                content = self._store(slot.content, may_share=exchange.call.tight)
                entry.slots[number] = _Slot(slot.capacity, content, len(slot.content), result)
            if exchange.call.wants_remains:
                entry.remains_offset = self._allocate(_REMAINS_BYTES)
                entry.remains_length = _REMAINS_BYTES
            self._write(_entry_offset(index), bytes(entry))
            results = [slot.result_offset for slot in entry.slots]
            posted.append(PostedCall(exchange, results, entry.remains_offset))
        self._write(0, bytes(Header(count=len(posted))))
        return posted

    def _allocate(self, length: int) -> int:
        offset, self._free = self._free, self._free + length
        if self._free > _SIZE:
            raise RigError(f"one call's buffers exceed the limit of {_SIZE >> 20} MiB")
        return offset

    def _store(self, content: bytes, may_share: bool) -> int:
        """Calls that are timed get a copy each, or a repeated key would be the warmer one."""
        if may_share and content in self._offsets:
            return self._offsets[content]
        offset = self._allocate(len(content))
        self._write(offset, content)
        if may_share:
            self._offsets[content] = offset
        return offset

    def _write(self, offset: int, data: bytes) -> None:
        self._memory[offset : offset + len(data)] = data
