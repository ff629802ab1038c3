"""Which stored figure goes into a cell, and what is said of it."""

from dataclasses import replace

import pytest
from driver import pqrig
from papers.support import SIMULATOR, cells_of, described, one_table, run_of, stored
from pqrig.cli.context import open_store
from pqrig.core.results import CallStacks, Series
from pqrig.core.service.access import ANYONE
from pqrig.papers.description import Keys
from pqrig.papers.fill import from_store, is_judged, judge
from pqrig.papers.paper import papers
from pqrig.papers.quantities import Quantity, Reading
from pqrig.papers.sources import shipped

REF, AVX2 = "qtesla-p-I/ref", "qtesla-p-I/avx2"
SIGN = ("4", "qTESLA-p-I ref median", "sign")
SIZES = {"public_key": 992, "signature": 1474, "secret_key": 1408}


def filled(paper, *tables):
    return cells_of(pqrig("reproduce", paper, *tables, "--no-run", "--json"))


def test_a_cell_has_the_published_figure_ours_and_their_ratio():
    (run,) = stored(run_of(REF, {"sign": [1_149_500] * 3}))
    cell = filled("qtesla", "4")[SIGN]
    assert (cell["published"], cell["unit"]) == (2299.0, "kcycles")
    ours = cell["ours"]
    assert (ours["value"], ours["ratio"], ours["runs"]) == (1149.5, 0.5, [run.id])


def test_equal_cycles_of_other_code_are_not_called_reproduced():
    stored(run_of(REF, {"sign": [2_299_000] * 50}, machine="Intel(R) Core(TM) i7-6700 CPU"))
    ours = filled("qtesla", "4")[SIGN]["ours"]
    assert (ours["ratio"], ours["verdict"]) == (1, "compared")


@pytest.mark.parametrize(
    "flaw",
    [
        {"source_hash": "0" * 64},
        {"hash_library": "pqrig ref 000000000000"},
        {"opt": "-O0"},
        {"owner": "local"},
        {"basis": "published"},
        {"target": "m4-sim"},
        {"checks": {"taint": "fail"}},
        {"checks": {"regression": "pass"}},
    ],
    ids=str,
)
def test_a_stale_foreign_or_failing_run_is_not_ours(flaw):
    stored(run_of(REF, {"sign": [5000]}, **flaw))
    assert filled("qtesla", "4")[SIGN]["ours"]["value"] is None
    stored(run_of(REF, {"sign": [1000]}), run_of(REF, {"sign": [5000]}, **flaw))
    assert filled("qtesla", "4")[SIGN]["ours"]["value"] == 1


def test_a_wrong_answer_disowns_even_later_figures_of_that_source():
    stored(run_of(REF, checks={"kat": "fail"}), run_of(REF, {"sign": [1000]}))
    result = pqrig("reproduce", "qtesla", "4", "--no-run", "--json")
    cell = cells_of(result)[SIGN]
    assert (cell["ours"]["value"], cell["ours"]["absent"], result.status) == (None, "failed", 1)
    assert "failed kat" in cell["notes"][-1]


@pytest.mark.parametrize("other", [{"machine": "another host"}, {"compiler_version": "clang 14"}])
def test_two_machines_or_compilers_are_never_mixed(other):
    stored(
        run_of(REF, {"sign": [1000], "verify": [1000]}),
        run_of(AVX2, {"sign": [7000]}, **other),
    )
    cells = filled("qtesla", "4")
    assert cells[SIGN]["ours"]["value"] == 1
    assert cells["4", "qTESLA-p-I avx2 median", "sign"]["ours"]["absent"] == "not run"


def test_a_table_of_two_targets_says_which_each_figure_is_from(tmp_path):
    stored(run_of(REF, {"sign": [1]}), run_of(REF, {"sign": [2]}, target=SIMULATOR))
    rows = f'{{ set = "qtesla-p-I", target = ["x86", "{SIMULATOR}"] }}'
    text = pqrig("table", described(tmp_path, one_table(rows, '{ operation = "sign" }'))).out
    assert "[a] Measured on x86." in text and f"[b] Simulated on {SIMULATOR}." in text
    assert "1 ticks" in text and "2 cycles" in text


def test_ratios_are_paired_and_a_baseline_against_itself_is_exact(tmp_path):
    attempts = [1, 7, 2, 1, 12, 3, 1, 5, 2, 4]
    stored(
        run_of(REF, {"sign": [1000 * each for each in attempts]}),
        run_of(AVX2, {"sign": [250 * each for each in (*attempts, 40)]}),
    )
    rows = '{ set = "qtesla-p-I", implementation = ["ref", "avx2"] }'
    column = (
        '{ operation = "sign", against.implementation = "ref", statistic = ["mean", "median"] }'
    )
    result = pqrig("table", described(tmp_path, one_table(rows, column)), "--json")
    ratios = [(c["ours"]["value"], c["ours"]["margin"]) for c in cells_of(result).values()]
    assert ratios == [(1, 0), (1, 0), (0.25, 0), (0.25, 0)]


def test_a_ratio_prefers_runs_interleaved_and_says_if_they_were_not():
    place = "4-avx2", "qTESLA-p-I", "sign"
    stored(run_of(REF, {"sign": [1000]}), run_of(AVX2, {"sign": [900]}))
    cell = filled("qtesla", "4-avx2")[place]
    assert (round(cell["published"], 4), cell["ours"]["value"]) == (0.5961, 0.9)
    assert any("Timed apart" in note for note in cell["notes"])

    together = {"conditions": {"sitting": "s"}}
    stored(run_of(REF, {"sign": [2000]}, **together), run_of(AVX2, {"sign": [500]}, **together))
    stored(run_of(REF, {"sign": [1000]}))
    cell = filled("qtesla", "4-avx2")[place]
    assert cell["ours"]["value"] == 0.25
    assert not any("Timed apart" in note for note in cell["notes"])


@pytest.mark.parametrize(
    ("change", "column", "verdict", "status"),
    [
        ({}, "public key", "matches", 4),
        ({}, "sum", "matches", 4),
        ({}, "secret key", "explained", 4),
        ({"secret_key": 1376}, "secret key", "matches", 4),
        ({"secret_key": 1409}, "secret key", "differs", 1),
        ({"public_key": 993}, "public key", "differs", 1),
        ({"public_key": 993}, "sum", "differs", 1),
    ],
)
def test_a_size_matches_or_differs_by_just_what_is_explained(change, column, verdict, status):
    stored(run_of("haetae-120/ref", sizes=SIZES | change))
    result = pqrig("reproduce", "haetae", "5", "--no-run", "--json")
    assert cells_of(result)["5", "HAETAE-120", column]["ours"]["verdict"] == verdict
    assert result.status == status
    assert ("DIFFERS" in pqrig("reproduce", "haetae", "5", "--no-run").out) == (status == 1)


def test_each_form_of_two_figures(tmp_path):
    stored(run_of(REF, {"sign": [800], "verify": [200]}, target=SIMULATOR))
    forms = {"ratio": 0.25, "percent": 25, "speedup": 4, "saving": 75, "sum": 1000}
    columns = ", ".join(f'{{ form = "{form}", label = "{form}" }}' for form in forms)
    every = (
        f'every = {{ target = "{SIMULATOR}", operation = "verify", against.operation = "sign" }}'
    )
    cells = filled(described(tmp_path, one_table('{ set = "qtesla-p-I" }', columns, every)))
    assert {place[2]: cell["ours"]["value"] for place, cell in cells.items()} == forms


def hawk_run(profile_cycles):
    cycles, attempts = (1000, 1700, 1000, 1000), (1, 2, 1, 1)
    series = [
        Series(operation="sign", metric=metric, unit=metric, values=values)
        for metric, values in (("cycles", cycles), ("attempts", attempts))
    ]
    stacks = {
        "[sign]": profile_cycles - 1200,
        "[sign];compute_w": 200,
        "[sign];compute_w;ntt.part.0": 800,
        "[sign];compute_w;ntt.part.0;widen (ntt.c)": 200,
    }
    profile = CallStacks(operation="sign", samples=2, stacks=stacks)
    run = run_of("hawk-256/ref", {"sign": cycles}, target=SIMULATOR)
    return run.model_copy(update={"samples": series, "profiles": [profile]})


def test_steps_and_attempts_come_from_the_profile_and_the_samples():
    stored(hawk_run(2000))
    ours = {place: c["ours"] and c["ours"]["value"] for place, c in filled("hawk-m4").items()}
    assert [ours["sec3.2.2", n, "mean"] for n in "123"] == [1000, 1700, None]
    assert [ours["sec3.2.2", n, "signatures"] for n in "123"] == [75, 25, 0]
    assert (ours["3.2", "w = x / B", "cycles"], ours["3.2", "w = x / B", "share"]) == (600, 60)
    assert (ours["3.3", "1 widen", "cycles"], ours["3.3", "3 NTT", "cycles"]) == (25, 100)
    assert ours["3.2", "sample x", "cycles"] is None  # no such function is not 0 cycles


def test_a_profile_with_a_restart_in_it_gives_no_steps():
    stored(hawk_run(2700))
    assert filled("hawk-m4", "3.2")["3.2", "w = x / B", "cycles"]["ours"]["absent"] == "not run"


def test_a_private_run_is_shown_to_no_one_else():
    stored(run_of(REF, {"sign": [1000]}, private=True))
    with open_store() as store, store.reading() as connection:
        paper = papers()["qtesla"].with_tables(["4"])
        assert from_store(paper, connection).runs
        assert not from_store(paper, connection, ANYONE).runs


QUANTITY = Quantity(shipped("hawk-256", "ref"), SIMULATOR, "O3", "sign", "cycles", "mean")


@pytest.mark.parametrize(
    ("ratio", "margin", "samples", "verdict"),
    [
        (1.029, 0, 5, "reproduced"),
        (0.971, 0, 5, "reproduced"),
        (1.031, 0, 30, "differs"),
        (0.969, 0, 30, "differs"),
        (1.02, 0.02, 500, "undecided"),
        (1.04, 0.02, 500, "undecided"),
        (1.10, 0.02, 500, "differs"),
        (0.90, 0, 5, "undecided"),  # five signatures may all have taken one attempt
        (1, None, 1, "undecided"),
    ],
)
def test_the_whole_interval_decides(ratio, margin, samples, verdict):
    reading = Reading(run_of("hawk-256/ref"), 1, "cycles", samples, margin)
    assert judge(ratio, 3, QUANTITY, reading) == verdict


def test_the_authors_code_is_judged_only_on_the_paper_s_machine():
    def counts(machine, quantity=QUANTITY):
        reading = Reading(run_of(REF, machine=machine), 1)
        return is_judged(quantity, reading, Keys(machine="i7-6700"))

    assert counts("Intel(R) Core(TM) i7-6700 CPU")
    assert not counts("Intel(R) Core(TM) i7-6700K CPU")
    assert not counts("Intel(R) Core(TM) i7-6700 CPU", replace(QUANTITY, statistic="stdev"))
