"""The probes on USB, as sysfs shows them, and the ways in which one serial can be spelt."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path

from .openocd import LabFault

DEVICES, NODES = Path("/sys/bus/usb/devices"), Path("/dev/bus/usb")

_SEGGER, _ST = 0x1366, 0x0483
_ST_LINKS = {0x3744, 0x3748, 0x374B, 0x374D, 0x374E, 0x374F, 0x3752, 0x3753, 0x3754, 0x3755, 0x3757}
"""The products in OpenOCD's interface/stlink.cfg."""
_BINARY_SERIAL_BYTES = 12
_UNKNOWN_DIGIT = "?"


class Make(StrEnum):
    ST_LINK = "ST-LINK"
    J_LINK = "J-Link"


def make_for(interface: str) -> Make | None:
    """That which this file of OpenOCD's drives. None for any other, which pqrig cannot look for."""
    makes = {"stlink": Make.ST_LINK, "jlink": Make.J_LINK}
    return next((make for word, make in makes.items() if word in interface), None)


def canonical(serial: str) -> str:
    """The same for every spelling of one probe's serial."""
    # OpenOCD matches an ST-LINK's serial of twelve characters as it is, and also in hexadecimal.
    if re.fullmatch(r"[0-9A-Fa-f]{24}", serial) and (text := bytes.fromhex(serial)).isalnum():
        serial = text.decode()
    # A J-Link's is a number of up to ten digits, which some pad to twelve with other digits than 0.
    if number := re.fullmatch(r"0*([0-9]{1,12})", serial):
        return str(int(number[1][-10:]))
    return serial.upper()


@dataclass(frozen=True)
class Device:
    make: Make
    shown: str
    """The serial, as Linux shows it."""
    port: str
    """Such as 1-4.2, to both Linux and OpenOCD."""
    node: Path

    @property
    def serial(self) -> str:
        """As OpenOCD matches it, with a question mark for each digit that Linux does not show."""
        if self.make is Make.J_LINK:
            return canonical(self.shown)
        is_text = self.shown.isascii() and self.shown.isalnum()
        return self.shown if is_text else self._hexadecimal

    @property
    def is_cut_short(self) -> bool:
        return _UNKNOWN_DIGIT in self.serial

    @property
    def _hexadecimal(self) -> str:
        """An old ST-LINK/V2 sends a byte for each character, and Linux stops at one that is 0."""
        digits = "".join(f"{ord(character) & 0xFF:02X}" for character in self.shown)
        if len(self.shown) < _BINARY_SERIAL_BYTES:
            digits += "00"
        return digits.ljust(2 * _BINARY_SERIAL_BYTES, _UNKNOWN_DIGIT)

    def spelling(self, serial: str) -> str | None:
        """What OpenOCD must be given for this serial. None if it is another probe's."""
        if canonical(serial) == canonical(self.serial):
            return self.serial
        fits = self.make is Make.ST_LINK and fnmatchcase(serial.upper(), self._hexadecimal)
        return serial.upper() if fits else None

    def problem(self) -> str | None:
        try:
            status = self.node.stat()
            with contextlib.suppress(PermissionError):
                os.close(os.open(self.node, os.O_RDWR))
                return None
        except OSError as error:
            return f"{self.node} cannot be opened: {error.strerror}; a container needs {NODES}"
        return (
            f"this account may not open {self.node} (group {status.st_gid}, mode "
            f"{status.st_mode & 0o777:o}); install OpenOCD's udev rules, join their group "
            "(plugdev on Debian), and log in again"
        )


def attached() -> list[Device]:
    """The ST-LINKs and J-Links. None of them is opened."""
    devices: list[Device] = []
    for vendor_file in sorted(DEVICES.glob("*/idVendor")):
        with contextlib.suppress(OSError):  # it has just been unplugged
            devices += filter(None, [_device(vendor_file.parent)])
    return devices


def _device(folder: Path) -> Device | None:
    vendor, product = (int((folder / name).read_text(), 16) for name in ("idVendor", "idProduct"))
    if vendor != _SEGGER and not (vendor == _ST and product in _ST_LINKS):
        return None
    bus, number = (int((folder / name).read_text()) for name in ("busnum", "devnum"))
    # There is no file for an empty one. A binary one may hold line ends of either kind.
    line = file.read_bytes() if (file := folder / "serial").exists() else b""
    return Device(
        Make.J_LINK if vendor == _SEGGER else Make.ST_LINK,
        line.removesuffix(b"\n").decode(errors="replace"),
        folder.name,
        NODES / f"{bus:03}" / f"{number:03}",
    )


def find(make: Make, serial: str) -> Device:
    """Raises LabFault, which says why, unless OpenOCD can open that probe."""
    devices = attached()
    found = [device for device in devices if device.make is make and device.spelling(serial)]
    if not found:
        raise LabFault(f"no {make} with the serial {serial} is attached; {_listed(devices)}")
    # Where Linux shows only the start of their serials, OpenOCD tells them apart by the rest.
    if len(same := [d.port for d in found if canonical(d.serial) == canonical(serial)]) > 1:
        raise LabFault(f"the {make}s on USB ports {' and '.join(same)} share the serial {serial}")
    if problem := found[0].problem():
        raise LabFault(f"{make} {serial} is attached, but {problem}")
    return found[0]


def _listed(devices: Sequence[Device]) -> str:
    names = ", ".join(f"{device.make} {device.serial}" for device in devices)
    return f"USB has {names or 'no ST-LINK and no J-Link'}"
