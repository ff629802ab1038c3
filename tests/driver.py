"""Running pqrig from tests: the command line in this process, or as a process of its own."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
from pqrig.cli.main import main
from pqrig.core.request import Request
from pqrig.core.results import Run
from pqrig.runner.build.child import Limits
from pqrig.runner.engine.evaluate import evaluate
from pqrig.runner.engine.plan import plan
from pqrig.runner.engine.rig import open_rig
from pqrig.runner.sources.subjects import resolve_all

PROGRAM = str(Path(sys.executable).parent / "pqrig")
QUICK = ("--budget", "0.05")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def document(self):
        return json.loads(self.out)

    @property
    def runs(self):
        return [Run.model_validate(run) for run in self.document["runs"]]

    @property
    def run(self):
        (run,) = self.runs
        return run


def pqrig(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "argv", ["pqrig", *map(str, arguments)]),
        mock.patch("signal.signal"),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return Result(int(ending.value.code or 0), out.getvalue(), err.getvalue())


def spawned(*arguments, **options):
    command = [PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def run_json(subject, jobs, *more, target="x86"):
    return pqrig("run", subject, "--target", target, "--jobs", jobs, *QUICK, *more, "--json")


def check_of(subject, job, *more, target="x86"):
    """The one job's check, once the build has passed."""
    result = run_json(subject, job, *more, target=target)
    assert result.out, result.err
    assert result.run.check("build").status == "pass", result.run.check("build")
    return result.run.check(job)


def kinds(check, severity="failure"):
    return {finding.kind for finding in check.findings if finding.severity == severity}


def evaluate_with_limits(subject, jobs, **limits):
    implementations = resolve_all([str(subject)], [], None)
    with open_rig(implementations, Limits(**limits)) as rig:
        request = Request(targets=["x86"], jobs=jobs, budget=0.05, samples=2, timeout=20)
        (spec,) = plan(rig, implementations, request)
        return evaluate(rig, spec, request, lambda *_: None)


def vectors_folder(*parts):
    if not (folder := os.environ.get("PQRIG_VECTORS")):
        pytest.skip("needs the authors' vector files: name their folder in PQRIG_VECTORS")
    return Path(folder, *parts)
