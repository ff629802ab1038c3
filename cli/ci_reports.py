"""Runs as a CI system shows them: JUnit XML, and a summary in Markdown."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from ..core.errors import InputError
from ..core.results import Check, Run, Status
from ..core.text import excerpt, printable
from ..report.table_formats import Table, as_markdown, markdown_text
from .report import changes

_JUNIT_ELEMENTS = {
    Status.FAIL: "failure",
    Status.ERROR: "error",
    Status.SKIPPED: "skipped",
    Status.INCONCLUSIVE: "skipped",
}


def write(
    runs: Sequence[Run], junit: Path | None, summary: Path | None, problems: Sequence[str] = ()
) -> None:
    """`problems` say why there are no runs of something."""
    try:
        if junit:
            junit.write_bytes(junit_xml(runs, problems))
        if summary:
            with summary.open("a", encoding="utf-8") as file:
                file.write("\n".join(markdown(runs, problems)) + "\n")
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None


def _title(run: Run) -> str:
    return f"{run.scheme}/{run.implementation} on {run.target}, {run.provenance.build.label}"


def _explanation(check: Check) -> str:
    repeat = [f"to repeat: {check.repeat}"] if check.repeat else []
    return printable("\n".join([*(finding.message for finding in check.findings), *repeat]))


def junit_xml(runs: Sequence[Run], problems: Sequence[str]) -> bytes:
    root = ElementTree.Element("testsuites", name="pqrig")
    suites = [(_title(run), run.checks) for run in runs]
    if problems:
        suites.append(
            ("service", tuple(Check(job="task", status=Status.ERROR, detail=p) for p in problems))
        )
    for title, checks in suites:
        kinds = [_JUNIT_ELEMENTS.get(check.status) for check in checks]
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
                ElementTree.SubElement(case, kind, message=message).text = _explanation(check)
            else:
                ElementTree.SubElement(case, "system-out").text = message
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def markdown(runs: Sequence[Run], problems: Sequence[str]) -> Iterator[str]:
    for problem in problems:
        yield f"**No result:** {markdown_text(problem)}\n"
    for run in runs:
        environment = run.provenance.environment
        statuses = {check.status for check in run.checks}
        order = (Status.FAIL, Status.ERROR, Status.INCONCLUSIVE, Status.PASS, Status.SKIPPED)
        yield f"### {markdown_text(_title(run))}: {next(s for s in order if s in statuses)}\n"
        yield (
            markdown_text(f"{environment.basis}: {environment.machine}; seed {run.provenance.seed}")
            + "\n"
        )
        rows = [(check.job, check.status, check.detail) for check in run.checks]
        yield as_markdown(Table(["Job", "Verdict", "Detail"], rows))
        if differences := changes(run):
            yield as_markdown(Table(["Figure", "Base", "New", "Change"], differences))
        for check in run.checks:
            if check.status is not Status.PASS and (explanation := _explanation(check)):
                yield f"{markdown_text(check.job)}:\n"
                # An indented block has no fence for its content to close.
                yield from (f"    {line}" for line in excerpt(explanation, 30).splitlines())
                yield ""
