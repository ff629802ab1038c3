"""One page of chosen runs that needs no server and no other file."""

import base64
import hashlib
from collections.abc import Sequence

from markupsafe import Markup

from ..core.results import Environment, Run
from ..core.service.access import Caller, as_seen_by
from . import run_tables
from .rendering import ASSETS, policy, render
from .sheets import ComparisonSheet, RunSheet


def report(runs: Sequence[Run], title: str, reader: Caller) -> str:
    """Runs of one scheme in one environment are also compared with the first of them."""
    runs = [as_seen_by(reader, run) for run in runs]
    groups: dict[tuple[str, str, Environment], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.scheme, run.target, run.provenance.environment), []).append(run)
    step = ComparisonSheet.MOST - 1
    comparisons = [
        (f"{scheme} on {target}", ComparisonSheet([base, *others[at : at + step]]))
        for (scheme, target, _), (base, *others) in groups.items()
        for at in range(0, len(others), step)
    ]
    style, *scripts = (
        Markup(ASSETS[name].read_text(encoding="utf-8"))
        for name in ("style.css", "plotly.js", "charts.js")
    )
    return render(
        "report.html",
        reader=reader,
        title=title,
        index=run_tables.index(runs),
        comparisons=comparisons,
        sheets=[RunSheet(run) for run in runs],
        style=style,
        scripts=scripts,
        policy=policy(" ".join(map(_fingerprint, scripts)), _fingerprint(style)),
    )


def _fingerprint(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
