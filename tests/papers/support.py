"""Made-up runs of the bundled sources, and descriptions written to files."""

import uuid
from datetime import UTC, datetime, timedelta
from itertools import count

from pqrig.cli.context import open_store
from pqrig.core import statistics
from pqrig.core.results import Run
from pqrig.papers.sources import shipped

SIMULATOR = "m4-sim:stm32f407"

_minutes = count()


def run_of(label, cycles=None, sizes=None, target="x86", checks=None, stacks=None, **changes):
    """`cycles` are samples by operation. `changes` go into the provenance, or a part of it."""
    scheme, name = label.split("/")
    code = shipped(scheme, name)
    is_host = target == "x86"
    basis = changes.pop("basis", "measured" if is_host else "simulated")
    unit = "ticks" if is_host else "cycles"
    figures = [
        (operation, "cycles", statistic, value, unit)
        for operation, samples in (cycles or {}).items()
        for statistic, value in statistics.summary(samples).items()
    ]
    figures += [(None, metric, "declared", size, "bytes") for metric, size in (sizes or {}).items()]
    figures += [
        (operation, "stack", "max", depth, "bytes") for operation, depth in (stacks or {}).items()
    ]
    jobs = {"build": True, "speed": cycles, "size": sizes, "stack": stacks}
    statuses = {job: "pass" for job, is_there in jobs.items() if is_there} | (checks or {})
    source = {
        "scheme": {"family": scheme, "version": "", "parameter_set": scheme, "kind": "signature"},
        "owner": "pqrig",
        "revision": {"source_hash": changes.pop("source_hash", code and code.source_hash)},
        "build": {
            "compiler": "gcc",
            "compiler_version": changes.pop("compiler_version", "gcc 12"),
            "flags": [changes.pop("opt", "-O3")],
            "hash_library": changes.pop("hash_library", "own"),
        },
        "environment": {
            "machine": changes.pop("machine", "a host" if is_host else "STM32F4DISCOVERY"),
            "counter": "a counter",
            "basis": basis,
            "harness": "h",
        },
        "seed": 1,
        "started": datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(_minutes)),
        "pqrig": "0",
        "command": "pqrig run",
    }
    names = ("operation", "metric", "statistic", "value", "unit")
    return Run(
        id=uuid.uuid4().hex,
        scheme=scheme,
        implementation=name,
        target=target,
        provenance=source | changes,
        checks=[{"job": job, "status": status, "detail": "so"} for job, status in statuses.items()],
        metrics=[dict(zip(names, figure, strict=True), basis=basis) for figure in figures],
        samples=[
            {"operation": operation, "metric": "cycles", "unit": unit, "values": samples}
            for operation, samples in (cycles or {}).items()
        ],
    )


def stored(*runs):
    with open_store() as store:
        for run in runs:
            store.save(run)
    return runs


def described(folder, text, figures=None):
    if figures:
        (folder / "figures.csv").write_text(figures)
        text = f'figures = "figures.csv"\n{text}'
    (path := folder / "mine.toml").write_text(text)
    return path


def one_table(rows, columns, more=""):
    return f'[[tables]]\nname = "1"\nrows = [{rows}]\ncolumns = [{columns}]\n{more}'


def cells_of(result):
    """Of a result with --json: by table, row and column."""
    assert result.out, result.err
    return {
        (table["name"], " ".join(filter(None, row["labels"])), column): cell
        for table in result.document["tables"]
        for row in table["rows"]
        for column, cell in zip(table["columns"], row["cells"], strict=True)
    }
