"""A badge in SVG, for a project's README."""

from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from ..core.text import one_line

Tone = Literal["good", "bad", "plain"]

_FILLS: dict[Tone, str] = {"good": "#1a7f37", "bad": "#cf222e", "plain": "#656d76"}
_LETTER, _PADDING, _HEIGHT = 7, 6, 20


def as_svg(label: str, message: str, tone: Tone) -> bytes:
    texts = [one_line(each) for each in (label, message)]
    widths = [_LETTER * len(each) + 2 * _PADDING for each in texts]
    size = {"width": str(sum(widths)), "height": str(_HEIGHT)}
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img")
    SubElement(svg, "title").text = ": ".join(texts)
    font = {"font-family": "DejaVu Sans Mono,Menlo,monospace", "font-size": "11.5", "fill": "#fff"}
    parts = zip(texts, (0, widths[0]), widths, ("#32383f", _FILLS[tone]), strict=True)
    for text, left, width, fill in parts:
        SubElement(svg, "rect", x=str(left), width=str(width), height=str(_HEIGHT), fill=fill)
        place = {"x": str(left + _PADDING), "y": "14", "textLength": str(width - 2 * _PADDING)}
        SubElement(svg, "text", font | place).text = text
    return tostring(svg)
