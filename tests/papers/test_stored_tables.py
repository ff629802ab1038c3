"""`pqrig table` of whatever is stored."""

import csv
import io

import pytest
from driver import pqrig
from papers.support import SIMULATOR, cells_of, run_of, stored


def values(*arguments):
    cells = cells_of(pqrig("table", *arguments, "--json"))
    return {
        place[1:]: c["ours"]["value"] or c["ours"]["absent"]
        for place, c in cells.items()
        if c["ours"]
    }


@pytest.fixture
def runs():
    return stored(
        run_of("ml-dsa-44/ref", {"sign": [900]}),
        run_of("ml-dsa-44/ref", {"sign": [10, 20, 60]}),
        run_of("ml-dsa-44/ref", sizes={"signature": 2420}),
        run_of("hawk-256/m4", {"sign": [30]}, target=SIMULATOR, stacks={"sign": 4000}),
    )


def test_each_environment_has_its_table_and_the_newest_figures(runs):
    document = pqrig("table", "--json").document
    assert [table["title"].split(" (")[0] for table in document["tables"]] == [
        "x86, measured",
        f"{SIMULATOR}, simulated",
    ]
    assert values() == {
        ("ml-dsa-44/ref", "sign"): 30,
        ("ml-dsa-44/ref", "signature"): 2420,
        ("hawk-256/m4", "sign"): 30,
        ("hawk-256/m4", "sign stack"): 4000,
    }
    lines = list(csv.DictReader(io.StringIO(pqrig("table", "--format", "csv").out)))
    assert [(line["sign"], line["provenance"].split(":")[0]) for line in lines] == [
        ("30", "x86, measured"),
        ("30", "m4-sim"),
    ]


def test_a_kem_and_a_bundled_signature_scheme_share_a_table():
    scheme = {"family": "toy", "version": "", "parameter_set": "toy", "kind": "kem"}
    stored(
        run_of("ml-dsa-44/ref", {"sign": [9]}),
        run_of("toy/ref", {"encaps": [5]}, {"ciphertext": 32}, scheme=scheme, source_hash="aaaa"),
    )
    assert values() == {
        ("ml-dsa-44/ref", "sign"): 9,
        ("toy/ref", "encaps"): 5,
        ("toy/ref", "ciphertext"): 32,
    }


def test_rows_and_columns_can_be_chosen(runs):
    only_hawk = {("hawk-256/m4", "sign"): 30, ("hawk-256/m4", "sign stack"): 4000}
    assert values("hawk256") == values("*/m4") == values("--target", SIMULATOR) == only_hawk
    assert values("--run", runs[0].id[:8]) == {("ml-dsa-44/ref", "sign"): 900}
    assert values("ml*", "--columns", "sign.max,sign", "--statistic", "mean") == {
        ("ml-dsa-44/ref", "sign max"): 60,
        ("ml-dsa-44/ref", "sign"): 30,
    }


def test_a_newer_source_that_fails_does_not_borrow_the_older_s_figures():
    mine = {"owner": "local", "cycles": {"sign": [5]}}
    stored(
        run_of("toy/good", source_hash="aaaa", **mine),
        run_of("toy/bad", source_hash="bbbb", **mine),
    )
    stored(run_of("toy/bad", source_hash="cccc", checks={"test": "fail"}, **mine))
    assert values() == {("toy/bad (local)", "sign"): "failed", ("toy/good (local)", "sign"): 5}


def test_two_owners_of_one_source_are_each_credited_with_their_own_runs():
    same = {"source_hash": "aaaa", "cycles": {"sign": [5]}}
    for run in stored(*(run_of("toy/ref", owner=owner, **same) for owner in ("ada", "bob"))):
        lines = pqrig("table", "--format", "latex").out.splitlines()
        (credit,) = (line for line in lines if run.id[:8] in line)
        assert credit.startswith(f"% toy/ref ({run.provenance.owner}): source aaaa")


def test_builds_get_a_row_each_and_an_old_source_is_marked():
    stored(
        run_of("ml-dsa-44/ref", {"sign": [1]}), run_of("ml-dsa-44/ref", {"sign": [2]}, opt="-Os")
    )
    stored(run_of("ml-dsa-65/ref", {"sign": [3]}, source_hash="0123"))
    assert values("ml-dsa-44") == {
        ("ml-dsa-44/ref gcc -O3", "sign"): 1,
        ("ml-dsa-44/ref gcc -Os", "sign"): 2,
    }
    text = pqrig("table").out
    assert "ml-dsa-65/ref gcc -O3 [a]" in text and "[a] Of another source" in text


def test_imported_figures_have_a_table_of_their_own_and_pqm4_s_layout(runs, tmp_path):
    stored(
        run_of("ml-dsa-44/m4", dict.fromkeys(("keygen", "sign", "verify"), (7, 9)), target="m4-sim")
    )
    file = tmp_path / "benchmarks.csv"
    assert pqrig("table", "--target", "m4-sim", "--format", "pqm4-csv", "-o", file).status == 0
    assert pqrig("import", file).status == 0
    (table,) = pqrig("table", "--target", "pqm4", "--json").document["tables"]
    assert "published" in table["title"] and "the mean" in table["title"]
    assert {(c["ours"]["value"], c["ours"]["basis"]) for c in table["rows"][0]["cells"]} == {
        (8, "published")
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["falcon"], "no stored run of falcon"),
        (["--target", "m4-sim"], "no stored run that fits"),
        (["--columns", "encaps"], "these runs have no encaps; they have: "),
        (["--columns", "sign.cycles.mean.x"], "is no column"),
        (["--statistic", "average"], "unknown statistic average"),
        (["a.toml", "hawk"], "give it alone"),
        (["--format", "pqm4-md"], "2 environments"),
    ],
)
def test_bad_usage(runs, arguments, message):
    result = pqrig("table", *arguments)
    assert result.status == 2 and message in result.err
