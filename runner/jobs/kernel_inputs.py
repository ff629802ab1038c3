"""Integers for a kernel's buffers, within their bounds."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..sources.kernels import Buffer

Integers = NDArray[np.integer[Any]]

RANDOM_KINDS = ("uniform", "only bounds", "near bounds and zero")

_MOST_COMBINATIONS = 81
_EDGE = 4
"""Values this close to a bound, or to zero, are at an edge."""


def as_integers(buffer: Buffer, content: bytes) -> Integers:
    return np.frombuffer(content, _dtype(buffer))


def uniform(buffer: Buffer, size: int, generator: np.random.Generator) -> bytes:
    count = size // buffer.item_bytes
    return generator.integers(*buffer.bounds, count, _dtype(buffer), endpoint=True).tobytes()


def random_case(
    buffers: Mapping[str, Buffer], sizes: Mapping[str, int], seed: Sequence[int], index: int
) -> tuple[str, dict[str, bytes]]:
    """With its description. The kinds take turns."""
    generator = np.random.default_rng([*seed, index])
    kind = RANDOM_KINDS[index % len(RANDOM_KINDS)]

    def drawn(buffer: Buffer, size: int) -> bytes:
        if kind == "uniform":
            return uniform(buffer, size, generator)
        values = buffer.bounds if kind == "only bounds" else _edges(buffer)
        choices = np.array(values, _dtype(buffer))
        return generator.choice(choices, size // buffer.item_bytes).tobytes()

    about = f"random input {index}, {kind}"
    return about, {name: drawn(buffer, sizes[name]) for name, buffer in buffers.items()}


def extreme_cases(
    buffers: Mapping[str, Buffer], sizes: Mapping[str, int]
) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Constant buffers, and bounds that alternate as a transform's butterflies pair them."""
    counts = {name: sizes[name] // buffer.item_bytes for name, buffer in buffers.items()}
    levels = [
        dict.fromkeys([*buffer.bounds, min(max(0, buffer.bounds[0]), buffer.bounds[1])])
        for buffer in buffers.values()
    ]
    alike = [[buffer.bounds[end] for buffer in buffers.values()] for end in (1, 0)]
    combinations = [*map(tuple, alike), *islice(product(*levels), _MOST_COMBINATIONS)]
    for combination in dict.fromkeys(combinations):
        constants = dict(zip(buffers, combination, strict=True))
        yield (
            ", ".join(f"all of {name} {value:,}" for name, value in constants.items()),
            {n: np.full(counts[n], constants[n], _dtype(buffers[n])).tobytes() for n in buffers},
        )
    for power, phase in product(range((max(counts.values(), default=1) - 1).bit_length()), (0, 1)):
        ends = {name: (np.arange(count) >> power & 1) ^ phase for name, count in counts.items()}
        yield (
            f"bounds in turn, {1 << power:,} at a time, the {('lower', 'upper')[phase]} first",
            {n: np.array(b.bounds, _dtype(b))[ends[n]].tobytes() for n, b in buffers.items()},
        )


def _edges(buffer: Buffer) -> list[int]:
    low, high = buffer.bounds
    near = {centre + step for centre in (low, 0, high) for step in range(-_EDGE, _EDGE + 1)}
    return sorted(value for value in near if low <= value <= high)


def _dtype(buffer: Buffer) -> np.dtype[Any]:
    return np.dtype(f"<{'i' if buffer.is_signed else 'u'}{buffer.item_bytes}")
