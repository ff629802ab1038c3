"""What each operation links, by function."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...core.catalog import BUILD
from ...core.request import Request
from ...core.results import Run
from ..jobs.context import Progress
from .evaluate import Evaluation
from .rig import Rig, RunSpec


@dataclass(frozen=True)
class CodeSizes:
    run: Run
    by_operation: Mapping[str, Mapping[str, int]]
    """Bytes of flash by symbol, the largest first. Empty unless the run passed."""


def code_sizes(
    rig: Rig, spec: RunSpec, request: Request, progress: Progress, command: str
) -> CodeSizes:
    found: dict[str, dict[str, int]] = {}

    def link() -> None:
        namespace = spec.implementation.api.namespace
        for operation, linked in evaluation.context.linked_alone().items():
            found[operation] = linked.flash_by_symbol(namespace)

    with Evaluation(rig, spec, request, progress) as evaluation:
        evaluation.run_job(BUILD)
        if evaluation.is_sound:
            evaluation.attempt(BUILD.name, link)
        return CodeSizes(evaluation.record(command), found)
