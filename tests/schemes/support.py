import pytest
from pqrig.runner.host import machine
from pqrig.runner.sources import bundled

TARGETS = {"x86": "x86", "m4": "m4-sim"}

COSTLY = {"haetae": "avx2", "hawk": "avx2", "ml-dsa": "avx2"}
"""Families with many operations, and the one implementation of each that is tested quickly."""
ON_SMALL_BOARD = {"haetae", "hawk"}
"""Costly families that fit it in every set. Their buffers are small there too."""


def placements(family=None, *, quick=True, many_builds=False):
    """Each bundled implementation with each target that runs it.

    Only a family's first set is quick, unless its keys are slow, and portable code only on the
    host. With `many_builds`, a costly family gives only its first set.
    """
    first_sets, found = {}, []
    for each in bundled.implementations():
        first = first_sets.setdefault(each.scheme.family, each.scheme.name) == each.scheme.name
        if family not in (None, each.scheme.family) or set(each.requires) - machine.features():
            continue
        costly = each.scheme.family in COSTLY or each.scheme.slow_keys
        if costly and many_builds and not first:
            continue
        for architecture in [each.architecture] if each.architecture else TARGETS:
            is_quick = quick and first and architecture == (each.architecture or "x86")
            is_quick &= not each.scheme.slow_keys
            is_quick &= COSTLY.get(each.scheme.family, each.name) == each.name
            target, marks = TARGETS[architecture], () if is_quick else pytest.mark.slow
            target += ":stm32f407" * (each.scheme.family in ON_SMALL_BOARD and architecture == "m4")
            is_large = each.large or each.scheme.name == "squirrels-V"  # its key exceeds the flash
            target += ":large" * (is_large and architecture == "m4")
            found.append(pytest.param(each, target, marks=marks, id=f"{each.label} on {target}"))
    return found
