"""Building the plain image, and nothing more."""

from ...core.catalog import BUILD
from ...core.request import Request
from ...core.results import Run
from ..build.image import Image
from ..jobs.context import Progress
from .evaluate import Evaluation
from .rig import Rig, RunSpec


def build(
    rig: Rig, spec: RunSpec, request: Request, progress: Progress, command: str
) -> tuple[Run, Image | None]:
    """There is an image only if the run passed."""
    with Evaluation(rig, spec, request, progress) as evaluation:
        evaluation.run_job(BUILD)
        image = evaluation.context.image() if evaluation.is_sound else None
        return evaluation.record(command), image
