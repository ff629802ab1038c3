"""Moving all runs between stores, as JSON Lines: a heading, a line for each run, and a count."""

import json
from collections.abc import Callable, Iterator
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


def export_runs(store: Store, file: IO[bytes]) -> int:
    """The oldest first. Returns how many."""

    def write(line: str) -> None:
        file.write(line.encode() + b"\n")

    with store.reading() as connection:
        ids = connection.scalars(select(tables.runs.c.id).order_by(tables.runs.c.started)).all()
    write(json.dumps(_HEADING))
    for start in range(0, len(ids), _BATCH):
        with store.reading() as connection:
            batch = runs.load(connection, ids[start : start + _BATCH], complete=True)
        for run in batch:
            write(FullRun.of(run).model_dump_json())
    write(json.dumps({"runs": len(ids)}))
    return len(ids)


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
    for place, document in _documents(file, name):
        is_empty = False
        if count is None:
            if document.get("pqrig") != "export":
                raise InputError(f"{place}: not the beginning of a file from `pqrig export`")
            if document != _HEADING:
                raise InputError(f"{place}: written by a newer pqrig")
            count = 0
        elif "run" in document:
            count += 1
            yield _upgrade(validate(FullRun, document, place).joined())
        elif document == {"runs": count}:
            count = None
        else:
            raise InputError(f"{place}: expected a run, or the count of the {count:,} before it")
    if is_empty:
        raise InputError(f"{name}: it is empty")
    if count is not None:
        raise InputError(f"{name}: it ends early, after {count:,} runs")


def _upgrade(run: Run) -> Run:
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
        place = f"{name}, line {number}"
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"{place}: longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
        if line.strip():
            try:
                yield place, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                raise InputError(f"{place}: not a JSON object in UTF-8") from None
