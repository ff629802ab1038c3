"""calibration.json: inputs on which a dozen timings give a bundled set's long-run means."""

from collections.abc import Mapping

from .estimate import Guide, LongRun, Work
from .model import Record

SEED = 0xCA11B
"""From which the inputs derive, whatever the run's own seed is."""
BLOCK = 12
"""Each so many inputs have about the distribution of work that the long run has."""


class CalibratedOperation(Record):
    long_run: LongRun
    work: tuple[Work, ...]
    """Of each input."""


class Calibration(Record):
    inputs: tuple[int, ...]
    """Their indices, block by block."""
    reuses_keys: bool
    operations: Mapping[str, CalibratedOperation]
    """Those whose work varies."""
    outputs: str
    """A digest of what the reference makes of the first block, to show that this is current."""

    def positions(self, seed: int) -> list[int]:
        """A run's seed chooses the block to begin with."""
        count = len(self.inputs)
        return [(seed * BLOCK + at) % count for at in range(count)]

    def guide(self, operation: str, seed: int) -> Guide | None:
        known = self.operations.get(operation)
        return known and Guide(known.long_run, [known.work[at] for at in self.positions(seed)])
