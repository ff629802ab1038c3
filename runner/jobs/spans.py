"""Finding the bytes of an input that do not matter, in few calls."""

from collections.abc import Callable, Iterable, Iterator, Sequence

_LISTED = 4


def spread(length: int) -> Iterator[int]:
    """Every offset once: the ends, and then ever finer, so that any beginning covers it evenly."""
    yield from dict.fromkeys([length - 1, 0][: min(length, 2)])
    for power in reversed(range(length.bit_length())):
        yield from range(1 << power, length - 1, 2 << power)


def widest(offset: int, length: int, holds: Callable[[range], bool]) -> range:
    """The span around `offset`, for which it holds. It must hold for any part of such a span."""

    def reach(room: int, holds_for: Callable[[int], bool]) -> int:
        good, bad = 0, room + 1
        while bad - good > 1:
            step = min(2 * good + 1, (good + bad) // 2)
            good, bad = (step, bad) if holds_for(step) else (good, step)
        return good

    after = reach(length - 1 - offset, lambda count: holds(range(offset, offset + count + 1)))
    before = reach(offset, lambda count: holds(range(offset - count, offset + 1)))
    return range(offset - before, offset + after + 1)


def inverted(value: bytes, span: range, mask: bytes = b"\xff") -> bytes:
    """`mask` repeats over the span."""
    changed = bytes(value[at] ^ mask[at % len(mask)] for at in span)
    return value[: span.start] + changed + value[span.stop :]


def flipped(value: bytes, bit: int) -> bytes:
    return inverted(value, range(bit // 8, bit // 8 + 1), bytes([1 << bit % 8]))


def as_ranges(spans: Iterable[tuple[int, int]]) -> list[range]:
    return [range(offset, offset + length) for offset, length in spans]


def is_within(span: range, others: Iterable[range]) -> bool:
    covered = span.start
    for other in sorted(others, key=lambda each: each.start):
        covered = max(covered, other.stop) if other.start <= covered else covered
    return covered >= span.stop


def outside(length: int, spans: Iterable[range]) -> Iterator[range]:
    """The parts of so many bytes that none of the spans covers."""
    covered = 0
    for span in sorted([*spans, range(length, length)], key=lambda each: each.start):
        if span.start > covered:
            yield range(covered, min(span.start, length))
        covered = max(covered, span.stop)


def describe(spans: Sequence[range]) -> str:
    words = [f"{s.start:,} to {s[-1]:,}" if len(s) > 1 else f"{s.start:,}" for s in spans]
    noun = "byte" if sum(map(len, spans)) == 1 else "bytes"
    return f"{noun} {', '.join(words[:_LISTED])}{', …' if words[_LISTED:] else ''}"


def as_padding(key: str, spans: Sequence[range]) -> str:
    """How to declare that they need not matter."""
    listed = [[span.start, len(span)] for span in spans]
    return f"If that is by design, say so in pqrig.toml: padding.{key} = {listed}"
