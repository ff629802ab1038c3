"""Known-answer vectors: NIST's generator, and the file formats that hold cases."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class VectorFile:
    name: str
    data: bytes = field(repr=False)
