"""Keeping pieces in the chip's flash, with as little writing as will do."""

from collections.abc import Mapping

from .debugger import BYTES_PER_STEP, Debugger
from .openocd import LabFault, Refused

_WRITE_BYTES = 8
"""The most that any of the chips programs at once."""


def padded(address: int, content: bytes, unit: int) -> tuple[int, bytes]:
    """To whole units, as they are when erased."""
    before, after = address % unit, -(address + len(content)) % unit
    return address - before, b"\xff" * before + content + b"\xff" * after


class Flash:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger, self._openocd = debugger, debugger.openocd
        self._verified: dict[int, bytes] = {}

    def holds(self, pieces: Mapping[int, bytes]) -> bool:
        """As far as is known, without asking the chip."""
        return all(self._verified.get(address) == content for address, content in pieces.items())

    def invalidate(self) -> None:
        """For when code that went wrong may have written to it."""
        self._verified.clear()

    def put(self, pieces: Mapping[int, bytes]) -> None:
        """Writes those that are not there already. It resets the chip, and overwrites RAM."""
        self._debugger.reset(for_flashing=True)
        missing = [a for a, c in pieces.items() if not (self.holds({a: c}) or self._matches(a, c))]
        erased = {unit for address in missing for unit in self._units(address, pieces[address])}
        # A neighbour goes with the erasure. Its other units hold nothing else that is needed.
        written = {a: c for a, c in pieces.items() if self._units(a, c) & erased}
        erased = erased.union(*(self._units(a, c) for a, c in written.items()))
        self._verified = {a: c for a, c in self._verified.items() if not self._units(a, c) & erased}

        for address, content in written.items():
            script = f"flash erase_address pad {address:#x} {len(content)}"
            self._openocd.ask("erase flash", script, 1 + len(content) / BYTES_PER_STEP)
        for address, content in written.items():
            self._run("write flash", "flash write_image", *padded(address, content, _WRITE_BYTES))
        # OpenOCD reports success for a write that the chip has ignored.
        for address, content in written.items():
            if not self._matches(address, content):
                raise LabFault(f"flash at {address:#010x} does not hold what was written to it")
        self._verified |= pieces

    def _matches(self, address: int, content: bytes) -> bool:
        """By a checksum that the chip computes."""
        try:
            self._run("verify flash", "verify_image_checksum", address, content)
        except Refused:
            return False
        return True

    def _run(self, purpose: str, command: str, address: int, content: bytes) -> None:
        script = f"{command} {self._openocd.file_of(content)} {address:#x} bin"
        self._openocd.ask(purpose, script, 1 + len(content) / BYTES_PER_STEP)

    def _units(self, address: int, content: bytes) -> set[int]:
        size = 1024 * self._debugger.board.debug.erase_kib
        return set(range(address // size, (address + len(content) - 1) // size + 1))
