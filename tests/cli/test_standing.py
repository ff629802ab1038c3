"""A scheme's standing goes wherever its name does."""

import pytest
from driver import QUICK, pqrig
from families import family


@pytest.mark.slow
def test_every_command_that_names_a_scheme_gives_its_standing(tmp_path):
    folder = family(tmp_path)
    ref, fast = folder / "ref", folder / "fast"
    flame = tmp_path / "flame.svg"

    assert "broken" in pqrig("list", folder).out
    assert "(broken)" in pqrig("run", ref, "--target", "x86", "--jobs", "build").out.splitlines()[0]
    assert "broken" in pqrig("show").out
    compared = pqrig("compare", ref, fast, "--target", "x86", "--samples", 10, *QUICK).out
    assert ["(broken)" in row for row in compared.splitlines() if row[:3] in ("A  ", "B  ")] == [
        True,
        True,
    ]
    profiled = pqrig("profile", ref, "--op", "sign", "--samples", 1, "--flame", flame).out
    assert "(broken)" in profiled.splitlines()[0]
    assert "(broken)" in flame.read_text()
