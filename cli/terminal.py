"""Writing to the terminal. What users wrote is shown as text, never as markup."""

import json
import shutil
import sys
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.results import FORMAT, Run, Status
from ..core.text import printable
from ..runner.jobs.context import Progress

STATUS_STYLES = {
    Status.PASS: "green",
    Status.FAIL: "bold red",
    Status.INCONCLUSIVE: "yellow",
    Status.SKIPPED: "dim",
    Status.ERROR: "bold magenta",
}

_PIPED_WIDTH = 160


def _console(stderr: bool) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = shutil.get_terminal_size((_PIPED_WIDTH, 24)).columns if piped else None
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


out, err = _console(stderr=False), _console(stderr=True)


def text(content: object, style: str = "") -> Text:
    return Text(printable(str(content)), style=style)


def standing(run: Run) -> Text:
    """To follow a scheme's name. A warning stands out."""
    words = run.provenance.scheme.standing
    if not words:
        return Text()
    return text(f"  ({words})", "red" if "broken" in words or "withdrawn" in words else "")


def line(*parts: str | Text) -> None:
    """Leaves wrapping to the terminal, so that a command can be copied whole."""
    out.print(Text.assemble(*(text(p) if isinstance(p, str) else p for p in parts)), soft_wrap=True)


def note(message: str) -> None:
    """On standard error."""
    err.print(text(message), soft_wrap=True)


def table(left: Sequence[str], right: Sequence[str] = ()) -> Table:
    """Its columns fold where they do not fit, since a figure must never lose a digit."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in left:
        result.add_column(text(heading), overflow="fold")
    for heading in right:
        result.add_column(text(heading), justify="right", overflow="fold")
    return result


def print_json(**document: Any) -> None:
    print(json.dumps({"format": FORMAT, **document}, indent=1))


def runs_json(runs: Sequence[Run]) -> list[dict[str, Any]]:
    return [run.model_dump(mode="json") for run in runs]


@contextmanager
def progress_bar(title: str) -> Generator[Progress]:
    """On standard error. It is redrawn only between batches, so it takes no time from one."""
    if not err.is_terminal:
        note(title)
        yield lambda _activity, _share: None
        return
    label = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(bar_width=16), progress.TimeElapsedColumn(), label
    with progress.Progress(*columns, console=err, auto_refresh=False, transient=True) as bar:
        task = bar.add_task(printable(title), total=1)

        def update(activity: str, share: float) -> None:
            description = printable(f"{title}  {activity}")
            bar.update(task, description=description, completed=min(share, 0.99), refresh=True)

        yield update
