"""Time the simulator: `python -m tools.simulator_benchmark OPERATION:SUBJECT[:ONLY]...`.

It prints millions of instructions for each CPU second of the simulator's process, as the median of
some rounds. Each round starts a new process, and repeats one call of the operation in it. Other
builds of the simulator take turns with this one, and must count the same.
"""

import argparse
import statistics
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
from pqrig.core.request import Request
from pqrig.runner.engine.rig import RunSpec, open_rig
from pqrig.runner.firmware.functions import functions_of
from pqrig.runner.harness.mailbox import Exchange
from pqrig.runner.harness.target import Call
from pqrig.runner.jobs.inputs import InputGenerator, SampleId
from pqrig.runner.sim.program import Program
from pqrig.runner.sim.target import SimTarget
from pqrig.runner.sources.subjects import resolve_one


def measure(program: Program, call: Call, least: int, profile: bool) -> tuple[float, object]:
    """The speed over at least so many instructions, and all that the simulator counted."""
    placement = program.placer.place(Exchange(program.image, call))
    others = psutil.Process().children(recursive=True)
    with program.boot() as chip:
        children = psutil.Process().children(recursive=True)
        (process,) = (each for each in children if each not in others and each.name() == "m4sim")
        if profile:
            chip.machine.start_profile(functions_of(program.image), detailed=False)
        ending, instructions = chip.boot, chip.boot.instructions
        while instructions < least:
            chip.restore()
            chip.post(placement)
            ending = chip.run(program.instruction_limit)
            if not ending.is_ready:
                raise SystemExit(f"the call did not return: {ending.stop}")
            instructions += ending.instructions
        seconds = sum(process.cpu_times()[:2])
        ram = chip.machine.read(placement.start, placement.end - placement.start)
        return instructions / seconds / 1e6, (ending.stop, ending.stack_low, ram)


def speeds(name: str, arguments: argparse.Namespace) -> list[float]:
    operation, subject, *only = name.split(":")
    implementation = resolve_one(subject, only, None)
    with open_rig([implementation]) as rig:
        target = rig.target(arguments.target)
        assert isinstance(target, SimTarget)
        with closing(rig.context(RunSpec(implementation, target), Request())) as context:
            (call,) = InputGenerator(context, 1).calls(operation, [SampleId(0)])
            ours = target.open(context.image(), context.timeout).program
            programs = [ours, *(replace(ours, simulator=p.read_bytes()) for p in arguments.against)]
            least = arguments.millions * 1_000_000
            rounds = [
                [measure(program, call, least, arguments.profile) for program in programs]
                for _ in range(arguments.rounds)
            ]
    if len({counted for each in rounds for _, counted in each}) > 1:
        raise SystemExit(f"the simulators disagree on {name}")
    return [statistics.median(speed for speed, _ in side) for side in zip(*rounds, strict=True)]


def print_row(name: str, figures: Sequence[float]) -> None:
    ours, *others = figures
    against = "".join(f"{other:8,.0f} ({ours / other:.2f} times)" for other in others)
    print(f"{ours:8,.0f}{against}  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.simulator_benchmark", description=__doc__
    )
    parser.add_argument("programs", nargs="+", help="such as verify:ml-dsa-44/m4")
    parser.add_argument(
        "--against", type=Path, action="append", default=[], help="another build's executable"
    )
    parser.add_argument("--target", default="m4-sim")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--millions", type=int, default=500, help="instructions in each round")
    parser.add_argument("--profile", action="store_true", help="profile, as job speed does")
    arguments = parser.parse_args()
    rows: list[list[float]] = []
    for name in arguments.programs:
        rows.append(speeds(name, arguments))
        print_row(name, rows[-1])
    columns = zip(*rows, strict=True)
    print_row("geometric mean", [statistics.geometric_mean(column) for column in columns])


if __name__ == "__main__":
    main()
