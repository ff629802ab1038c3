"""What a target tells the build."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.catalog import Cpu
from ..sources.tree import Tree

if TYPE_CHECKING:
    from .image import Image

HARNESS = Tree.of_own_folder(Path(__file__).parent.parent / "harness")
MAILBOX = {"pqrig_mailbox.h": HARNESS["mailbox.h"]}
"""Under a name that no implementation's header has."""
THREAD_FUNCTIONS = ("pthread_create", "pthread_join")


class Flavour(Enum):
    PLAIN = "plain"
    """The only one that speed and stack are taken from."""
    METERED = "metered"
    """The same objects, with calls to the hash library and the allocator counted."""
    COUNTED = "counted"
    """Like the metered one, but its cycles are the basic blocks that its own code has run."""
    SANITIZED = "sanitized"
    TRACED = "traced"
    """The same objects, with the manifest's declassifications, for a session that tracks taint."""
    MISALIGNED = "misaligned"
    """Each piece of static data has the alignment that its source declares, and no more."""

    @property
    def is_metered(self) -> bool:
        return self in (Flavour.METERED, Flavour.COUNTED)


@dataclass(frozen=True)
class Platform:
    cpu: Cpu
    compiler: str
    """Unless the user names another."""
    triple: str
    """A pattern for what a fitting compiler's -dumpmachine says."""
    port: Tree
    port_units: tuple[str, ...]
    flags: tuple[str, ...] = ()
    """For all code."""
    tuning: tuple[str, ...] = ()
    """For the implementation and its hash library, but not the harness."""
    link_flags: tuple[str, ...] = ()
    metered_link_flags: "Callable[[Image], Sequence[str]] | None" = None
    """More of them for that flavour, given the plain image."""
    sanitizers: bool = False
    thread_units: tuple[str, ...] = ()
    """More of the port, for code that starts threads. They wrap `THREAD_FUNCTIONS`."""
    counting_units: tuple[str, ...] = ()
    """More of the port, for the counted flavour. They wrap `pqrig_counter`."""
    tracing_units: tuple[str, ...] = ()
    """More of the port, for the traced flavour."""
    tracing_headers: Tree = field(default_factory=Tree)
    """What those units include, apart from the C library."""
    tracing_skip_reason: str | None = None
    """Why the target cannot track taint."""
    has_room: "Callable[[Image, str], bool]" = lambda _image, _operation: True
    """Whether the buffers of an operation fit its memory."""
    explain: Callable[[str], str] = str
    """Rewords the linker's complaint, if the target knows better."""
