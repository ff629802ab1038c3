"""Known answers that come with a folder are run, or else reported."""

import pytest
import toy
from driver import check_of, kinds, pqrig, run_json
from families import family
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.presets import SIGNATURE
from pqrig.core.vectors.rsp import parse_rsp
from vector_sets import SET

WRONG = toy.rsp(1).replace("sm = ", "sm = 00").replace("smlen = 81", "smlen = 82")


@pytest.mark.parametrize("name", ["b (1).rsp", "KAT/b.RSP"])
def test_every_file_is_run(tmp_path, name):
    toy.signature(tmp_path, files={"a.rsp": toy.rsp(2), name: WRONG})
    assert check_of(tmp_path, "kat").status == "fail"


def test_files_for_something_else_are_left_out_with_the_reason(tmp_path):
    others = {
        "tests/shake.rsp": "[Outputlen = 128]\nLen = 0\n",
        "b.rsp": WRONG.replace("toy", "acme"),
    }
    check = check_of(toy.signature(tmp_path, files={"a.rsp": toy.rsp(2)} | others), "kat")
    assert (check.status, len(check.findings), kinds(check, "note")) == ("pass", 2, {"left out"})


@pytest.mark.parametrize("settings", [{}, {"kat": "a.rsp", "scheme": "ml-dsa-44"}])
def test_an_empty_file_is_an_error(tmp_path, settings):
    result = run_json(toy.signature(tmp_path, files={"a.rsp": ""}, settings=settings), "kat")
    assert (result.status, "a.rsp: holds no cases" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("key", "status"), [("nistkat_SHA256", "fail"), ("nistkat-sha3", "inconclusive")]
)
def test_a_key_of_meta_yml_that_is_spelt_otherwise(tmp_path, key, status):
    toy.write(tmp_path, {"META.yml": f"type: signature\n{key}: {'ab' * 32}\n"})
    assert check_of(toy.signature(tmp_path / "clean"), "kat").status == status


@pytest.mark.unit
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3)), min_size=1, max_size=6))
def test_without_counts_a_verdict_belongs_to_its_own_case(cases):
    paragraphs = []
    for valid, position in cases:
        lines = ["pk = 00", "msg = 01", "sm = 02"]
        lines[position:position] = [] if valid else ["valid = false"]
        paragraphs.append("\n".join(lines))
    parsed = parse_rsp(SIGNATURE, "\n\n".join(paragraphs).encode(), SET)
    assert [case.valid for case in parsed] == [valid for valid, _ in cases]


def test_every_shared_operation_is_compared_with_the_reference(tmp_path):
    offers = [*toy.ATTACHED, "sign_detached", "verify_detached"]
    plants = {
        "sign_detached disagrees": {"sign": "sig[0] ^= m != sig + 48;"},
        "verify accepted what the reference refuses": {"open": "if (!smlen) return *mlen = 0;"},
    }
    for words, plant in plants.items():
        family(tmp_path, toy.signature_files(**plant), offers=offers)
        assert check_of(tmp_path / "fast", "kat").detail.startswith(words)


@pytest.mark.parametrize(
    ("plant", "status"),
    [
        ({"sign": "sig[0] ^= 1;"}, 0),
        ({"replace": {"&state, m, mlen": "&state, m, mlen / 2"}}, 1),
        ({"verify": "return 0;"}, 1),
    ],
    ids=["other coins", "other outputs", "no check"],
)
def test_compare_calls_no_wrong_code_faster(tmp_path, plant, status):
    a, b = toy.signature(tmp_path / "a"), toy.signature(tmp_path / "b", **plant)
    result = pqrig("compare", a, b, "--target", "m4-sim", "--samples", 2, "--json")
    assert (result.status, bool(result.document["ratios"])) == (status, not status)


def test_compare_blames_the_side_that_fails_its_known_answers(tmp_path):
    family(tmp_path, toy.signature_files(sign="sig[0] ^= 1;"))
    result = pqrig("compare", tmp_path / "fast", tmp_path / "ref", "--samples", 2, "--json")
    assert [run.check("kat").status for run in result.runs] == ["fail", "pass"]
    assert (result.status, result.document["ratios"]) == (1, [])
