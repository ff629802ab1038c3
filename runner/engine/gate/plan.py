"""Which runs a gate makes: one wherever the base or the revision would have one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ....core.pairing import pairs
from ....core.request import Request
from ....core.results import Run
from ....core.service.tasks import Thresholds
from ...jobs.context import Progress
from ...sources.description import Implementation
from ...sources.listing import outline
from ..plan import plan
from ..rig import Rig, RunSpec
from .verdict import gate, vanished


@dataclass(frozen=True)
class Gated:
    spec: RunSpec
    base: Implementation | None
    has_vanished: bool = False
    """Then `spec` is of the base."""

    def run(self, rig: Rig, request: Request, thresholds: Thresholds, progress: Progress) -> Run:
        if self.has_vanished:
            return vanished(rig, self.spec, request, thresholds)
        return gate(rig, self.spec, self.base, request, thresholds, progress)


def plan_gate(
    rig: Rig, bases: Sequence[Implementation], news: Sequence[Implementation], request: Request
) -> Iterator[Gated]:
    of_bases, of_news = (plan(rig, side, request) if side else [] for side in (bases, news))

    def specs_of(code: Implementation, specs: Sequence[RunSpec]) -> list[RunSpec]:
        return [each for each in specs if each.implementation.arguments == code.arguments]

    for b, n in pairs([*map(outline, bases)], [*map(outline, news)]):
        base = None if b is None else bases[b]
        earlier = specs_of(base, of_bases) if base else []
        if n is None:
            yield from (Gated(spec, base, has_vanished=True) for spec in earlier[:1])
            continue
        own = specs_of(news[n], of_news)
        builds = [(spec.target, spec.options) for spec in own]
        own += (
            replace(spec, implementation=news[n])
            for spec in earlier
            if not spec.skip_reason and (spec.target, spec.options) not in builds
        )
        yield from (Gated(spec, base) for spec in own)
