"""The replies of simulated calls, which repeat exactly, from one command to the next."""

import hashlib
import marshal
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..build.cache import Cache
from ..harness.target import Call, Reply
from .program import Program

LIMIT_BYTES = 256 << 20
_LARGEST_ENTRY = 4 << 20
_PACKAGES = ("sim", "firmware", "harness")
"""Their Python lays out a call and reads its reply."""


class ReplyCache:
    """An entry is one batch, and the work that it took, so that budgets end where they did."""

    def __init__(self, cache: Cache, program: Program) -> None:
        image, firmware = program.image, program.placer.firmware
        setting = (
            (_own_code(), firmware.start, firmware.static_end, program.board),
            (program.instruction_limit, program.remedy, image.implementation.api),
            (image.interface, image.operations, image.sizes),
        )
        parts = (program.simulator, firmware.flash, ascii(setting).encode())
        self._cache, self._digest = cache, b"".join(hashlib.sha256(p).digest() for p in parts)

    def key(self, calls: Sequence[Call]) -> str:
        sha256 = hashlib.sha256(self._digest)
        for call in calls:
            # Its text has every field but the bytes, which its digest has.
            sha256.update(ascii((replace(call, about=""), [*call.inputs], call.digest())).encode())
        return sha256.hexdigest()

    def get(self, key: str) -> tuple[list[Reply], int] | None:
        if not (entry := self._cache.get(key)):
            return None
        replies, work = marshal.loads(entry)
        return [Reply(**fields) for fields in replies], work

    def put(self, key: str, replies: Sequence[Reply], work: int) -> None:
        entry = marshal.dumps(([vars(reply) for reply in replies], work))
        if len(entry) <= _LARGEST_ENTRY:
            self._cache.put(key, entry)


@cache
def _own_code() -> str:
    runner = Path(__file__).parent.parent
    paths = sorted(path for name in _PACKAGES for path in (runner / name).glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()
