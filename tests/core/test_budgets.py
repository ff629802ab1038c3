"""Budgets, and the pairing of a base's implementations with a revision's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core import budgets
from pqrig.core.budgets import Change, Limit
from pqrig.core.errors import InputError
from pqrig.core.model import read_toml
from pqrig.core.pairing import Outline, pairs
from pqrig.runner.sources.overrides import Overrides


def read(text):
    return read_toml(Overrides, text.encode(), "pqrig.toml").budgets


def flash(base, new):
    return Change.exact("verify", "flash", "bytes", base, new)


@pytest.mark.parametrize(
    ("text", "base", "most"),
    [
        ("+4", 100, 104),
        ("+ 2.5 %", 1000, 1025),
        ("8 KiB", 100, 8192),
        (50, 100, 100),
        ("+0%", 0, 0),
    ],
)
def test_the_most_that_a_limit_admits(text, base, most):
    limit = Limit.parse(text)
    assert limit.excess(flash(base, most))[1] <= 0 < limit.excess(flash(base, most + 1))[0]


@given(
    st.sampled_from(["+0%", "+1.5%", "+3", "70"]),
    st.integers(0, 10**7),
    st.integers(0, 10**7),
    st.sampled_from(["flash", "cycles"]),
)
def test_a_widened_limit_admits_the_change_once_it_is_written_and_read(text, base, new, figure):
    change = Change.exact("verify", figure, "bytes", base + 1000, new)
    assert Limit.parse(str(Limit.parse(text).widened_for(change))).excess(change)[1] <= 0


@pytest.mark.parametrize("value", ['"2%"', '"-1"', "true", "[]", '"+nan%"', "{a.b.c.d = 1}"])
def test_what_is_no_limit_is_refused(value):
    with pytest.raises(InputError, match=r"budgets: .*code.*cannot read"):
        read(f"budgets.code = {value}")


@pytest.mark.parametrize("name", ["verfy.ram", "verify.code", "arm.ram", "rom"])
def test_a_budget_must_name_a_figure(name):
    with pytest.raises(InputError, match="names no figure"):
        budgets.require_known([name], ["verify"], ["signature"])


def test_the_most_specific_budget_applies():
    keys = ["m4.verify.flash", "verify.flash", "m4.flash", "flash"]
    for at, key in enumerate(keys):
        table = read("".join(f"budgets.{each} = 1\n" for each in ("x86.flash", *keys[at:])))
        assert budgets.applying(table, "m4", flash(1, 2))[0] == key


def outline(label, files="", architecture=None):
    scheme, name = label.split("/")
    return Outline(scheme=scheme, name=name, architecture=architecture, only=(), files=set(files))


def test_pairs():
    bases = [
        outline("a/one", "12"),
        outline("a/two", "34"),
        outline("b/ref", "56"),
        outline("c/m4", "7", "m4"),
    ]
    news = [
        outline("a/x", "39"),
        outline("a/y", "12"),
        outline("none/ref", "56"),
        outline("c/avx2", "8", "x86"),
    ]
    assert list(pairs(bases, news)) == [(1, 0), (0, 1), (2, 2), (None, 3), (3, None)]
