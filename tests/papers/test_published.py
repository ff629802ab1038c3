"""The five papers: every figure is shown, and each that we can measure is measured."""

import csv
import io
import os
from pathlib import Path

import pytest
from driver import pqrig
from papers.support import cells_of
from pqrig.core.catalog import M4, X86
from pqrig.papers.fill import fill
from pqrig.papers.layout import lay_out
from pqrig.papers.output import formats, wording
from pqrig.papers.paper import papers, published_results
from pqrig.papers.quantities import Results

COUNTS = {
    "qtesla": 103,
    "haetae": 262,
    "hawk-m4": 179,
    "wavelet": 68,
    "compressed-verification": 56,
}
BUNDLED = {"qTESLA", "HAETAE", "HAWK", "Wavelet", "Wave", "Squirrels", "ML-DSA", "Dilithium"}


def has_a_counterpart(figure):
    """Whether it is a size, cycles or a stack, of a bundled set. ML-DSA stands for Dilithium."""
    is_amount = figure["unit"] in ("bytes", "KiB", "cycles", "kcycles", "ticks")
    is_of_cycles = figure["metric"].startswith(("cycles", "share", "speedup", "time_saved"))
    return (
        (is_amount or is_of_cycles or "_vs_" in figure["metric"])
        and figure["scheme"] in BUNDLED
        and "round 2" not in figure["set"]
        and "Falcon" not in figure["metric"]
        and figure["implementation"] != "optimal"  # log2(3) bits a trit: a bound, not an encoding
    )


@pytest.fixture(scope="module", params=COUNTS)
def unfilled(request):
    paper = papers()[request.param]
    layout = lay_out(paper)
    return paper, layout, fill(layout, Results([], layout.quantities))


def test_the_list_has_the_five_papers_and_their_668_figures():
    listed = pqrig("reproduce", "--json").document["papers"]
    assert {paper["name"]: paper["figures"] for paper in listed} == COUNTS
    assert sum(COUNTS.values()) == 668
    text = pqrig("reproduce").out
    assert all(f"{name}\n" in text for name in COUNTS)


def test_every_figure_is_in_a_table_in_every_format(unfilled):
    paper, _, filled = unfilled
    cells = [cell for cell in filled.cells if cell.figure]
    assert len({cell.figure for cell in cells}) == len(cells) == COUNTS[paper.name]
    assert {cell.figure for cell in cells} == set(paper.figures)
    for name in ("text", "markdown", "latex"):
        document = formats.WRITERS[name](filled).replace("\\", "")
        document = document.replace("{texttimes}", "\N{MULTIPLICATION SIGN}")
        for cell in cells:
            assert wording.published(cell).removeprefix("~") in document, (name, cell.figure)
    lines = list(csv.DictReader(io.StringIO(formats.WRITERS["csv"](filled))))
    assert {float(line["published"]) for line in lines} >= {each.value for each in paper.figures}


def test_every_figure_of_a_bundled_set_has_something_to_run(unfilled):
    _, layout, filled = unfilled
    for spec, cell in zip(layout.cells, filled.cells, strict=True):
        if cell.figure and has_a_counterpart(cell.figure.words):
            assert cell.ours and cell.ours.absent == "not run", cell.figure
            assert len(spec.ours) == len(spec.operands) and all(q.can_be_run for q in spec.ours)


def test_every_rule_applies_to_something(unfilled):
    paper, _, filled = unfilled
    shown = {text for cell in filled.cells for text in (*cell.notes, *cell.misprints)}
    written = {text for rule in paper.description.rules for text in (rule.note, rule.misprint)}
    assert written - {None} <= shown


def test_a_misprint_stands_beside_the_figure_as_printed():
    result = pqrig("reproduce", "compressed-verification", "results", "--no-run")
    assert "90,598 [" in result.out and "For 90,508" in result.out
    assert result.status == 4  # nothing has been run


def test_figures_for_charts_are_in_cycles_and_bytes():
    def cycles(paper, cpu, operation, statistic):
        return {
            (each.parameter_set, each.implementation): each.figures.get(key)
            for each in published_results(papers()[paper], cpu)
            for key in [(operation, "cycles", statistic)]
        }

    assert cycles("qtesla", X86, "sign", "median")["qtesla-p-I", "avx2"] == 1_370_400
    assert cycles("haetae", M4, "verify", "mean")["ml-dsa-44", "pqm4"]
    assert ("ml-dsa-44", "pqm4") not in cycles("haetae", X86, "verify", "mean")
    assert cycles("hawk-m4", M4, "sign", "mean")["hawk-256", "ref"] == 1_001_410.1  # no step's


@pytest.mark.slow
@pytest.mark.parametrize("name", COUNTS)
def test_every_figure_of_a_bundled_set_gets_its_counterpart(name):
    # One in fifty of HAWK's signatures takes three attempts.
    samples = {"hawk-m4": [], "wavelet": []}.get(name, ["--samples", 3])
    result = pqrig("reproduce", name, *samples, "--json")
    assert result.status == 0, result.err
    for place, cell in cells_of(result).items():
        if cell["figure"] and has_a_counterpart(cell["figure"]):
            ours = cell["ours"]
            if ours["absent"]:
                # Nothing is infinitely faster than a step that our transform does in passing.
                assert (place[0], place[2], ours["absent"]) == ("5.6", "speed-up", "none"), place
                assert "widen" in place[1]
            elif cell["unit"] in ("bytes", "KiB") and cell["figure"]["metric"] != "stack":
                assert ours["verdict"] in ("matches", "explained"), place
            elif not any(word in cell["figure"]["metric"] for word in ("size", "key")):
                assert ours["verdict"] == "compared", place
    assert pqrig("reproduce", name, *samples, "--dry-run").out.startswith("The store has")


@pytest.mark.slow
def test_mupq_s_hawk_gives_the_thesis_s_cycles_within_3_percent():
    if not (checkout := os.environ.get("PQRIG_PQM4")):
        pytest.skip("needs pqm4's checkout, with mupq: name it in PQRIG_PQM4")
    folder = Path(checkout, "mupq", "crypto_sign", "hawk256")
    result = pqrig(
        "reproduce", "hawk-m4", "3.1", "sec3.2.2", "--authors", folder, "--samples", 10, "--json"
    )
    cells = cells_of(result)
    for place, published in (
        (("sec3.2.2", "1", "mean"), 892_469),
        (("3.1", "verify", "mean"), 580_672),
    ):
        authors = cells[place]["authors"]
        assert abs(authors["value"] / published - 1) <= 0.03
        assert (authors["verdict"], authors["tolerance"]) == ("reproduced", 3)
        assert (authors["target"], authors["basis"]) == ("m4-sim:stm32f407", "simulated")
    assert result.status == 0
