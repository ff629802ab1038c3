"""Verdicts that the base reached, and the revision did not."""

from collections.abc import Iterator

from ....core import catalog
from ....core.catalog import BUILD, TAINT, FindingKind
from ....core.results import Check, Finding, Run, Status
from ...jobs.context import JobContext
from .objection import Objection

_LIMITS = (
    FindingKind.SANITIZERS,
    FindingKind.NOT_CONSTANT_TIME,
    FindingKind.VERSION,
    FindingKind.BUILD,
)
"""Notes of these kinds say what a pass leaves out."""


def in_question(run: Run) -> list[str]:
    """The jobs in which the base may have done better. It need not run the others."""
    return [c.job for c in run.checks if c.status is not Status.PASS or _limits(c)]


def lost(before: Run, after: Run) -> Iterator[Objection]:
    for new in after.checks:
        if not (old := before.check(new.job)):
            continue
        if old.status is Status.PASS and new.status is Status.SKIPPED:
            message = f"the base passes {new.job}, and the revision skips it: {new.detail}"
            yield Objection("checks", FindingKind.LOST_CHECK, message)
            if new.job == BUILD.name:
                return
        elif old.status is Status.PASS:
            limits, known = _limits(new), _limits(old)
            for key in (key for key in limits if key not in known):
                message = f"{new.job} covers less than in the base: {limits[key].message}"
                yield Objection("checks", FindingKind.LOST_CHECK, message, limits[key].operation)
        if new.job == TAINT.name and new.status is Status.INCONCLUSIVE:
            yield from _new_leaks(old, new, catalog.target(after.target))


def replaced_hashing(base: JobContext, new: JobContext) -> Iterator[Objection]:
    """pqrig's hash functions take the place of those that are not found, and hide any fault."""
    before, after = _of_our_library(base), _of_our_library(new)
    replaced = after & (base.image().cross_file_calls - before) if before else after
    if replaced:
        message = (
            f"the base has its own {min(replaced)}, but the revision is linked with pqrig's, "
            "so its own hashing is neither checked nor measured"
        )
        yield Objection("checks", FindingKind.LOST_CHECK, message)


def _of_our_library(context: JobContext) -> set[str]:
    has_own = context.target.traits.cpu.name in context.implementation.own_hash
    is_ours = context.recipe.options.bundled_hash or not has_own
    return set(context.image().hash_functions if is_ours else ())


def _limits(check: Check) -> dict[tuple[str, str | None], Finding]:
    return {(f.kind, f.operation): f for f in check.findings if f.kind in _LIMITS}


def _new_leaks(old: Check, new: Check, target: catalog.TargetTraits) -> Iterator[Objection]:
    """Memcheck cannot tell whether a division had a secret operand, so that stays in doubt."""
    proven = [FindingKind.BRANCH, FindingKind.ADDRESS]
    proven += [] if target.cpu.is_host else [FindingKind.DIVISION]
    known = {(f.kind, f.location.function) for f in old.findings if f.location}
    was_traced = old.status is Status.PASS or known
    for each in new.findings if was_traced else ():
        place, is_open = each.location, each.kind in proven and each.severity == "review"
        if place and is_open and (each.kind, place.function) not in known:
            message = f"a new leak: {each.message}"
            yield Objection("waivers", FindingKind.LEAK, message, each.operation, place)
