"""Boards as targets: `stm32f4discovery` if the lab has one, and `virtual:stm32f4discovery`."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from pydantic import JsonValue

from ...core.errors import RigError
from ...core.manifest import Architecture
from ...core.results import Environment
from ..build.image import Image
from ..build.platform import Platform
from ..build.sandbox import Sandbox
from ..build.steps import StepRunner
from ..m4 import board, platform
from ..m4.board import Board
from ..m4.firmware import Firmware
from ..m4.placement import Placer
from ..sim.process import build_simulator, simulator_obstacle
from ..sim.target import LARGE, TIMING_MODEL
from ..sources.description import Implementation
from ..target import Traits
from . import openocd
from .lab import VIRTUAL, Entry, Lab, read_lab
from .probe import Probe, UsbProbe, VirtualProbe
from .session import BoardSession
from .station import Claim, Station, claim, none_in_service

_REMEDY = f"; --target {LARGE} has more"
_METER_BYTES = 64 << 10
"""More than the meter and the allocator add to an image."""


@dataclass(frozen=True)
class Workshop:
    """What all of a rig's boards share."""

    lab: Lab
    sandbox: Sandbox
    silicon: Callable[[], bytes]

    def station(self, expected: Board, claimed: Claim | None) -> Station:
        entry, seconds = claimed and claimed.entry, self.lab.step_seconds
        probe: Probe
        if entry and not entry.emulate:
            probe = UsbProbe(expected, entry.serial, entry.speed_khz)
        else:
            emulated = board.load(entry.emulate) if entry and entry.emulate else expected
            probe = VirtualProbe(expected, emulated, self.sandbox, self.silicon, seconds)
        return Station(expected, probe, claimed, seconds)


@dataclass
class BoardTarget:
    """Any one of the lab's boards of a kind. With none, it makes a virtual one of its own."""

    name: str
    board: Board
    entries: Mapping[str, Entry]
    workshop: Workshop
    in_service_only: bool = True

    def __post_init__(self) -> None:
        self.architecture: Architecture = "m4"
        self.traits = Traits(slow=True, repeatable=True, board=True)
        self.unit = "cycles"
        self.is_virtual = self.name.startswith(VIRTUAL)
        self._holders: set[object] = set()
        self._lease: Station | RigError | None = None

    def obstacle(self, implementation: Implementation | None = None) -> str | None:
        if not shutil.which(openocd.PROGRAM):
            return openocd.NOT_INSTALLED
        return (
            (none_in_service(self.entries) if self.in_service_only else None)
            or (simulator_obstacle() if self.is_virtual else None)
            or platform.obstacle(implementation)
        )

    def platform(self, implementation: Implementation) -> Platform:
        return replace(
            platform.platform(self.board, _REMEDY),
            tracing_obstacle="a board cannot track secrets; m4-sim runs the same code, and can",
            metered_link_flags=self._beside,
        )

    def environment(self) -> Environment:
        if not self.is_virtual:
            return platform.environment(self.board, "measured")
        simulated = platform.environment(self.board, "simulated", TIMING_MODEL)
        return simulated.model_copy(
            update={"machine": f"virtual {self.board.name}", "wait_states": 0}
        )

    def conditions(self) -> Mapping[str, JsonValue]:
        if not isinstance(station := self._lease, Station):
            return {}
        claimed = station.claimed
        return {
            **({"board": claimed.name, "probe": claimed.entry.serial} if claimed else {}),
            "openocd": station.openocd_version,
            "recovered_from": [*station.setbacks],
        }

    def open(self, image: Image, timeout: float) -> BoardSession:
        placer = Placer(self.board, Firmware.of(image, self.board), image, _REMEDY)
        return BoardSession(self, self.workshop.sandbox, placer, timeout)

    def station(self, holder: object) -> Station:
        """Waits for a board. If none comes, that holds until all have let go."""
        self._holders.add(holder)
        if not self._lease:
            try:
                seconds = self.workshop.lab.wait_seconds
                claimed = (
                    claim(self.entries, seconds, self.in_service_only) if self.entries else None
                )
                self._lease = self.workshop.station(self.board, claimed)
            except RigError as error:
                self._lease = error
        if isinstance(self._lease, RigError):
            raise self._lease
        return self._lease

    def release(self, holder: object) -> None:
        self._holders.discard(holder)
        if not self._holders:
            lease, self._lease = self._lease, None
            if isinstance(lease, Station):
                lease.close()

    def _beside(self, plain: Image) -> list[str]:
        """Jobs go back and forth between two flavours. Where flash has room, it holds both."""
        flash, unit = self.board.flash, 1024 * self.board.debug.erase_kib
        size = len(Firmware.of(plain, self.board).flash)
        start = flash.base + size + -size % unit
        inputs = 0 if self.board.external_flash else sum(plain.sizes.values())
        fits = start + size + _METER_BYTES + inputs <= flash.end
        return [f"-Wl,--section-start=.text={start:#x}"] if fits else []


def board_targets(runner: StepRunner, waits: bool) -> list[BoardTarget]:
    """The lab's, then the virtual ones. Nothing is started until a call is made."""
    lab = read_lab() if waits else read_lab().model_copy(update={"wait_seconds": 0})
    workshop = Workshop(lab, runner.sandbox, cache(lambda: build_simulator(runner, True)))
    kinds = {entry.target: entry.kind for entry in lab.boards.values()}
    kinds |= {VIRTUAL + kind: kind for kind in board.kinds() if board.load(kind).debug.model}
    return [
        BoardTarget(
            name,
            board.load(kind),
            {key: entry for key, entry in lab.boards.items() if entry.target == name},
            workshop,
        )
        for name, kind in kinds.items()
    ]
