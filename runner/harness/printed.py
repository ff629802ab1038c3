"""What an implementation prints, on its way to the run's log."""

import logging

from ...core.text import excerpt, printable

LIMIT_BYTES = 1 << 16
"""For one call, and for one run."""
NOTE = "it prints, and its figures include that; see `show --log`"

logger = logging.getLogger(__name__)


def with_output(message: str, output: str) -> str:
    """For a fault's message."""
    last_lines = "\n".join(output.strip().splitlines()[-4:])
    return f"{message}\nIt printed: {excerpt(last_lines)}" if last_lines else message


class PrintLog:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._room = LIMIT_BYTES

    def __str__(self) -> str:
        return "\n".join(self._parts)

    def add(self, source: str, text: str) -> None:
        """`source` names the calls that printed it."""
        if not text or self._room < 0:
            return
        lines = printable(text.replace("\r\n", "\n")).removesuffix("\n").replace("\n", "\n  ")
        part = f"{source} printed:\n  {lines}".encode()
        shown = part[: self._room].decode(errors="ignore")
        self._room -= len(part)
        if self._room < 0:
            shown += f"\n[the rest is left out, past {LIMIT_BYTES >> 10} KiB]"
        self._parts.append(shown)
        logger.debug("%s", shown)
