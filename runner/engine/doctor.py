"""What works on this machine, found by trying it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from ...core.errors import PqrigError
from ..build.child import Limits
from ..build.platform import Flavour
from ..build.sandbox import Sandbox
from ..build.toolchain import find_toolchain
from ..harness.target import Target
from ..hil import openocd
from ..hil.lab import read_lab
from ..hil.probe_status import probe_problem
from ..host import machine
from . import self_test
from .rig import Rig

_SANDBOX_REMEDY = (
    "apt install bubblewrap (0.8 or later), and let it make user namespaces: on Ubuntu that takes "
    "an AppArmor profile, and in a container a seccomp profile. Bundled schemes run without it."
)


@dataclass(frozen=True)
class Diagnosis:
    name: str
    works: bool
    detail: str
    remedy: str = ""
    essential: bool = False


def diagnose() -> Iterator[Diagnosis]:
    with closing(Sandbox(Limits())) as sandbox:
        problem = sandbox.problem()
    yield Diagnosis("sandbox", not problem, problem or "bubblewrap", _SANDBOX_REMEDY)
    with closing(Sandbox(Limits(), confined=not problem)) as sandbox:
        rig = Rig(sandbox, waits=False)
        targets = list(_targets(rig))
        nothing_runs = not any(target.works for target in targets)
        yield from (Diagnosis(t.name, t.works, t.detail, essential=nothing_runs) for t in targets)
        yield _openocd()
        if targets[0].works:
            yield from _compilers(rig, rig.host)
            yield from _host(rig, rig.host)


def _targets(rig: Rig) -> Iterator[Diagnosis]:
    boards = read_lab().boards.values()
    for name, target in rig.targets.items():
        # A call would take a board out of service for a probe that is merely unplugged.
        probes = [probe_problem(board) for board in boards if board.target == name]
        problem = next(filter(None, probes), None) or self_test.problem(rig, target)
        yield Diagnosis(f"target {name}", not problem, problem or target.environment().machine)


def _openocd() -> Diagnosis:
    remedy = "for boards, real or virtual: apt install openocd (0.12 or later)"
    try:
        with openocd.start([], openocd.new_log(), step_seconds=30) as process:
            return Diagnosis("OpenOCD", True, process.version())
    except PqrigError as error:
        return Diagnosis("OpenOCD", False, str(error), remedy)


def _compilers(rig: Rig, host: Target) -> Iterator[Diagnosis]:
    for name, runtime in (("gcc", "libasan and libubsan"), ("clang", "libclang-rt-dev")):
        try:
            version = find_toolchain(name).version
        except PqrigError as error:
            yield Diagnosis(name, False, str(error), f"apt install {name}")
            continue
        problem = self_test.problem(rig, host, compiler=name)
        yield Diagnosis(name, not problem, problem or version)
        if not problem:
            problem = self_test.problem(rig, host, Flavour.SANITIZED, name)
            detail = problem or "ASan, UBSan"
            yield Diagnosis(f"{name} sanitizers", not problem, detail, f"install {runtime}")


def _host(rig: Rig, target: Target) -> Iterator[Diagnosis]:
    counter, conditions = target.environment().counter, target.conditions()
    avx2 = "avx2" in machine.features()
    yield Diagnosis("AVX2", avx2, "avx2 implementations " + ("run" if avx2 else "are skipped"))
    problem = self_test.problem(rig, target, Flavour.TRACED)
    yield Diagnosis("Valgrind", not problem, problem or "it found a known leak, for job taint")
    yield Diagnosis(
        "libcpucycles",
        counter.startswith("libcpucycles"),
        f"the counter is {counter}",
        "apt install libcpucycles1 (Debian 13 or later), or name the library in PQRIG_CPUCYCLES",
    )
    yield Diagnosis(
        "core cycles",
        target.unit == "cycles",
        f"figures are in {target.unit}",
        "sysctl kernel.perf_event_paranoid=2, on a machine that shows its performance counters",
    )
    yield Diagnosis(
        "steady clock",
        (conditions["governor"], conditions["turbo"]) == ("performance", "off"),
        f"governor {conditions['governor']}, turbo {conditions['turbo']}",
        "for figures to publish, set the performance governor and turn turbo off",
    )
