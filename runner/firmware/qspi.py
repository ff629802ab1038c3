"""What a key costs if it lies in the nRF52840-DK's QSPI flash, not in flash without wait states."""

CYCLES_PER_BYTE = 4
"""Four lines at 32 MHz carry 16 MB/s, and the core runs at 64 MHz. Commands are not counted."""


def least_cycles(cycles: float, bytes_read: float) -> int:
    """The core waits for every read, so the two times add."""
    return round(cycles + CYCLES_PER_BYTE * bytes_read)
