"""Flame graphs, as SVG with no script and nothing to fetch, and the folded stacks behind them."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from ..core.text import printable

Stacks = Mapping[tuple[str, ...], int]

_WIDTH, _MARGIN, _ROW, _HEADING = 1200, 10, 19, 46
_CHARACTER_WIDTH = 7.3
_NARROWEST = 0.2
_DEEPEST = 64
_STYLE = (
    "text { font: 12px monospace; fill: #1a1a1a; pointer-events: none }"
    " .title { font: bold 15px sans-serif } .caption { font: 12px sans-serif; fill: #555 }"
    " g:hover rect { stroke: #1a1a1a }"
)


@dataclass(frozen=True)
class Flame:
    title: str
    caption: str
    stacks: Stacks
    samples: int
    """The stacks' cycles are sums over this many."""
    unit: str = "cycles"


@dataclass
class _Frame:
    cycles: int = 0
    callees: "dict[str, _Frame]" = field(default_factory=lambda: dict[str, _Frame]())


def folded(flames: Sequence[Flame]) -> str:
    """Lines such as `[sign];ntt 1234`. Several profiles are told apart by a root frame each."""
    lines = (
        ";".join(name.replace(";", ",") for name in (*root, *stack)) + f" {cycles}\n"
        for flame in flames
        for root in [[flame.title] if len(flames) > 1 else []]
        for stack, cycles in sorted(flame.stacks.items())
        if cycles
    )
    return "".join(lines)


def unfold(stacks: Mapping[str, int]) -> Stacks:
    chains = Counter[tuple[str, ...]]()
    for stack, cycles in stacks.items():
        chains[tuple(stack.split(";")[:_DEEPEST])] += cycles
    return chains


def svg(flames: Sequence[Flame], styled: bool = True) -> str:
    """One below the other, all to one scale. Inside a page, it leaves its style to that."""
    longest = max(sum(flame.stacks.values()) / flame.samples for flame in flames)
    parts: list[str] = []
    if styled:
        parts.append(f'<style>{_STYLE}</style>\n<rect width="100%" height="100%" fill="#fff"/>')
    top = 0
    for flame in flames:
        root, scale = _tree(flame.stacks), (_WIDTH - 2 * _MARGIN) / longest / flame.samples
        boxes = list(_boxes(root, _MARGIN, 0, scale))
        bottom = top + _HEADING + _ROW * (max((box[2] for box in boxes), default=0) + 1)
        parts += [
            f'<text class="title" x="{_MARGIN}" y="{top + 21}">{_text(flame.title)}</text>',
            f'<text class="caption" x="{_MARGIN}" y="{top + 38}">{_text(flame.caption)}</text>',
        ]
        for name, x, depth, cycles in boxes:
            mean = f"{cycles / flame.samples:,.0f} {flame.unit}"
            hint = f"{name}: {mean}, {cycles / root.cycles:.1%}"
            parts.append(_box(name, hint, x, bottom - _ROW * (depth + 1), cycles * scale))
        top = bottom + _MARGIN
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {top}">'
    return "\n".join([opening, *parts, "</svg>\n"])


def _tree(stacks: Stacks) -> _Frame:
    root = _Frame()
    for stack, cycles in stacks.items():
        frame = root
        frame.cycles += cycles
        for name in stack:
            frame = frame.callees.setdefault(name, _Frame())
            frame.cycles += cycles
    return root


def _boxes(
    frame: _Frame, x: float, depth: int, scale: float
) -> Iterator[tuple[str, float, int, int]]:
    """The name, left edge, depth and cycles of each visible frame, the costliest leftmost."""
    for name, callee in sorted(frame.callees.items(), key=lambda item: -item[1].cycles):
        if callee.cycles * scale >= _NARROWEST:
            yield name, x, depth, callee.cycles
            yield from _boxes(callee, x, depth + 1, scale)
        x += callee.cycles * scale


def _box(name: str, hint: str, x: float, y: int, width: float) -> str:
    # The colour depends on the name alone, so that a function is known wherever it appears.
    shade = zlib.crc32(name.encode())
    colour = f"hsl({8 + shade % 44},85%,{62 + (shade >> 8) % 16}%)"
    room = int((width - 6) / _CHARACTER_WIDTH)
    label = name if len(name) <= room else f"{name[: room - 1]}…" if room > 2 else ""
    return (
        f"<g><title>{_text(hint)}</title>"
        f'<rect x="{x:.2f}" y="{y}" width="{max(width - 0.6, _NARROWEST):.2f}" '
        f'height="{_ROW - 1}" rx="2" fill="{colour}"/>'
        + (f'<text x="{x + 3:.2f}" y="{y + 13}">{_text(label)}</text>' if label else "")
        + "</g>"
    )


def _text(content: str) -> str:
    return escape(printable(content))
