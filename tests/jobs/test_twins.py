"""A kernel against its twin in C."""

import numpy as np
import pytest
import toy
from driver import check_of, pqrig, run_json
from hypothesis import given
from hypothesis import strategies as st
from m4.support import SIM, assembly
from pqrig.runner.jobs import kernel_inputs
from pqrig.runner.sources.kernels import Buffer

FOLD = """
    movs r1, #8
    movw r3, #3329
1:  ldrsh r2, [r0]
    cmp r2, r3
    it ge
    subge r2, r3
    strh r2, [r0], #2
    subs r1, #1
    bne 1b
    movs r0, #8
    bx lr
"""
TWIN = """#include <stdint.h>
int fold(int16_t *a) { for (int i = 0; i < 8; i++) a[i] %= 3329; return 8; }"""
DESCRIPTION = """
declare = "int fold(int16_t *);"
architecture = "m4"
exclude = ["twin.c"]
[kernels.fold]
call = "fold(a)"
twin = "fold(a)"
twin_sources = ["twin.c"]
buffers.a = { type = "int16_t", count = 8, range = [0, 6657] }
"""


def folder_with(tmp_path, *edits):
    files = assembly(fold=FOLD) | {"twin.c": TWIN, "pqrig.toml": DESCRIPTION}
    for old, new in edits:
        assert any(old in text for text in files.values())
        files = {name: text.replace(old, new) for name, text in files.items()}
    return toy.write(tmp_path, files)


def test_a_kernel_is_timed_and_checked(tmp_path):
    run = run_json(folder_with(tmp_path), "test,speed", target=SIM).run
    assert run.check("test").status == "pass"
    assert "fold agrees with its twin on" in run.check("test").detail
    assert 60 < run.figure("fold", "cycles", "mean") < 120


LAZY = ("subge r2, r3", "addge r2, r3")
MODULO = ('twin = "fold(a)"', 'twin = "fold(a)"\nmodulo = 3329')


@pytest.mark.parametrize(
    ("edits", "status", "words"),
    [
        ([("6657", "6658")], "fail", "fold gives a[0] = 3,329, and its twin 0; 8 of 8 differ [all"),
        *(
            pytest.param(*case, marks=pytest.mark.ci)
            for case in (
                ([("movs r0, #8", "movs r0, #7")], "fail", "fold returns 7, and its twin 8"),
                ([("movs r0, #8", "strh r1, [r0]\nmovs r0, #8")], "fail", "past the end of fold_a"),
                ([LAZY], "fail", "and its twin 3,328"),
                ([LAZY, MODULO], "pass", "agrees with its twin"),
                (
                    [LAZY, MODULO, ("] }", "], result_range = [0, 3328] }")],
                    "fail",
                    "a[0] = 9,986, outside [0, 3,328]",
                ),
                ([("a[i] %=", "a[i] = a[i] * 1000000 %")], "inconclusive", "since its twin"),
                ([("return 8;", "return oops;")], "inconclusive", "its twin does not build"),
                (
                    [("int fold", "void fold"), ("return 8;", ""), ("6657", "3328")],
                    "inconclusive",
                    "nothing was compared",
                ),
            )
        ),
    ],
)
def test_the_verdict(tmp_path, edits, status, words):
    check = check_of(folder_with(tmp_path, *edits), "test", target=SIM)
    assert (check.status, words in check.detail) == (status, True), check.detail


@pytest.mark.ci
def test_the_types_of_the_kernels_processor_decide(tmp_path):
    source = "void half(unsigned char *a) { a[0] = (char)a[0] / 2; }"
    description = (
        'declare = "void half(unsigned char *);"\n[kernels.half]\ncall = "half(a)"\n'
        'twin = "half(a)"\ntwin_sources = ["half.c"]\nbuffers.a = 1\n'
    )
    toy.write(tmp_path, {"half.c": source, "pqrig.toml": description})
    assert check_of(tmp_path, "test", target=SIM).status == "pass"


@pytest.mark.ci
def test_a_variant_is_checked_against_its_reference(tmp_path):
    pqrig("new", folder := tmp_path / "mine", "--from", "ml-dsa-44/m4")
    with (folder / "pqrig.toml").open("a") as file:
        file.write(
            'headers = ["api.h", "ntt.h"]\n[kernels.forward]\ncall = "ntt(w, w)"\n'
            'twin = "reference"\nmodulo = 8380417\n'
            'buffers.w = { type = "int32_t", count = 256, range = [-4190208, 4190208] }\n'
        )
    assert "forward agrees with its twin" in check_of(folder, "test", target=SIM).detail


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[0, 6657]", "[0, 66570]", "[0, 66570] is not a range of int16_t"),
        ('twin_sources = ["twin.c"]', "", "it is its own twin"),
        ('twin_sources = ["twin.c"]', 'twin_sources = ["gone.c"]', "names gone.c"),
        ('twin = "fold(a)"', "", "need a twin"),
    ],
)
def test_a_wrong_description_is_refused(tmp_path, old, new, words):
    result = pqrig("list", folder_with(tmp_path, (old, new)))
    assert (result.status, words in result.err) == (2, True), result.err


@given(st.data(), st.sampled_from(["int8_t", "uint16_t", "int32_t", "uint64_t", "int64_t"]))
def test_inputs_stay_within_their_bounds_and_reach_them(data, type):
    whole = st.integers(*Buffer(count=5, type=type).bounds)
    low, high = sorted([data.draw(whole), data.draw(whole)])
    buffer = Buffer(count=5, type=type, range=(low, high))
    buffers, sizes = {"a": buffer}, {"a": 5 * buffer.item_bytes}
    cases = [*kernel_inputs.extreme_cases(buffers, sizes)]
    cases += (kernel_inputs.random_case(buffers, sizes, [1], index) for index in range(3))
    items = np.concatenate([kernel_inputs.as_integers(buffer, each["a"]) for _, each in cases])
    assert (int(items.min()), int(items.max()), len(items)) == (low, high, 5 * len(cases))
