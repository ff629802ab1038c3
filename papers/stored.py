"""A table of whatever the store holds: one for each environment, a row for each implementation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sqlalchemy import Connection, select

from ..core.errors import InputError
from ..core.model import validate
from ..core.request import OPTIMISATIONS
from ..core.results import BUNDLED_OWNER, Run
from ..core.text import folded
from ..db import runs as stored_runs
from ..db import tables
from ..runner.sources import bundled
from .catalogue import Paper
from .cells import Absence, Cell, Filled, FilledTable
from .code import shipped
from .description import Description
from .evidence import build_key
from .needs import JOBS, statistics_of

_USUAL = {
    "signature": ("keygen", "sign", "verify", "sign.stack", "public_key", "signature"),
    "kem": ("keygen", "encaps", "decaps", "decaps.stack", "public_key", "ciphertext"),
}
_BATCH = 500
_RUNS_OF_ONE_SOURCE = 200


@dataclass(frozen=True)
class Selection:
    subjects: Sequence[str] = ()
    """Families, sets or set/implementation; * works."""
    targets: Sequence[str] = ()
    environment: str = ""
    run_ids: Sequence[str] = ()


def select_runs(connection: Connection, wanted: Selection) -> list[Run]:
    """The newest first. Of each implementation only its latest source, unless runs are named."""
    runs, schemes = tables.runs, tables.schemes
    names = runs.c.scheme, runs.c.implementation, runs.c.owner, runs.c.environment_id
    query = (
        select(runs.c.id, schemes.c.family, tables.revisions.c.source_hash, *names)
        .select_from(
            runs.join(tables.builds)
            .join(tables.revisions)
            .join(tables.implementations)
            .join(schemes)
        )
        .where(runs.c.environment_id.startswith(wanted.environment.lower(), autoescape=True))
        .order_by(runs.c.started.desc())
    )
    if wanted.targets:
        query = query.where(runs.c.target.in_([target.lower() for target in wanted.targets]))
    if wanted.run_ids:
        query = query.where(
            runs.c.id.in_([stored_runs.full_id(connection, i) for i in wanted.run_ids])
        )
    latest: dict[tuple[str, ...], str] = {}
    fitting: dict[tuple[str, ...], set[str]] = {}
    counts, ids = Counter[tuple[str, ...]](), list[str]()
    for run_id, family, source, *rest in connection.execute(query):
        key = tuple(rest)
        if key not in latest:
            latest[key] = source
            fitting[key] = {each for each in wanted.subjects if _names(each, family, *key[:2])}
        if (fitting[key] or not wanted.subjects) and (wanted.run_ids or source == latest[key]):
            counts[key] += 1
            ids += [run_id] * (counts[key] <= _RUNS_OF_ONE_SOURCE)
    for subject in wanted.subjects:
        if not any(subject in found for found in fitting.values()):
            raise InputError(f"no stored run of {subject} fits; `pqrig show` lists the latest")
    batches = (ids[at : at + _BATCH] for at in range(0, len(ids), _BATCH))
    return [run for batch in batches for run in stored_runs.load(connection, batch)]


def described(runs: Sequence[Run], columns: Sequence[str], statistic: str | None) -> Paper:
    """A column is OPERATION, OPERATION.METRIC or a size, and may end in .STATISTIC."""
    places: dict[str, list[Run]] = {}
    for run in runs:
        if run.metrics or any(check.status == "fail" for check in run.checks):
            places.setdefault(stored_runs.environment_key(run), []).append(run)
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
    ordered = sorted(
        places.items(), key=lambda place: (place[1][0].target != "x86", place[1][0].target)
    )
    document = {
        "margins": False,
        "tables": [_table(key, here, list(chosen.values()), statistic) for key, here in ordered],
    }
    return Paper("results", validate(Description, document, "the table"))


def tidied(filled: Filled) -> Filled:
    """What no run took is left empty, since nobody asked for it."""

    def cell(each: Cell) -> Cell:
        return Cell() if each.ours and each.ours.absent is Absence.NONE else each

    def table(each: FilledTable) -> FilledTable:
        rows = [row.model_copy(update={"cells": tuple(map(cell, row.cells))}) for row in each.rows]
        return each.model_copy(update={"rows": tuple(rows)})

    return filled.model_copy(update={"tables": tuple(map(table, filled.tables))})


def _names(subject: str, family: str, scheme: str, implementation: str) -> bool:
    def fits(name: str, pattern: str) -> bool:
        return fnmatchcase(folded(name), "*".join(map(folded, pattern.split("*"))))

    wanted, _, name = subject.partition("/")
    aliases = [each.scheme.name for each in bundled.of_set(wanted)[:1]]
    is_scheme = scheme in aliases or fits(scheme, wanted) or fits(family, wanted)
    return is_scheme and fits(implementation, name or "*")


def _column(name: str, figures: set[tuple[str | None, str]]) -> dict[str, str]:
    words = name.split(".")
    if (None, words[0]) in figures or not any(words[0] == operation for operation, _ in figures):
        column = dict(zip(("metric", "statistic"), words, strict=False))
    else:
        words[1:1] = ["cycles"] * (len(words) == 1 or words[1] not in JOBS)
        column = dict(zip(("operation", "metric", "statistic"), words, strict=False))
    if len(words) > len(column):
        raise InputError(f"{name} is no column; one is like sign, sign.stack or sign.cycles.mean")
    return column | {"label": " ".join(w for w in words if w != "cycles").replace("_", " ")}


def _table(
    key: str, runs: Sequence[Run], columns: Sequence[dict[str, str]], statistic: str | None
) -> dict[str, object]:
    environment = runs[0].provenance.environment
    usual = statistic or ("mean" if environment.basis == "published" else "median")
    builds: dict[tuple[str, ...], Run] = {}
    for run in runs:
        source = run.provenance
        row = run.scheme, run.implementation, source.owner, source.revision.source_hash
        builds.setdefault((*row, source.build.label, source.build.hash_name), run)
    shown = [builds[row] for row in sorted(builds, key=lambda row: [*map(_natural, row)])]
    has_cycles = any(c["metric"] == "cycles" and "statistic" not in c for c in columns)
    return {
        "name": f"in-{key[:8]}",
        "title": f"{runs[0].target}, {environment.basis} (environment {key[:8]})"
        + f"; cycles are the {usual}" * has_cycles,
        "every": {"target": runs[0].target, "environment": key},
        "headings": ["implementation"],
        "rows": [_row(run, shown) for run in shown],
        "columns": [
            {"statistic": usual if c["metric"] == "cycles" else statistics_of(c["metric"])[0]} | c
            for c in columns
        ],
    }


def _row(run: Run, every: Sequence[Run]) -> dict[str, str]:
    source = run.provenance
    namesakes = [
        r for r in every if (r.scheme, r.implementation) == (run.scheme, run.implementation)
    ]
    kin = [r for r in namesakes if r.provenance.owner == source.owner]
    is_published = source.environment.basis == "published"
    words = [f"{run.scheme}/{run.implementation}"]
    words += [f"({source.owner})"] * (source.owner != BUNDLED_OWNER and not is_published)
    words += [source.revision.source_hash[:8]] * (
        len({r.provenance.revision.source_hash for r in kin}) > 1
    )
    words += [source.build.label] * (len({r.provenance.build.label for r in every}) > 1)
    words += [source.build.hash_name] * (len({r.provenance.build.hash_name for r in kin}) > 1)
    row = {
        "set": run.scheme,
        "implementation": run.implementation,
        "owner": source.owner,
        "source": source.revision.source_hash,
        "build": build_key(run),
        "label": " ".join(words),
    }
    if (level := "".join(source.build.flags[:1])[1:]) in OPTIMISATIONS:
        row["opt"] = level
    today = shipped(run.scheme, run.implementation) if source.owner == BUNDLED_OWNER else None
    if today and not (today.made(run) and today.hashes_as(run)):
        row["note"] = "Of another source than the one that this pqrig ships."
    return row


def _natural(text: str) -> list[str]:
    return [
        part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", text.casefold())
    ]
