"""Mutate a family's `ref`, and report which mutants a default run kills.

    python -m tools.mutants FAMILY [--target m4-sim]

FAMILY.toml, beside this file, names the functions and explains each survivor. The exit status is 1
if a survivor is not explained there, or if an explained one is killed.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pqrig.core.catalog import BUILD, JOBS, KAT
from pqrig.core.model import Record, read_toml
from pqrig.core.request import Request
from pqrig.core.results import LOCAL_OWNER, Status
from pqrig.runner.build.elf import section_content
from pqrig.runner.engine.evaluate import Evaluation
from pqrig.runner.engine.rig import Rig, RunSpec, open_rig
from pqrig.runner.harness.target import Target
from pqrig.runner.jobs import kat_crafted
from pqrig.runner.jobs.context import no_progress
from pqrig.runner.sources import bundled
from pqrig.runner.sources.description import Implementation
from pqrig.runner.sources.tree import Tree

from .operators import Mutant, mutants


class Scope(Record):
    set: str
    timeout: float = 2
    """Seconds for one call, since some mutants never return."""
    bounds: tuple[str, ...] = ()
    functions: Mapping[str, tuple[str, ...]]
    """By file: the verifier, the decoders and the rejection tests."""
    equivalent: Mapping[str, str] = {}
    """By mutant, why no input can tell it from the original. These do not count."""
    survivors: Mapping[str, str] = {}
    """By mutant, why the inputs that tell it from the original are out of reach."""
    memory_faults: Mapping[str, str] = {}
    """By mutant, a fault that only guard pages or sanitizers see, and so not the Cortex-M4."""


def read_scope(family: str) -> Scope:
    path = Path(__file__).with_name(f"{family}.toml")
    return read_toml(Scope, path.read_bytes(), path.name)


def mutants_of(scope: Scope) -> Iterator[Mutant]:
    tree = bundled.matching(f"{scope.set}/ref")[0].code.tree
    for file, functions in scope.functions.items():
        yield from mutants(file, tree[file], functions, scope.bounds)


def as_submitted(scope: Scope, target: Target, mutant: Mutant | None) -> Implementation:
    """Where `ref` does not fit the target, it offers what the family's code for the target does."""
    every = bundled.of_set(scope.set)
    model = next(each for each in every if each.is_for(target.traits.cpu))
    reference = model.reference or model
    changes = {mutant.file: mutant.source} if mutant else {}
    code = replace(reference.code, tree=Tree({**reference.code.tree, **changes}))
    return replace(model, owner=LOCAL_OWNER, code=code, reference=reference, constant_time=None)


def try_mutant(
    rig: Rig, spec: RunSpec, request: Request, original: list[bytes]
) -> tuple[str, list[bytes]]:
    """Its fate, and its machine code. The parts of a run go cheapest first, until one objects."""
    with Evaluation(rig, spec, request, no_progress) as evaluation:
        evaluation.run_job(BUILD)
        if not evaluation.is_sound:
            return "does not compile", []
        context = evaluation.context
        code = [section_content(context.image().elf, name) for name in (".text", ".rodata")]
        if code == original:
            return "compiles to the same code", code

        def crafted_cases() -> None:
            kat_crafted.run(context, None)

        evaluation.attempt(KAT.name, crafted_cases)
        for job in reversed(JOBS):
            if job.establishes == "correctness" and evaluation.is_sound:
                evaluation.run_job(job)
        for job, outcome in evaluation.outcomes.items():
            if outcome.status is Status.ERROR:
                sys.exit(outcome.detail)
            if outcome.status is not Status.PASS:
                return f"killed by {job}: {outcome.detail}", code
        return "survives", code


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument("family")
    parser.add_argument("--target", default="x86")
    parser.add_argument("--match", default="", metavar="REGEX", help="only mutants of such names")
    parser.add_argument("--list", action="store_true", help="print their names, and run nothing")
    parser.add_argument(
        "--quick", action="store_true", help="count the explained survivors without running them"
    )
    arguments = parser.parse_args()
    scope = read_scope(arguments.family)
    chosen = [each for each in mutants_of(scope) if re.search(arguments.match, each.name)]
    if arguments.list:
        print("\n".join(each.name for each in chosen))
        return 0

    tally, request = Counter[str](), Request(timeout=scope.timeout)
    with open_rig([]) as rig:
        target = rig.target(arguments.target)
        unchanged = RunSpec(as_submitted(scope, target, None), target)
        fate, original = try_mutant(rig, unchanged, request, [])
        if fate != "survives":
            sys.exit(f"the code without a mutation: {fate}")
        for mutant in chosen:
            if mutant.name in scope.equivalent:
                tally["equivalent"] += 1
                continue
            if arguments.quick and mutant.name in scope.survivors:
                tally["survived"] += 1
                continue
            spec = RunSpec(as_submitted(scope, target, mutant), target)
            fate, _ = try_mutant(rig, spec, request, original)
            is_unseen = not target.platform(spec.implementation).sanitizers
            explained = mutant.name in scope.survivors or (
                is_unseen and mutant.name in scope.memory_faults
            )
            if fate.startswith("killed"):
                tally.update(["killed", "stale"] if explained else ["killed"])
            elif fate == "survives":
                tally.update(["survived"] if explained else ["survived", "unexplained"])
            print(f"{mutant.name}\n    {fate}{' (explained)' if explained else ''}", flush=True)
    counted = tally["killed"] + tally["survived"]
    print(
        f"{scope.set} on {target.name}: {tally['killed']} of {counted} killed; "
        f"{tally['unexplained']} survivors unexplained; {tally['equivalent']} more are equivalent"
    )
    return int(bool(tally["unexplained"] or tally["stale"]))


if __name__ == "__main__":
    sys.exit(main())
