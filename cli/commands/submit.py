"""`pqrig submit`."""

import re
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from typer import Argument, Option

from ...core.errors import InputError, PqrigError, RigError
from ...core.model import validate
from ...core.request import CommonOptions, Request
from ...core.service.tasks import Submission, SubmitOptions
from ...runner.sources import bundled
from ...runner.sources.discovery import Reading
from ...runner.sources.packing import pack
from ...runner.sources.subjects import is_path, require_unambiguous, unknown_name
from .. import options, run_output, terminal
from ..checkout import Paths, open_base
from ..client import Client
from ..gating import Gating, of_base, repeating, takes_gating

_POLL_SECONDS = 0.5

_Origin = Annotated[str | None, Option(metavar="TEXT", help="Recorded with the results.")]


@options.takes_request(*options.MATRIX, "jobs", *options.SAMPLING, "cases")
@takes_gating
@options.takes_building
def command(
    request: Request,
    building: options.Building,
    gating: Gating,
    subject: Annotated[
        str, Argument(metavar="SUBJECT", help="A folder or archive; for an admin, a bundled name.")
    ],
    wait: Annotated[bool, Option("--wait", help="Follow it, and exit as `run` does.")] = False,
    base: Annotated[
        str | None, Option(metavar="BASE", help="Compare it with this base, as `gate` does.")
    ] = None,
    record: Annotated[
        bool, Option("--record", help="With --base, also submit it for the leaderboard.")
    ] = False,
    private: Annotated[bool, Option("--private", help="Hide the results from others.")] = False,
    repository: _Origin = None,
    branch: _Origin = None,
    commit: _Origin = None,
    key: Annotated[
        str | None, Option(metavar="TEXT", help="Submitting again with this key adds nothing.")
    ] = None,
    patience: Annotated[
        float,
        Option(metavar="SECONDS", min=0, help="How long to wait for an absent runner or service."),
    ] = 600,
    only: options.Only = None,
    scheme: options.Scheme = None,
    json: options.Json = False,
) -> None:
    if gating.outputs and not wait:
        raise InputError("--junit, --summary, --sarif and --benchmarks need --wait")
    if key and not re.fullmatch(r"[!-~]{1,190}" if record else r"[!-~]{1,200}", key):
        raise InputError(
            f"--key takes up to {190 if record else 200} ASCII characters, without spaces"
        )
    require_unambiguous(subject)
    if not is_path(subject) and (base or not bundled.matching(subject)):
        raise InputError("--base needs a folder to go with it") if base else unknown_name(subject)
    with closing(Client(patience)) as client:
        packages = (
            [pack(Path(subject), only or [], scheme, building.options)] if is_path(subject) else []
        )
        wanted = request.model_dump(include=set(CommonOptions.model_fields)) | {
            "bundled": None if packages else subject,
            "only": packages[0].only if packages else only or (),
            "scheme": scheme,
            "source": building.options,
            "repository": repository or None,
            "branch": branch or None,
            "commit": commit or None,
            "private": private,
        }
        order = plain = validate(SubmitOptions, wanted, "the options")
        if base:
            with open_base(base, subject, building.description) as earlier:
                options_of_base = replace(building, description=earlier.description).options
                bases = of_base(
                    earlier,
                    subject,
                    only or [],
                    scheme,
                    Reading(options_of_base),
                    lambda path, patterns: [pack(Path(path), patterns, scheme, options_of_base)],
                )
            base, packages = earlier.argument, [*packages, *bases]
            wanted |= {"thresholds": gating.thresholds, "proposal": not bases}
            wanted |= {"base_only": bases[0].only} if bases else {}
            wanted |= {"base_source": options_of_base} if options_of_base != order.source else {}
            if bases or not record:
                order = validate(SubmitOptions, wanted, "the options")
        submission = client.submit(order, packages, key)
        if record and order is not plain:
            recorded = client.submit(plain, packages[:1], key and f"{key}-recorded")
            terminal.note(f"submission {recorded.id} records it")
        terminal.note(f"submission {submission.id}")
        if not wait:
            if json:
                terminal.print_json(submission=submission)
            else:
                for task in submission.tasks:
                    terminal.line(f"{task.label} on {task.target}: {task.activity or task.state}")
            return
        submission = _follow(client, submission, patience)
        runs = client.runs(submission)

    paths = Paths(subject)
    if base:
        further = [*options.selection(only, scheme), *building.reading(False).arguments()]
        runs = [
            repeating(paths.localised(run), gating.command(base, subject, run, request, further))
            for run in runs
        ]
    problems = [
        f"{task.label} on {task.target}: {task.problem.message if task.problem else task.state}"
        for task in submission.tasks
        if task.state != "done"
    ]
    run_output.print_outcome(runs, json, submission=submission)
    for problem in problems:
        terminal.note(f"pqrig: {problem}")
    gating.write(runs, paths, problems, client.address)
    raise typer.Exit(submission.exit_status or 0)


def _follow(client: Client, submission: Submission, patience: float) -> Submission:
    """If nobody is left to wait for it, it is cancelled."""
    printed, attended = dict[str, int](), time.monotonic()
    try:
        with terminal.progress_bar("waiting") as progress:
            while True:
                for task in submission.tasks:
                    lines = task.log.splitlines()
                    for line in lines[printed.get(task.id, 0) :]:
                        terminal.note(f"{task.label} on {task.target}: {line}")
                    if task.unattended and task.id not in printed:
                        terminal.note(f"{task.label}: {task.activity}")
                    printed[task.id] = len(lines)
                if submission.exit_status is not None:
                    return submission
                stranded = [task for task in submission.tasks if task.unattended]
                if not stranded:
                    attended = time.monotonic()
                elif time.monotonic() - attended > patience:
                    raise RigError(f"{stranded[0].activity}; cancelled after {patience:g} s")
                activity = next((t.activity for t in submission.tasks if t.activity), "queued")
                progress(activity, fmean(task.progress for task in submission.tasks))
                time.sleep(_POLL_SECONDS)
                submission = client.submission(submission.id)
    except BaseException:
        with suppress(PqrigError):
            client.cancel(submission.id)
        raise
