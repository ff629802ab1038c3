"""One task, in a process of its own that knows nothing of the database.

It reads `assignment.json` and the archives in the folder that it is given, prints a line of JSON
for each step, and leaves `delivery.json`. It ends when its standard input does.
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
from ...core.service.tasks import SourceRef, TaskError, TaskResult, TaskSpec
from ..engine.evaluate import evaluate
from ..engine.gate import gate
from ..engine.plan import plan
from ..engine.rig import open_rig
from ..sources.description import Implementation
from ..sources.discovery import bind_reference
from ..sources.packing import Package
from ..sources.subjects import resolve_one

ASSIGNMENT, DELIVERY = "assignment.json", "delivery.json"


def _tell(**step: object) -> None:
    print(json.dumps(step), flush=True)


def _resolve(folder: Path, pick: SourceRef) -> Implementation:
    if not pick.upload:
        return resolve_one(pick.subject, [], None)
    package = Package(pick.subject, (folder / pick.upload).read_bytes(), pick.only)
    first, *others = package.implementations(pick.scheme)
    if others:
        raise InputError(f"{pick.subject} holds several implementations named {first.label}")
    return first


def _runs(folder: Path, assignment: TaskSpec) -> Iterator[Run]:
    order = assignment.order
    reference = assignment.reference and _resolve(folder, assignment.reference)

    def described(pick: SourceRef) -> Implementation:
        found = _resolve(folder, pick)
        found = bind_reference(reference, found) if reference else found
        if found.is_of_bundled_scheme:
            return found
        # A submitter does not get to call a scheme a standard.
        return replace(found, scheme=found.scheme.model_copy(update={"standing": None}))

    code = replace(described(assignment.code), owner=assignment.owner)
    base = assignment.base and described(assignment.base)
    request = order.request(assignment.target)
    assert request, "no task is made for a target that none of the compilers fits"
    # Bundled code too needs the sandbox here, so the rig is told of something untrusted.
    with open_rig([replace(code, owner="")]) as rig:
        specs = plan(rig, [code], request)
        for number, spec in enumerate(specs):

            def progress(activity: str, share: float, number: int = number) -> None:
                _tell(activity=activity, progress=(number + min(share, 1)) / len(specs))

            if assignment.is_gated:
                run = gate(rig, spec, base, request, order.thresholds, progress)
            else:
                run = evaluate(rig, spec, request, progress)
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
    assignment = TaskSpec.model_validate_json((folder / ASSIGNMENT).read_bytes())
    try:
        delivery = TaskResult(runs=tuple(map(FullRun.of, _runs(folder, assignment))))
    except (PqrigError, OSError) as error:
        status = error.status if isinstance(error, PqrigError) else ExitStatus.RIG_FAILED
        delivery = TaskResult(problem=TaskError(message=str(error), status=status))
    (folder / DELIVERY).write_text(delivery.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
