"""A table of whatever the store holds: one for each environment, a row for each implementation."""

import re
from collections.abc import Sequence
from functools import cache

from sqlalchemy import Connection

from ..core import catalog, current
from ..core.errors import InputError
from ..core.model import validate
from ..core.request import OPTIMISATIONS
from ..core.results import BUNDLED_OWNER, Run, Status
from ..db import runs as stored_runs
from ..db import summaries
from ..runner.sources import bundled
from .cells import Absence, Cell, Filled, FilledTable
from .description import Description
from .fill import fill
from .layout import Layout, lay_out
from .paper import Paper
from .quantities import Results, metric_kind
from .sources import Checkout, matches, shipped

_USUAL = {
    "signature": ("keygen", "sign", "verify", "sign.stack", "public_key", "signature"),
    "kem": ("keygen", "encaps", "decaps", "decaps.stack", "public_key", "ciphertext"),
}
_CYCLES = catalog.CYCLES.name


def select_runs(
    connection: Connection,
    subjects: Sequence[str],
    targets: Sequence[str],
    environment: str,
    run_ids: Sequence[str],
) -> list[Run]:
    """The current runs that fit, the newest first. Runs that are named need not be current.

    A subject is a family, a set or set/implementation; * works.
    """
    named = [stored_runs.full_id(connection, prefix) for prefix in run_ids]
    targets = [target.lower() for target in targets]
    found = summaries.run_names(connection, targets, environment.lower(), named)
    is_of = cache(_is_of)
    for subject in subjects:
        if not any(is_of(subject, *each[1:]) for each in found):
            raise InputError(f"no stored run of {subject} fits; `pqrig show` lists the latest")
    if subjects:
        found = [each for each in found if any(is_of(s, *each[1:]) for s in subjects)]
    runs = stored_runs.load(connection, [each.id for each in found])
    kept = named or {run.id for group in current.select(runs) for run in group}
    return [run for run in runs if run.id in kept]


def tabulate(
    runs: Sequence[Run], columns: Sequence[str], statistic: str | None, given: Sequence[Checkout]
) -> tuple[Layout, Filled]:
    """What no run took is left empty, since nobody asked for it."""

    def cell(each: Cell) -> Cell:
        return Cell() if each.ours and each.ours.absent is Absence.NONE else each

    def table(each: FilledTable) -> FilledTable:
        rows = [row.model_copy(update={"cells": tuple(map(cell, row.cells))}) for row in each.rows]
        return each.model_copy(update={"rows": tuple(rows)})

    layout = lay_out(_describe(runs, columns, statistic), given)
    filled = fill(layout, Results(runs, layout.quantities))
    return layout, filled.model_copy(update={"tables": tuple(map(table, filled.tables))})


def _describe(runs: Sequence[Run], columns: Sequence[str], statistic: str | None) -> Paper:
    """A column is OPERATION, OPERATION.METRIC or a size, and may end in .STATISTIC."""
    environments: dict[str, list[Run]] = {}
    for run in runs:
        if run.metrics or any(check.status is Status.FAIL for check in run.checks):
            environments.setdefault(stored_runs.environment_key(run), []).append(run)
    if not any(run.metrics for run in runs):
        raise InputError("no stored run that fits has figures; `pqrig run` takes some")
    kinds = dict.fromkeys(run.provenance.scheme.kind for run in runs)
    usual = [name for kind in _USUAL if kind in kinds for name in _USUAL[kind]]
    figures = {(metric.operation, metric.metric) for run in runs for metric in run.metrics}
    chosen = {name: _column(name, figures) for name in columns or usual}
    for name, column in list(chosen.items()):
        if (column.get("operation"), column["metric"]) not in figures:
            if columns:
                known = sorted(".".join(filter(None, figure)) for figure in figures)
                raise InputError(f"these runs have no {name}; they have: {', '.join(known)}")
            del chosen[name]
    if not chosen:
        raise InputError("these runs have none of the usual figures; name others with --columns")
    ordered = sorted(environments.items(), key=lambda pair: catalog.target_order(pair[1][0].target))
    tables = [_table(key, here, list(chosen.values()), statistic) for key, here in ordered]
    return Paper("results", validate(Description, {"tables": tables}, "the table"))


def _is_of(subject: str, family: str, scheme: str, implementation: str) -> bool:
    wanted, _, name = subject.partition("/")
    aliases = [each.scheme.name for each in bundled.of_set(wanted)[:1]]
    is_scheme = scheme in aliases or matches(scheme, wanted) or matches(family, wanted)
    return is_scheme and matches(implementation, name or "*")


def _column(name: str, figures: set[tuple[str | None, str]]) -> dict[str, str]:
    words = name.split(".")
    if (None, words[0]) in figures or not any(words[0] == operation for operation, _ in figures):
        column = dict(zip(("metric", "statistic"), words, strict=False))
    else:
        if len(words) == 1 or not metric_kind(words[1]).per_operation:
            words.insert(1, _CYCLES)
        column = dict(zip(("operation", "metric", "statistic"), words, strict=False))
    if len(words) > len(column):
        raise InputError(f"{name} is no column; one is like sign, sign.stack or sign.cycles.median")
    return column | {"label": " ".join(w for w in words if w != _CYCLES).replace("_", " ")}


def _table(
    key: str, runs: Sequence[Run], columns: Sequence[dict[str, str]], statistic: str | None
) -> dict[str, object]:
    environment = runs[0].provenance.environment
    length = environment.message_bytes
    usual = statistic or catalog.CYCLES.statistic
    builds: dict[tuple[str, ...], Run] = {}
    for run in runs:
        source = run.provenance
        row = run.scheme, run.implementation, source.owner, source.revision.source_hash
        builds.setdefault((*row, source.build.label, source.build.hash_name), run)
    shown = [builds[row] for row in sorted(builds, key=lambda row: [*map(_natural, row)])]
    has_cycles = any(c["metric"] == _CYCLES and "statistic" not in c for c in columns)
    return {
        "name": f"in-{key[:8]}",
        "title": f"{runs[0].target}, {environment.basis} (environment {key[:8]})"
        + ("" if length is None else f"; {length:,}-byte messages")
        + (f"; cycles are the {usual}" if has_cycles else ""),
        "every": {"target": runs[0].target, "environment": key},
        "headings": ["implementation"],
        "rows": [_row(run, shown) for run in shown],
        "columns": [
            {"statistic": usual if c["metric"] == _CYCLES else metric_kind(c["metric"]).statistic}
            | c
            for c in columns
        ],
    }


def _row(run: Run, every: Sequence[Run]) -> dict[str, str]:
    source = run.provenance
    namesakes = [
        r for r in every if (r.scheme, r.implementation) == (run.scheme, run.implementation)
    ]
    same_owner = [r for r in namesakes if r.provenance.owner == source.owner]
    words = [f"{run.scheme}/{run.implementation}"]
    if source.owner != BUNDLED_OWNER and not current.is_imported(run):
        words.append(f"({source.owner})")
    if any(r.provenance.revision.source_hash != source.revision.source_hash for r in same_owner):
        words.append(source.revision.source_hash[:8])
    if source.private and not all(r.provenance.private for r in same_owner):
        words.append("private")
    if any(r.provenance.build.label != source.build.label for r in every):
        words.append(source.build.label)
    if any(r.provenance.build.hash_name != source.build.hash_name for r in same_owner):
        words.append(source.build.hash_name)
    row = {
        "set": run.scheme,
        "implementation": run.implementation,
        "owner": source.owner,
        "source": source.revision.source_hash,
        "build": stored_runs.build_key(run),
        "label": " ".join(words),
    }
    if (level := "".join(source.build.flags[:1])[1:]) in OPTIMISATIONS:
        row["opt"] = level
    today = shipped(run.scheme, run.implementation) if source.owner == BUNDLED_OWNER else None
    if today and not (today.is_source_of(run) and today.has_hash_library_of(run)):
        row["note"] = "Of another source than the one that this pqrig ships."
    return row


def _natural(text: str) -> list[str]:
    return [
        part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", text.casefold())
    ]
