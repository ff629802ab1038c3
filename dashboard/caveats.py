"""What a reader must know of some figures, to be said above them."""

from collections.abc import Iterable, Iterator
from functools import cache

from ..core.current import is_other_version
from ..core.ranking import LeaderboardEntry
from ..core.results import BUNDLED_OWNER, Run
from ..runner.sources import bundled
from ..runner.sources.description import Implementation

NOT_CHECKED = "These figures are published ones. pqrig has neither measured nor checked this code."


def of_run(run: Run) -> Iterator[str]:
    """A note's message is empty for those who may not read it."""
    if run.provenance.environment.basis == "published":
        yield NOT_CHECKED
        return
    if is_other_version(run):
        yield f"It is of another version of {run.scheme}, and is not ranked."
    notes = (finding for check in run.checks for finding in check.findings)
    noted = [note.message for note in notes if note.kind in ("caveat", "no room") and note.message]
    known = _bundled(run.scheme, run.implementation, run.provenance.owner)
    yield from noted or (caveat for _, caveat in known)


def of_standings(standings: Iterable[LeaderboardEntry]) -> list[str]:
    """Each once, after the name of the family, the set or the implementation that it is about."""
    subjects = {(s.scheme.parameter_set, s.implementation, s.owner) for s in standings}
    return sorted({f"{name}: {caveat}" for each in subjects for name, caveat in _bundled(*each)})


def _bundled(parameter_set: str, implementation: str, owner: str) -> Iterator[tuple[str, str]]:
    if code := _by_set().get(parameter_set):
        scheme = next(iter(code.values())).scheme
        said = [(scheme.family, scheme.caveat), (scheme.name, scheme.parameters.caveat)]
        if owner == BUNDLED_OWNER and implementation in code:
            said.append((code[implementation].label, code[implementation].caveat))
        yield from ((name, " ".join(caveat.split())) for name, caveat in said if caveat)


@cache
def _by_set() -> dict[str, dict[str, Implementation]]:
    found: dict[str, dict[str, Implementation]] = {}
    for each in bundled.implementations():
        found.setdefault(each.scheme.name, {})[each.name] = each
    return found
