"""From a source folder to runs. These names are all that it takes to plan and make runs.

Imports run one way: worker, engine, jobs and survey, hil, host and sim, firmware, harness, build,
sources.
"""

# ruff: noqa: F401
# pyright: reportUnusedImport=false
from .engine.baseline import extend_baseline, traced_sites
from .engine.code_size import code_sizes
from .engine.compare import compare
from .engine.evaluate import evaluate
from .engine.gate.plan import plan_gate
from .engine.interleave import Timing, time_together
from .engine.plan import plan, plan_together
from .engine.profile import PROFILE_CHECK, Profiled, profile
from .engine.rig import Rig, RunSpec, open_rig
from .jobs.context import Progress
from .jobs.kat import require_readable_vectors
from .jobs.leak_sites import LeakSite
from .sources.description import Implementation
from .sources.discovery import Reading
from .sources.subjects import resolve_all, resolve_one
from .survey.surveyor import SandboxedSurveyor
