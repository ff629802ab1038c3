"""Runs as JUnit XML: a test suite for each run, and a test case for each check."""

from collections.abc import Sequence
from xml.etree import ElementTree

from ...core.results import Check, Run, Status
from ...core.text import printable
from .. import run_view

_ELEMENTS = {
    Status.FAIL: "failure",
    Status.ERROR: "error",
    Status.SKIPPED: "skipped",
    Status.INCONCLUSIVE: "skipped",
}


def as_junit(runs: Sequence[Run], problems: Sequence[str]) -> bytes:
    """`problems` say why there are no runs of something."""
    root = ElementTree.Element("testsuites", name="pqrig")
    suites = [(run_view.ci_title(run), run.checks) for run in runs]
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
