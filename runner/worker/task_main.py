"""One task, in a process of its own that knows nothing of the database.

It reads `spec.json` and the archives in the folder that it is given, prints a line of JSON
for each step, and leaves `result.json`. It ends when its standard input does.
"""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.errors import ExitStatus, InputError, PqrigError
from ...core.results import FullRun, Run
from ...core.service.tasks import Listing, SourceRef, TaskError, TaskResult, TaskSpec
from ..engine.evaluate import evaluate
from ..engine.gate.plan import Gated
from ..engine.plan import plan
from ..engine.rig import open_rig
from ..sources.completion import bind_reference
from ..sources.description import Implementation
from ..sources.discovery import Reading
from ..sources.listing import listed
from ..sources.packing import Package
from ..sources.subjects import resolve_one
from ..survey.surveyor import SandboxedSurveyor

SPEC_FILE, RESULT_FILE = "spec.json", "result.json"


def _tell(**step: object) -> None:
    print(json.dumps(step), flush=True)


def _implementations(folder: Path, source: SourceRef) -> Iterator[Implementation]:
    if not source.upload:
        return iter([resolve_one(source.subject, [], None)])
    package = Package(source.subject, (folder / source.upload).read_bytes(), source.only)
    return package.implementations(source.scheme, Reading(source.options, SandboxedSurveyor()))


def _resolve(folder: Path, source: SourceRef) -> Implementation:
    first, *others = _implementations(folder, source)
    if others:
        raise InputError(f"{source.subject} holds several implementations named {first.label}")
    return first


def _result(folder: Path, task: TaskSpec) -> TaskResult:
    if not task.lists_for:
        return TaskResult(runs=tuple(map(FullRun.of, _runs(folder, task))))
    _tell(activity="asking its build system", progress=0)
    found, bases = (
        listed(each.subject, _implementations(folder, each)) if each else ()
        for each in (task.code, task.base)
    )
    return TaskResult(listing=Listing(found=found, bases=bases))


def _runs(folder: Path, task: TaskSpec) -> Iterator[Run]:
    options = task.order
    reference = task.reference and _resolve(folder, task.reference)

    def described(source: SourceRef) -> Implementation:
        found = _resolve(folder, source)
        found = bind_reference(reference, found) if reference else found
        if found.is_of_bundled_scheme:
            return found
        # A submitter does not get to call a scheme a standard.
        return replace(found, scheme=found.scheme.model_copy(update={"standing": None}))

    code = replace(described(task.code), owner=task.owner)
    base = task.base and described(task.base)
    request = options.request(task.target)
    assert request, "no task is made for a target that none of the compilers fits"
    # Bundled code too needs the sandbox here, so the rig is told of something untrusted.
    with open_rig([replace(code, owner="")]) as rig:
        specs = plan(rig, [code], request)[: 1 if task.has_vanished else None]
        for number, spec in enumerate(specs):

            def progress(activity: str, share: float, number: int = number) -> None:
                _tell(activity=activity, progress=(number + min(share, 1)) / len(specs))

            if task.is_gated:
                gated = Gated(spec, base, task.has_vanished)
                run = gated.run(rig, request, options.thresholds, progress)
            else:
                run = evaluate(rig, spec, request, progress)
            if run.wrong_guess:
                raise InputError(run.wrong_guess)
            verdicts = ", ".join(f"{check.job} {check.status}" for check in run.checks)
            _tell(log=f"{run.provenance.build.label}: {verdicts}")
            yield run


def _end_with_the_runner() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def main(folder: Path) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    threading.Thread(target=_end_with_the_runner, daemon=True).start()
    task = TaskSpec.model_validate_json((folder / SPEC_FILE).read_bytes())
    try:
        result = _result(folder, task)
    except (PqrigError, OSError) as error:
        status = error.status if isinstance(error, PqrigError) else ExitStatus.RIG_FAILED
        result = TaskResult(problem=TaskError(message=str(error), status=status))
    (folder / RESULT_FILE).write_text(result.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
