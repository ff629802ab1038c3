"""Runs in Markdown, for the summary of a CI job."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.results import Run, Status
from ..core.text import excerpt
from . import run_view
from .writers.markdown import as_markdown, markdown_text


def ci_summary(runs: Sequence[Run], problems: Sequence[str]) -> str:
    """`problems` say why there are no runs of something."""
    blocks = [f"**No result:** {markdown_text(problem)}\n" for problem in problems]
    blocks += (block for run in runs for block in _blocks(run))
    return "\n".join(blocks) + "\n"


def _blocks(run: Run) -> Iterator[str]:
    source = run.provenance
    where = run_view.describe_environment(source.environment)
    yield f"### {markdown_text(run_view.ci_title(run))}: {run_view.outcome(run)}\n"
    yield markdown_text(f"{where}; seed {source.seed}") + "\n"
    for table in (run_view.checks(run), run_view.changes(run)):
        if table.rows:
            yield as_markdown(replace(table, title="", facts={}))
    for check in run.checks:
        if check.status is not Status.PASS and (explanation := run_view.explain(check)):
            yield f"{markdown_text(check.job)}:\n"
            # An indented block has no fence for its content to close.
            yield "".join(f"    {line}\n" for line in excerpt(explanation, 30).splitlines())
