"""Runs in the files that CI systems read. `problems` say why there are no runs of something."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from ..core import catalog
from ..core.results import REGRESSION, Check, Run, Status
from ..core.text import excerpt, printable
from . import links, run_view
from .writers.markdown import as_markdown, markdown_text

MARKER = "<!-- pqrig -->"
"""By which a job finds its earlier comment."""

_LONGEST_SUMMARY = 60_000
"""A comment on GitHub may have 65,536 characters."""
_ELEMENTS = {
    Status.FAIL: "failure",
    Status.ERROR: "error",
    Status.SKIPPED: "skipped",
    Status.INCONCLUSIVE: "skipped",
}


def as_junit(runs: Sequence[Run], problems: Sequence[str]) -> bytes:
    """A test suite for each run, and a test case for each check."""
    root = ElementTree.Element("testsuites", name="pqrig")
    suites = [(_title(run), run.checks) for run in runs]
    if problems:
        suites.append(
            ("service", tuple(Check(job="task", status=Status.ERROR, detail=p) for p in problems))
        )
    for title, checks in suites:
        kinds = [_ELEMENTS.get(check.status) for check in checks]
        counts = {"tests": len(kinds), "skipped": kinds.count("skipped")}
        counts |= {"failures": kinds.count("failure"), "errors": kinds.count("error")}
        attributes = {"name": printable(title)} | {name: str(n) for name, n in counts.items()}
        suite = ElementTree.SubElement(root, "testsuite", attributes)
        for check, kind in zip(checks, kinds, strict=True):
            case = ElementTree.SubElement(
                suite, "testcase", classname=printable(title), name=check.job
            )
            message = printable(f"{check.status}: {check.detail}")
            if kind:
                explanation = printable(run_view.explain(check))
                ElementTree.SubElement(case, kind, message=message).text = explanation
            else:
                ElementTree.SubElement(case, "system-out").text = message
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def as_benchmarks(runs: Sequence[Run]) -> bytes:
    """For github-action-benchmark's `customSmallerIsBetter`. Wrong code has no figures."""
    entries: list[dict[str, object]] = []
    for run in runs:
        if any(c.status is Status.FAIL and c.job != REGRESSION for c in run.checks):
            continue
        where = run_view.describe_environment(run.provenance.environment)
        for metric in run.metrics:
            kind = catalog.metric_kind(metric.metric, metric.statistic)
            if kind and kind.ranked:
                figure = " ".join(filter(None, [metric.operation, kind.words]))
                entry = {
                    "name": f"{_title(run)}: {figure}",
                    "unit": metric.unit,
                    "value": metric.value,
                }
                if interval := run.interval(metric.operation, metric.metric):
                    entry["range"] = f"± {(interval[1] - interval[0]) / 2:.0f}"
                entries.append({**entry, "extra": where})
    return json.dumps(entries, indent=1).encode()


def ci_summary(runs: Sequence[Run], problems: Sequence[str], server: str = "") -> str:
    """In Markdown that fits one comment, with the worst first. `server` has the runs' pages."""
    order = [*run_view.WORST_FIRST, Status.SKIPPED]
    ordered = sorted(runs, key=lambda run: order.index(Status(run_view.outcome(run))))
    counts = Counter(map(run_view.outcome, ordered))
    parts = [f"{count} {outcome}" for outcome, count in counts.items()]
    parts += [f"{len(problems)} without a result"] if problems else []
    text = f"{MARKER}\n## pqrig: {', '.join(parts)}\n\n"
    sections = [f"**No result:** {markdown_text(excerpt(each))}\n" for each in problems]
    sections += ("\n".join(_blocks(run, server)) for run in ordered)
    for shown, section in enumerate(sections):
        if len(text) + len(section) > _LONGEST_SUMMARY:
            return (
                f"{text}There is no room for {len(sections) - shown} more; see the job's log.\n\n"
            )
        text += f"{section}\n"
    return text


def _blocks(run: Run, server: str) -> Iterator[str]:
    source, outcome = run.provenance, run_view.outcome(run)
    where = markdown_text(
        f"{run_view.describe_environment(source.environment)}; seed {source.seed}"
    )
    link = f" [Run {run.id[: run_view.SHORT_ID]}](<{server}{links.run(run.id)}>)" if server else ""
    yield f"### {markdown_text(_title(run))}: {outcome}\n"
    yield f"{where}.{link}\n"
    for check in run.checks:
        is_of_interest = check.status is not Status.PASS or check.job == REGRESSION
        if is_of_interest and (explanation := run_view.explain(check)):
            yield f"{markdown_text(check.job)}:\n"
            *lines, last = explanation.splitlines()
            lines = [*excerpt("\n".join(lines), 40).splitlines(), printable(last)[:2000]]
            # An indented block has no fence for its content to close.
            yield "".join(f"    {line}\n" for line in lines)
    yield "<details>" if outcome is Status.PASS else "<details open>"
    yield "<summary>Checks and figures</summary>\n"
    for table in (run_view.checks(run), run_view.changes(run)):
        if table.rows:
            yield as_markdown(replace(table, title="", facts={}))
    yield "</details>\n"


def _title(run: Run) -> str:
    """It has no owner, so that a CI system sees one test suite whoever ran it."""
    return f"{run.scheme}/{run.implementation} on {run.target}, {run.provenance.build.label}"
