"""Results as runs of basis `published`. They have no checks, since nothing was checked here."""

import hashlib
import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

from ...core.manifest import Scheme
from ...core.published import PublishedResult
from ...core.results import Build, Environment, Metric, Provenance, Revision, Run, SchemeIdentity
from ...core.text import folded, printable
from .layout import ORIGINAL_NAME, OWNER, SECTIONS, SPEED, TARGET


@dataclass(frozen=True)
class Origin:
    """Where a file's figures are from. The file itself says nothing of that."""

    file: str
    citation: str | None = None
    board: str | None = None
    compiler: str | None = None


def as_runs(
    results: Sequence[PublishedResult], origin: Origin, bundled: Sequence[Scheme]
) -> list[Run]:
    """Ids follow from the figures and from what is said of them, not from the file's name or form.

    Each file is an environment of its own, since two may be from different boards.
    """
    figures = [
        (e.kind, e.scheme, e.implementation, e.samples, [each.row(e) for each in SECTIONS])
        for e in results
    ]
    digest = _digest([figures, origin.citation, origin.board, origin.compiler])
    file = printable(origin.file)
    environment = Environment(
        machine=origin.board or "a Cortex-M4, board not stated",
        counter=f"from {origin.citation or file}",
        basis="published",
        harness=f"pqm4, figures {digest[:12]}",
    )
    build = Build(
        compiler=origin.compiler or "not stated", compiler_version="", flags=(), hash_library=""
    )
    known = {folded(name): s for s in bundled for name in (s.name, *s.parameters.aliases)}
    now, release = datetime.now(UTC), version("pqrig")
    return [
        Run(
            id=_digest([digest, result.kind, result.scheme, result.implementation]),
            scheme=scheme.parameter_set,
            implementation=result.implementation,
            target=TARGET,
            provenance=Provenance(
                scheme=scheme,
                owner=OWNER,
                revision=Revision(source_hash=""),
                build=build,
                environment=environment,
                seed=0,
                started=now,
                pqrig=release,
                command=shlex.join(["pqrig", "import", file]),
                conditions={"origin": origin.citation or file, ORIGINAL_NAME: result.scheme},
            ),
            checks=(),
            metrics=tuple(_metrics(result)),
        )
        for result in results
        for scheme in [_identity(result, known.get(folded(result.scheme)))]
    ]


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _identity(result: PublishedResult, ours: Scheme | None) -> SchemeIdentity:
    """A bundled set gets our name and its scheme status. Its version is not known."""
    return SchemeIdentity(
        family=ours.family if ours else result.scheme,
        version="",
        parameter_set=ours.name if ours else result.scheme,
        kind=result.kind,
        standing=ours.standing if ours else None,
        level=ours.parameters.level if ours else None,
    )


def _metrics(result: PublishedResult) -> Iterator[Metric]:
    for section in SECTIONS:
        for key in section.columns[result.kind].values():
            if key not in result.figures:
                continue
            figure = Metric(
                **key._asdict(), value=result.figures[key], unit=section.unit, basis="published"
            )
            yield figure
            if section is SPEED and key.statistic == "mean" and result.samples:
                count = {"statistic": "count", "value": result.samples, "unit": "samples"}
                yield figure.model_copy(update=count)
