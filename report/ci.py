"""Runs in the files that CI systems read. `problems` say why there are no runs of something."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from ..core.results import Check, Run, Status
from ..core.text import excerpt, printable
from . import run_view
from .writers.markdown import as_markdown, markdown_text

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


def ci_summary(runs: Sequence[Run], problems: Sequence[str]) -> str:
    """In Markdown."""
    blocks = [f"**No result:** {markdown_text(problem)}\n" for problem in problems]
    blocks += (block for run in runs for block in _blocks(run))
    return "\n".join(blocks) + "\n"


def _blocks(run: Run) -> Iterator[str]:
    source = run.provenance
    where = run_view.describe_environment(source.environment)
    yield f"### {markdown_text(_title(run))}: {run_view.outcome(run)}\n"
    yield markdown_text(f"{where}; seed {source.seed}") + "\n"
    for table in (run_view.checks(run), run_view.changes(run)):
        if table.rows:
            yield as_markdown(replace(table, title="", facts={}))
    for check in run.checks:
        if check.status is not Status.PASS and (explanation := run_view.explain(check)):
            yield f"{markdown_text(check.job)}:\n"
            # An indented block has no fence for its content to close.
            yield "".join(f"    {line}\n" for line in excerpt(explanation, 30).splitlines())


def _title(run: Run) -> str:
    """It has no owner, so that a CI system sees one test suite whoever ran it."""
    return f"{run.scheme}/{run.implementation} on {run.target}, {run.provenance.build.label}"
