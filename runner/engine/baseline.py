"""Writing what a taint check finds as waivers, for someone to review."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from pydantic import ConfigDict

from ...core.errors import InputError, RigError
from ...core.model import document_text, read_toml
from ...core.request import Request
from ...core.secrecy import Accepted, LeakKind, Waivers
from ..build.errors import BuildError
from ..harness.target import Fault
from ..jobs import taint, tracing
from ..jobs.context import Progress, Unavailable
from ..jobs.inputs import InputGenerator
from ..jobs.leak_sites import LeakSite
from ..sources.overrides import waivers_as_toml
from .rig import Rig, RunSpec


class _FileWithWaivers(Waivers):
    model_config = ConfigDict(frozen=True, extra="ignore")


def traced_sites(rig: Rig, spec: RunSpec, request: Request, progress: Progress) -> list[LeakSite]:
    if spec.skip_reason:
        raise InputError(f"it cannot run on {spec.target.name}: {spec.skip_reason}")
    with closing(rig.context(spec, request, progress)) as context:
        if reason := context.recipe.platform.tracing_skip_reason:
            raise RigError(reason)
        try:
            return tracing.trace(context, InputGenerator(context)).sites
        except (BuildError, Fault, Unavailable) as problem:
            raise InputError(f"{spec.implementation.label} cannot be traced: {problem}") from None


def extend_baseline(path: Path, sites: Sequence[LeakSite], known: Waivers) -> int:
    """Appends an entry, without a reason, for what has none yet. Returns how many."""
    try:
        text = document_text(path.read_bytes(), str(path)) if path.exists() else ""
        accepted = (known + read_toml(_FileWithWaivers, text.encode(), str(path))).accepted
        groups: dict[tuple[str, LeakKind], dict[str, None]] = {}
        for site in sites:
            if not taint.waiver_of(site, accepted):
                groups.setdefault((site.location.function, site.kind), {})[site.text] = None
        new = (
            Accepted(function=function, kind=kind, lines=tuple(lines), reason="")
            for (function, kind), lines in groups.items()
        )
        text += waivers_as_toml(Waivers(accepted=tuple(new)))
        read_toml(_FileWithWaivers, text.encode(), f"{path}, with the new entries")
        if groups:
            draft = path.with_name(f".{path.name}.draft")
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return len(groups)
