"""Writing to the terminal. What users wrote is shown as text, never as markup."""

import json
import shutil
import sys
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pydantic import BaseModel
from rich import progress
from rich.console import Console
from rich.text import Text

from ..core.results import FORMAT
from ..core.text import printable
from ..report.table import Table
from ..report.writers.terminal import as_rich, text
from ..runner.jobs.context import Progress

_PIPED_WIDTH = 160


def _console(stderr: bool) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = shutil.get_terminal_size((_PIPED_WIDTH, 24)).columns if piped else None
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


out, err = _console(stderr=False), _console(stderr=True)


def line(*parts: str | Text) -> None:
    """Leaves wrapping to the terminal, so that a command can be copied whole."""
    out.print(Text.assemble(*(text(p) if isinstance(p, str) else p for p in parts)), soft_wrap=True)


def note(message: str) -> None:
    """On standard error."""
    err.print(text(message), soft_wrap=True)


def print_table(table: Table) -> None:
    """With its notes, but without its title."""
    out.print(as_rich(table))
    for mark, words in table.notes:
        line(text(f"{mark} {words}".strip(), "dim"))


def as_json(**document: Any) -> str:
    """Its values may hold Pydantic's models."""
    dump = partial(BaseModel.model_dump, mode="json")
    return json.dumps({"format": FORMAT, **document}, indent=1, default=dump) + "\n"


def print_json(**document: Any) -> None:
    sys.stdout.write(as_json(**document))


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
