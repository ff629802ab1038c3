"""Counting on the host the work that portable code does on each of many inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.estimate import Work
from ..build.platform import Flavour
from .context import JobContext
from .inputs import InputGenerator, SampleId, in_small_batches

_MOST_RARE_PATHS = 6
"""Each costs the slow target two calls. The rarest share the last."""

_Counted = tuple[Work, int]
"""With the rank of the newest block that the call ran."""


def count_work(inputs: InputGenerator, operation: str, samples: Sequence[SampleId]) -> list[Work]:
    """The basic blocks of the code's own that each call runs, and its calls of hash functions."""
    return [work for work, _ in _count(inputs, operation, samples)]


def _count(inputs: InputGenerator, operation: str, samples: Sequence[SampleId]) -> list[_Counted]:
    return [
        ((result.reply.cycles, result.reply.hash_calls), result.reply.newest_block)
        for batch in in_small_batches(samples)
        for result in inputs.run(operation, batch, Flavour.COUNTED)
    ]


@dataclass(frozen=True)
class Counts:
    timed: Sequence[Work]
    common: Sequence[Work]
    """Of the long run's inputs that reach only code which the timed ones reach."""
    rare: Sequence[Mapping[int, Work]]
    """The others by their indices, grouped by the code that they reach."""


class HostCount:
    def __init__(self, context: JobContext, like: InputGenerator) -> None:
        self.context, self._inputs = context, InputGenerator(context, like.seed)
        self._inputs.reuses_keys = like.reuses_keys
        self._about: tuple[str, SampleId] | None = None
        self._counted: dict[SampleId, _Counted] = {}

    @classmethod
    def of(cls, context: JobContext, like: InputGenerator) -> "HostCount | None":
        """For this code if it is portable, or else its reference, on the inputs of `like`."""
        own = context.implementation
        code = own if own.architecture is None else own.reference
        on_host = code and context.for_portable(replace(code, reference=own.reference))
        return cls(on_host, like) if on_host and on_host.target.traits.cpu.is_host else None

    def count(self, operation: str, timed: Sequence[SampleId], length: int) -> Counts | None:
        """For a long run of this length. None if the operation is not this code's."""
        if not self.context.offers(operation) or self.context.recipe.uninstrumented:
            return None
        # The timed inputs must be a process's first, so that their blocks have the lowest ranks.
        if self._about != (operation, timed[0]) or [*self._counted][: len(timed)] != [*timed]:
            self._about, self._counted = (operation, timed[0]), {}
            self.context.restart(Flavour.COUNTED)
        long_run = [SampleId(index, timed[0].message_length) for index in range(length)]
        missing = [each for each in dict.fromkeys([*timed, *long_run]) if each not in self._counted]
        self._counted |= zip(missing, _count(self._inputs, operation, missing), strict=True)

        known = max(self._counted[each][1] for each in timed)
        common: list[Work] = []
        by_block: dict[int, dict[int, Work]] = {}
        for sample in long_run:
            work, newest = self._counted[sample]
            if newest <= known:
                common.append(work)
            else:
                by_block.setdefault(newest, {})[sample.index] = work
        rare = sorted(by_block.values(), key=len, reverse=True)
        if rest := rare[_MOST_RARE_PATHS - 1 :]:
            rare[_MOST_RARE_PATHS - 1 :] = [{i: work for each in rest for i, work in each.items()}]
        return (
            Counts([self._counted[each][0] for each in timed], common, rare) if common[1:] else None
        )
