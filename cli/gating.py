"""What `gate` and `submit` share: their options, and the files that CI systems read."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Option

from ..core.errors import InputError
from ..core.model import validate
from ..core.request import Request, split_list
from ..core.results import Run, Status
from ..core.service.tasks import MAX_PERCENT, Thresholds
from ..report.ci import as_benchmarks, as_junit, ci_summary
from ..report.sarif import as_sarif
from ..runner.sources.discovery import NothingFound, Reading
from ..runner.sources.subjects import NothingMatches, patterns_for_base
from . import files
from .checkout import Base, Paths
from .options import takes_fields

Item = TypeVar("Item")
_File = Path | None


@dataclass(frozen=True, kw_only=True)
class Gating:
    fail_above: Annotated[
        float, Option(metavar="PERCENT", help="The slowdown to allow, where no budget says.")
    ] = 5
    max_growth: Annotated[
        float, Option(metavar="PERCENT", help="The growth of flash and RAM to allow, likewise.")
    ] = 0
    accept: Annotated[
        list[str] | None,
        Option(metavar="WHAT", help="A change to let pass, as a failure names it."),
    ] = None
    new_waivers: Annotated[bool, Option("--new-waivers", help="As --accept waivers.")] = False
    junit: Annotated[_File, Option(metavar="FILE", help="Write checks as JUnit XML.")] = None
    summary: Annotated[_File, Option(metavar="FILE", help="Append a summary in Markdown.")] = None
    sarif: Annotated[_File, Option(metavar="FILE", help="Write findings as SARIF.")] = None
    benchmarks: Annotated[
        _File, Option(metavar="FILE", help="Write figures for github-action-benchmark.")
    ] = None

    def __post_init__(self) -> None:
        if not (0 <= self.fail_above <= MAX_PERCENT and 0 <= self.max_growth <= MAX_PERCENT):
            raise InputError(f"--fail-above and --max-growth must be from 0 to {MAX_PERCENT:,}")
        files.require_writable(*self.outputs)

    @property
    def outputs(self) -> list[Path]:
        return list(filter(None, (self.junit, self.summary, self.sarif, self.benchmarks)))

    @property
    def thresholds(self) -> Thresholds:
        limits = {"slowdown": self.fail_above, "growth": self.max_growth}
        accepted = {"new_waivers": self.new_waivers, "accept": split_list(self.accept)}
        return validate(Thresholds, limits | accepted, "", of_options=True)

    def write(
        self, runs: Sequence[Run], paths: Paths, problems: Sequence[str] = (), server: str = ""
    ) -> None:
        """`problems` say why there are no runs of something. `server` has the runs' pages."""
        if self.junit:
            files.save(self.junit, as_junit(runs, problems))
        if self.summary:
            files.save(self.summary, ci_summary(runs, problems, server).encode(), append=True)
        if self.sarif:
            files.save(self.sarif, as_sarif(runs, problems, paths.exists, paths.main_file))
        if self.benchmarks:
            files.save(self.benchmarks, as_benchmarks(runs))

    def command(
        self, base: str, new: str, run: Run, request: Request, further: Sequence[str]
    ) -> str:
        """The one that gates this run's target again, from the current folder."""
        subject = (
            os.path.relpath(new)
            if Path(new).is_absolute() and Path(new).is_relative_to(Path.cwd())
            else new
        )
        subject = f"./{subject}" if subject != new and subject != "." else subject
        words = ["pqrig", "gate", base, subject, "--target", run.target, *further]
        words += ["--jobs", ",".join(request.jobs)] if request.jobs else []
        words += (
            word
            for name in ("cc", "opt")
            for each in getattr(request, name)
            for word in (f"--{name}", each)
        )
        words += [*request.arguments(), *["--bundled-hash"] * request.bundled_hash]
        for name in ("fail_above", "max_growth"):
            if (value := getattr(self, name)) != getattr(Gating, name):
                words += [f"--{name.replace('_', '-')}", f"{value:g}"]
        accepted = [*split_list(self.accept), *["waivers"] * self.new_waivers]
        return shlex.join([*words, *(word for each in accepted for word in ("--accept", each))])


takes_gating = takes_fields("gating", Gating)


def of_base(
    base: Base,
    new: str,
    only: Sequence[str],
    scheme: str | None,
    reading: Reading,
    read: Callable[[str, Sequence[str]], list[Item]],
) -> list[Item]:
    """What `read` makes of a subject and its patterns. Empty if all that was selected is new."""
    if not base.subject:
        return []
    try:
        return read(base.subject, only)
    except NothingFound:
        if not base.may_be_empty:
            raise
        return []
    except NothingMatches:
        patterns = patterns_for_base(base.subject, new, only, scheme, reading)
        return read(base.subject, patterns) if patterns else []


def repeating(run: Run, command: str) -> Run:
    """`pqrig run` would judge the revision by its own terms, and so might not fail."""
    checks = (
        each.model_copy(update={"repeat": command}) if each.status is Status.FAIL else each
        for each in run.checks
    )
    provenance = run.provenance.model_copy(update={"command": command})
    return run.model_copy(update={"checks": tuple(checks), "provenance": provenance})
