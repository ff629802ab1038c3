"""Plotly figures, as plain data. A colour is a CSS variable, which the page resolves."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.text import printable
from ...report.table import format_value

Part = dict[str, Any]

SYMBOLS = {"measured": "circle", "simulated": "diamond", "published": "square"}
PATTERNS = {"measured": "", "simulated": "/", "published": "."}

_COLOURS = 8
_LONGEST_LABEL = 40
_LINEAR_SPAN = 100
_LEAST_HEIGHT = 256


def colour(number: int) -> str:
    return f"--series-{number % _COLOURS}"


def text(*lines: str) -> str:
    """Plotly reads tags and links in every label, and %{…} in some."""
    escaped = (html.escape(printable(line), quote=False).replace("%{", "%&#123;") for line in lines)
    return "<br>".join(escaped)


def label(name: str) -> str:
    return text(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…")


def axis(title: str, **more: object) -> Part:
    return {"title": {"text": text(title)}, "exponentformat": "SI", **more}


def log_axis(title: str, values: Sequence[float], margin: float = 0.12) -> Part:
    """With round ticks, however few or many decades the positive `values` span."""
    low, high = math.log10(min(values)), math.log10(max(values))
    room = max(margin * (high - low), 0.1)
    low, high = low - room, high + room
    steps = (1,) if high - low > 3.5 else (1, 2, 5) if high - low > 0.9 else (1, 1.5, 2, 3, 5, 7)
    decades = range(math.floor(low), math.ceil(high))
    ticks = [step * 10.0**decade for decade in decades for step in steps]
    return axis(title, type="log", range=[low, high], tickvals=ticks, tickformat="~s")


def threshold(side: str, value: float, name: str) -> Part:
    """A dashed line across the chart, at this value of the axis `x` or `y`."""
    other = "y" if side == "x" else "x"
    return {
        "type": "line",
        f"{side}0": value,
        f"{side}1": value,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": "--bad", "width": 1, "dash": "dash"},
        "label": {
            "text": name,
            "textposition": "end",
            "textangle": 0,
            "xanchor": "right",
            "font": {"size": 11, "color": "--bad"},
            "yanchor": "top" if side == "x" else "bottom",
        },
    }


def bars(
    description: str,
    unit: str,
    basis: str,
    operations: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
) -> Part | None:
    """Each series has a value for each operation. None if there is nothing to draw."""
    if not (values := [value for each in series.values() for value in each if value]):
        return None
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(name),
            "y": [label(operation) for operation in operations],
            "x": own,
            "hoverinfo": "text",
            "hovertext": [text(name, f"{format_value(value)} {unit}, {basis}") for value in own],
            "marker": {
                "color": colour(number),
                "pattern": {"shape": PATTERNS[basis], "solidity": 0.75},
            },
        }
        for number, (name, own) in enumerate(series.items())
    ]
    # Beside a key generation of seconds, a verification would have no length.
    is_wide = max(values) > _LINEAR_SPAN * min(values)
    across = log_axis(f"{unit}, on a log scale", values) if is_wide else axis(unit)
    down = {"type": "category", "showgrid": False, "autorange": "reversed"}
    height = max(_LEAST_HEIGHT, 110 + len(operations) * (10 + 9 * min(len(series), _COLOURS)))
    return figure(description, traces, showlegend=True, xaxis=across, yaxis=down, height=height)


def figure(description: str, traces: Sequence[Part], **layout: object) -> Part:
    """`description` is for those who cannot see it."""
    return {"description": description, "data": traces, "layout": layout}
