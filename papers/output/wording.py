"""Figures, ratios and verdicts as people read them."""

import math

from ...report.table import NOTICEABLE, format_share, rounded_to
from ..cells import Absence, Cell, Counterpart, Verdict

_SIGNS = {"percent": "%", "x": "\N{MULTIPLICATION SIGN}"}
_IMPLICIT_UNITS = ("", "bool", "level", *_SIGNS)
_ABSENT = {Absence.FAILED: "FAILED", Absence.NO_CODE: ""}


def unit(cell: Cell) -> str:
    """For a heading. It is empty if the figure needs none, or has it as a sign."""
    return "" if cell.unit in _IMPLICIT_UNITS else cell.unit


def published(cell: Cell) -> str:
    if cell.published is None:
        return ""
    if cell.unit == "bool":
        return "yes" if cell.published else "no"
    if not cell.figure:
        return _number(cell.published, cell)
    roughly = "~" if cell.figure.statistic == "approx" else ""
    return f"{roughly}{cell.published:,.{cell.figure.decimals}f}{_SIGNS.get(cell.unit, '')}"


def counterpart(cell: Cell, ours: Counterpart | None) -> str:
    if not ours:
        return ""
    if ours.value is None:
        return _ABSENT.get(ours.absent, ours.absent.value) if ours.absent else ""
    if not ours.margin or cell.unit in _SIGNS:
        return _number(ours.value, cell)
    return _number(rounded_to(ours.value, abs(ours.value) * ours.margin), cell)


def margin(cell: Cell, ours: Counterpart | None) -> str:
    """In the figure's own points, if that is a percentage."""
    if not (ours and ours.value and ours.margin and ours.margin > NOTICEABLE):
        return ""
    if cell.unit == "percent":
        return f"±{math.ceil(abs(ours.value) * ours.margin):,}"
    return f"±{format_share(ours.margin)}"


def ratio(ours: Counterpart | None) -> str:
    if ours and ours.verdict is Verdict.MATCHES and not ours.tolerance:
        return "="
    if not (ours and ours.ratio):
        return ""
    is_judged = ours.verdict not in (None, Verdict.COMPARED)
    return f"{ours.ratio:,.{max(3 if is_judged else 2, _decimals_for(ours.ratio, 2))}f}"


def verdict(ours: Counterpart | None) -> str:
    """Only one that the ratio and the notes do not already give."""
    if not ours or ours.verdict in (None, Verdict.COMPARED, Verdict.EXPLAINED):
        return ""
    if ours.verdict is Verdict.MATCHES and not ours.tolerance:
        return ""
    return "DIFFERS" if ours.verdict is Verdict.DIFFERS else str(ours.verdict)


def _number(value: float, cell: Cell) -> str:
    """With the decimals of the published figure, and more if it would say too little."""
    printed = cell.figure.decimals if cell.figure else 0
    printed = min(printed, 1) if value >= 1000 else printed  # a run keeps no more
    is_count = value == int(value) and cell.unit not in _SIGNS
    needed = 0 if is_count else _decimals_for(value, 2 if cell.figure or value < 1 else 3)
    return f"{value:,.{max(printed, needed)}f}{_SIGNS.get(cell.unit, '')}"


def _decimals_for(value: float, digits: int) -> int:
    return min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 9) if value else 0
