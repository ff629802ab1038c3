"""The HTML report: one page of chosen runs that needs no server and no other file."""

import base64
import hashlib
from collections.abc import Sequence

from markupsafe import Markup

from ..core.errors import InputError
from ..core.results import Run
from ..core.service.access import ANYONE, OPERATOR, as_seen_by
from ..db import runs
from ..db.store import Store
from ..report.comparison_view import MOST_COMPARED, Comparison, comparable_groups
from ..report.run_view import SHORT_ID
from .rendering import ASSETS, content_security_policy, render

MOST_RUNS = 200


def select_runs(store: Store, ids: Sequence[str], latest: int, public: bool) -> list[Run]:
    """The named runs, or else the latest. If `public`, as the service shows them to anyone."""
    if len(ids) > MOST_RUNS:
        raise InputError(f"a report holds no more than the limit of {MOST_RUNS} runs")
    reader = ANYONE if public else OPERATOR
    with store.reading() as connection:
        named = [runs.full_id(connection, each) for each in ids]
        wanted = named or runs.find(connection, reader, runs.Filter(), latest)[::-1]
        found = runs.load(connection, list(dict.fromkeys(wanted)), complete=True)
    if not found:
        raise InputError("there are no runs yet; try: pqrig run qtesla-p-I")
    if public and (private := [run.id[:SHORT_ID] for run in found if run.provenance.private]):
        raise InputError(f"--public cannot show private runs: {', '.join(private)}")
    return [as_seen_by(reader, run) for run in found]


def render_report(selected: Sequence[Run], title: str, public: bool) -> str:
    """Runs of one scheme in one environment are also compared with the first of them."""
    step = MOST_COMPARED - 1
    comparisons = [
        (f"{base.scheme} on {base.target}", Comparison([base, *others[at : at + step]]))
        for base, *others in comparable_groups(selected)
        for at in range(0, len(others), step)
    ]
    style, *scripts = (
        Markup(ASSETS[name].read_text(encoding="utf-8"))
        for name in ("style.css", "plotly.js", "charts.js")
    )
    return render(
        "report.html",
        reader=ANYONE if public else OPERATOR,
        title=title,
        runs=selected,
        comparisons=comparisons,
        style=style,
        scripts=scripts,
        policy=content_security_policy(" ".join(map(_hash_source, scripts)), _hash_source(style)),
    )


def _hash_source(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
