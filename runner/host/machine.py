"""What this host is, and the state that it is in."""

import hashlib
import os
import platform
import re
import sys
from functools import cache
from pathlib import Path

import psutil

_CPU = Path("/sys/devices/system/cpu")
_EFFICIENCY_CORES = Path("/sys/devices/cpu_atom/cpus")
"""Exists only on Intel's hybrid processors."""


def _read(path: Path) -> str | None:
    try:
        return path.read_text().strip()
    except OSError:
        return None


@cache
def _cpuinfo(field: str) -> str:
    found = re.search(rf"^{field}\s*:(.*)", _read(Path("/proc/cpuinfo")) or "", re.M)
    return " ".join(found[1].split()) if found else ""


def is_x86_linux() -> bool:
    return sys.platform == "linux" and platform.machine() == "x86_64"


def features() -> frozenset[str]:
    return frozenset(_cpuinfo("flags").split())


def description() -> str:
    """The processor, and a tag that tells two hosts apart without naming either."""
    identity = f"pqrig {_read(Path('/etc/machine-id')) or platform.node()}"
    model = f"family {_cpuinfo('cpu family')} model {_cpuinfo('model')}"
    if not is_x86_linux():
        model = platform.machine()
    elif os.sched_getaffinity(0) <= _efficiency_cores():
        model += ", efficiency cores"
    tag = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return f"{_cpuinfo('model name') or 'unknown processor'} ({model}), host {tag}"


def _efficiency_cores() -> set[int]:
    spans = re.findall(r"(\d+)(?:-(\d+))?", _read(_EFFICIENCY_CORES) or "")
    return {core for first, last in spans for core in range(int(first), int(last or first) + 1)}


def quietest_core() -> int:
    """The least busy of the fastest kind of core that this process may use."""
    load = psutil.cpu_percent(interval=0.05, percpu=True)

    def merit(core: int) -> tuple[int, float, int]:
        # Efficiency cores are far slower; favoured cores of one kind differ by less than this.
        kilohertz = int(_read(_CPU / f"cpu{core}/cpufreq/cpuinfo_max_freq") or 0)
        return kilohertz // 500_000, -load[core] if core < len(load) else 0, core

    allowed = os.sched_getaffinity(0)
    return max(allowed - _efficiency_cores() or allowed, key=merit)


def governor(core: int) -> str:
    return _read(_CPU / f"cpu{core}/cpufreq/scaling_governor") or "unknown"


def turbo() -> str:
    if (disabled := _read(_CPU / "intel_pstate/no_turbo")) is not None:
        return "off" if disabled == "1" else "on"
    return {"1": "on", "0": "off"}.get(_read(_CPU / "cpufreq/boost") or "", "unknown")
