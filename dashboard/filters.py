"""The implementations that a visitor's choices leave, for the overview and the leaderboard."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from pydantic import Field

from ..api.context import ID
from ..core.errors import InputError
from ..core.ranking import LeaderboardEntry, Measure
from ..core.results import Status
from ..core.service.tasks import Line
from ..core.text import folded
from ..db import summaries
from ..db.summaries import EnvironmentSummary
from ..report.run_view import environment_facts
from .context import FormFields, PageContext

MEASURES: Mapping[Measure, str] = {
    "cycles": "cycles",
    "stack": "stack",
    "memory": "memory",
    "code": "code",
    "public_key": "public key",
    "verification_key": "verification key",
    "signature": "signature",
    "ciphertext": "ciphertext",
}

Size = Literal["signature", "public_key", "verification_key", "ciphertext", "code"]
SIZES: tuple[Size, ...] = get_args(Size)

_USUAL = ("keygen", "sign", "verify", "encaps", "decaps")
_AMOUNT = re.compile(r"((?:\d{1,3}(?:[,_ ]\d{3})+|\d+)(?:\.\d+)?) ?(?:([kmg])(i?))?(?:b|bytes?)?")


def amount(text: str) -> int:
    """`1,500`, `32 KiB` or `2.5M`."""
    if not (parts := _AMOUNT.fullmatch(" ".join(text.lower().split()))):
        raise InputError(f"cannot read the limit {text}; write it like 1,500 or 32 KiB or 2.5M")
    number, prefix, binary = parts.groups()
    scale = (1024 if binary else 1000) ** " kmg".index(prefix or " ")
    return int(Fraction(re.sub("[,_ ]", "", number)) * scale)


class Choices(FormFields):
    environment: str | None = Field(default=None, pattern=ID)
    operation: Line = "sign"
    level: int | None = Field(default=None, ge=1, le=5)
    """This or higher."""
    q: Line | None = None
    only: Literal["standard", "unbroken", "constant-time"] | None = None
    max_cycles: Line | None = None
    max_stack: Line | None = None
    max_memory: Line | None = None
    max_code: Line | None = None
    max_public_key: Line | None = None
    max_verification_key: Line | None = None
    max_signature: Line | None = None
    max_ciphertext: Line | None = None

    @property
    def limits(self) -> dict[Measure, int]:
        given: dict[Measure, str | None] = {m: getattr(self, f"max_{m}") for m in MEASURES}
        return {measure: amount(text) for measure, text in given.items() if text}

    def admit(self, standing: LeaderboardEntry) -> bool:
        scheme = standing.scheme
        names = f"{scheme.parameter_set}{standing.implementation}{standing.owner}"
        return (
            (self.only != "standard" or scheme.standing == "standard")
            and (self.only != "unbroken" or not is_discredited(scheme.standing))
            and (self.only != "constant-time" or verdict(standing, "taint", "dudect")[0] == "pass")
            and (scheme.level or 0) >= (self.level or 0)
            and all(folded(word) in folded(names) for word in (self.q or "").split())
        )


def is_discredited(standing: str | None) -> bool:
    return any(word in (standing or "") for word in ("broken", "withdrawn"))


def verdict(standing: LeaderboardEntry, *jobs: str) -> tuple[str, str | None, str]:
    """The worst of these jobs' verdicts, the run that gave it, and the jobs that it rests on."""
    known = {job: standing.checks[job] for job in jobs if job in standing.checks}
    for status in (Status.FAIL, Status.ERROR, Status.INCONCLUSIVE, Status.PASS):
        if found := {job: each for job, each in known.items() if each.status is status}:
            waived = status is Status.PASS and any(each.self_declared for each in found.values())
            run = next(iter(found.values())).run
            return "self-declared" if waived else status, run, ", ".join(found)
    return "not checked", None, ""


def operations_of(standings: Sequence[LeaderboardEntry]) -> list[str]:
    return in_usual_order(name.rpartition(".")[0] for each in standings for name in each.figures)


def in_usual_order(operations: Iterable[str]) -> list[str]:
    """Each once, with a scheme's own after those that all have."""
    found = dict.fromkeys(operations)
    return [name for name in dict.fromkeys([*_USUAL, *found]) if name and name in found]


def figure_rows(operations: Sequence[str]) -> list[tuple[Measure, str]]:
    """Every figure that an implementation could have. A size has no operation."""
    return [(m, name) for m in MEASURES for name in ([""] if m in SIZES else operations)]


@dataclass(frozen=True)
class Selection:
    places: Sequence[EnvironmentSummary]
    place: EnvironmentSummary
    unit: str
    operations: Sequence[str]
    operation: str
    measures: Mapping[Measure, str]
    """Those that something here has, with their names."""
    limits: Mapping[Measure, int]
    within: Sequence[LeaderboardEntry]
    beyond: Sequence[LeaderboardEntry]
    """They were chosen, but pass a limit or lack its figure."""
    unable: Sequence[LeaderboardEntry]
    """They were chosen, but have figures only of other operations."""

    @property
    def facts(self) -> dict[str, str]:
        return {"operation": self.operation, **environment_facts(self.place.target, self.place)}

    @property
    def other_operations(self) -> list[str]:
        """Those under which the `unable` are found."""
        return operations_of(self.unable)

    def heading(self, measure: Measure) -> str:
        return f"median {self.unit}" if measure == "cycles" else f"{MEASURES[measure]}, bytes"


def select(context: PageContext, choices: Choices) -> Selection | None:
    """None if nothing stands anywhere. Without a choice, in the fullest environment."""
    with context.service.store.reading() as connection:
        if not (places := summaries.environments(connection, context.caller)):
            return None
        if not (place := next((p for p in places if choices.environment in (None, p.id)), None)):
            raise InputError(f"there are no results of environment {choices.environment}")
        standings = summaries.leaderboard(connection, context.caller, place.id)
        unit = summaries.unit_of_time(connection, standings)
    operations = operations_of(standings) or [choices.operation]
    operation = choices.operation if choices.operation in operations else operations[0]
    limits, names = choices.limits, set[str]()
    within, beyond, unable = (
        list[LeaderboardEntry](),
        list[LeaderboardEntry](),
        list[LeaderboardEntry](),
    )
    for standing in filter(choices.admit, standings):
        known = standing.figures
        has_operation = any(name.startswith(f"{operation}.") for name in known)
        if not has_operation and any("." in name for name in known):
            unable.append(standing)
            continue
        names.update(known)
        figures = ((standing.figure(operation, m), limit) for m, limit in limits.items())
        fits = all(figure is not None and figure <= limit for figure, limit in figures)
        (within if fits else beyond).append(standing)
    present = {name.rpartition(".")[2] for name in names}
    measures: dict[Measure, str] = {
        m: unit if m == "cycles" else name
        for m, name in MEASURES.items()
        if m in {*present, *limits}
    }
    return Selection(
        places, place, unit, operations, operation, measures, limits, within, beyond, unable
    )
