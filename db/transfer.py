"""The export format, which is JSON Lines: a heading, a line for each run, and a count."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from sqlalchemy import select

from ..core.errors import InputError
from ..core.model import validate
from ..core.results import FORMAT, FullRun, Run
from . import runs, tables
from .store import Store

MAX_LINE_BYTES = 256 << 20

_HEADING = {"pqrig": "export", "format": FORMAT}
_BATCH = 50


def write_runs(written: Iterable[Run], file: IO[bytes]) -> int:
    """Returns how many."""

    def write(line: str) -> None:
        file.write(line.encode() + b"\n")

    count = 0
    write(json.dumps(_HEADING))
    for run in written:
        write(FullRun.of(run).model_dump_json())
        count += 1
    write(json.dumps({"runs": count}))
    return count


def export_runs(store: Store, file: IO[bytes]) -> int:
    """All of them, the oldest first."""

    def batch(start: int) -> list[Run]:
        with store.reading() as connection:
            return runs.load(connection, ids[start : start + _BATCH], complete=True)

    with store.reading() as connection:
        ids = connection.scalars(select(tables.runs.c.id).order_by(tables.runs.c.started)).all()
    return write_runs((run for start in range(0, len(ids), _BATCH) for run in batch(start)), file)


def import_runs(store: Store, opened: Callable[[], IO[bytes]], name: str) -> tuple[int, int]:
    """How many were new, and how many there were. A damaged file adds nothing."""
    with opened() as file:
        total = sum(1 for _ in _read(file, name))
    added = 0
    with opened() as file:
        pending = _read(file, name)
        while batch := list(islice(pending, _BATCH)):
            with store.writing() as connection:
                added += sum(runs.save(connection, run) for run in batch)
    return added, total


def _read(file: IO[bytes], name: str) -> Iterator[Run]:
    """Exports may be joined end to end."""
    count: int | None = None
    is_empty = True
    for where, document in _documents(file, name):
        is_empty = False
        if count is None:
            if document.get("pqrig") != "export":
                raise InputError(f"{where}: not the beginning of a file from `pqrig export`")
            if document != _HEADING:
                raise InputError(f"{where}: written by a newer pqrig")
            count = 0
        elif "run" in document:
            count += 1
            yield upgrade(validate(FullRun, document, where).joined())
        elif document == {"runs": count}:
            count = None
        else:
            raise InputError(f"{where}: expected a run, or the count of the {count:,} before it")
    if is_empty:
        raise InputError(f"{name}: it is empty")
    if count is not None:
        raise InputError(f"{name}: it ends early, after {count:,} runs")


def upgrade(run: Run) -> Run:
    """The first release wrote no key `self_declared`, and job taint said so in its detail."""
    checks = [
        check.model_copy(update={"self_declared": "; self-declared: " in check.detail})
        if check.job == "taint" and "self_declared" not in check.model_fields_set
        else check
        for check in run.checks
    ]
    return run.model_copy(update={"checks": tuple(checks)})


def _documents(file: IO[bytes], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
        where = f"{name}, line {number}"
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"{where}: longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
        if line.strip():
            try:
                yield where, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                raise InputError(f"{where}: not a JSON object in UTF-8") from None
